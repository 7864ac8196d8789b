package ci_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestEffectsAtADistance(t *testing.T) {
	const action = "name: A\ndescription: A\ninputs: {%s: {description: A}}\nruns: {using: node24, main: index.js}\n"
	const reusable = "on: {workflow_call: {inputs: {%s: {type: string}}}}\njobs: {a: {runs-on: ubuntu-latest, steps: [run: make]}}\n"
	base := testkit.Files{
		".github/workflows/a.yml": workflow("- uses: ./act", "  with: {old: x}"),
		".github/workflows/b.yml": "on: push\njobs:\n  a:\n    uses: ./.github/workflows/c.yml\n    with: {old: x}\n",
		".github/workflows/c.yml": fmt.Sprintf(reusable, "old"),
		"act/action.yml":          fmt.Sprintf(action, "old"),
		"act/index.js":            "run()\n",
		"ci/test.sh":              "#!/bin/bash\n. \"$(dirname \"$0\")/lib.sh\"\nmake | tee log\n",
		"ci/lib.sh":               "set -eo pipefail\n",
	}
	for name, test := range map[string]struct{ path, contents, want string }{
		"an action's input is renamed":  {"act/action.yml", fmt.Sprintf(action, "new"), ".github/workflows/a.yml:7 action"},
		"an action's program is gone":   {"act/index.js", "", ".github/workflows/a.yml:6 action"},
		"a workflow's input is renamed": {".github/workflows/c.yml", fmt.Sprintf(reusable, "new"), ".github/workflows/b.yml:5 workflow-call"},
		"a reusable workflow is gone":   {".github/workflows/c.yml", "", ".github/workflows/b.yml:4 workflow-call"},
		"a library drops pipefail":      {"ci/lib.sh", "set -e\n", "ci/test.sh:3 lost-exit-status"},
	} {
		t.Run(name, func(t *testing.T) {
			result := check(t, ci.Options{}, testkit.NewChange(t, base, testkit.Files{test.path: test.contents}), t.TempDir())
			compare(t, result, []string{test.want})
			if len(result.Findings) == 1 && (result.Findings[0].Cause == nil || result.Findings[0].Cause.Path != test.path) {
				t.Errorf("the cause is %v, want %s", result.Findings[0].Cause, test.path)
			}
		})
	}
}

func TestOldDefectsAreNotBlamed(t *testing.T) {
	t.Run("a configuration holds for both sides", func(t *testing.T) {
		steps := workflow("- run: echo ${{ vars.OTHER }}")
		result := checkChange(t, ci.Options{},
			testkit.Files{".github/workflows/a.yml": steps},
			testkit.Files{".github/workflows/a.yml": steps + "# edited\n", ".github/actionlint.yml": "config-variables: [KNOWN]\n"})
		if result.Count(diffgate.StateExisting) != 1 {
			t.Errorf("the configuration was not applied: %+v", result.Findings)
		}
	})
	t.Run("a script is repaired", func(t *testing.T) {
		const script = "set -e\nmake | tee log\nif true; then make\n"
		checkChange(t, ci.Options{}, testkit.Files{"a.sh": script}, testkit.Files{"a.sh": script + "fi\n"})
	})
}

func TestOnlyAffectedUnitsRun(t *testing.T) {
	repo := testkit.NewChange(t,
		testkit.Files{"a.sh": "make\n", "b": "#!/bin/sh\nmake\n", "notes": "text\n"},
		testkit.Files{"b": "#!/bin/sh\nmake | tee log\n"})
	cacheDir := t.TempDir()
	for _, want := range []diffgate.UnitCounts{{Total: 2, Affected: 1, Analyzed: 2}, {Total: 2, Affected: 1, Cached: 2}} {
		result := check(t, ci.Options{}, repo, cacheDir)
		compare(t, result, []string{"b:2 lost-exit-status"})
		if result.Units != want {
			t.Errorf("got %+v, want %+v", result.Units, want)
		}
	}
}

func TestPipelinesElsewhere(t *testing.T) {
	checkChange(t, ci.Options{Buildkite: []string{"ci/*.yml"}}, nil, testkit.Files{
		"ci/nightly.yml":    "steps:\n  - command: make | tee log #@lost-exit-status\n",
		"other/nightly.yml": "steps:\n  - command: make | tee log\n",
	})
}

func TestTemplatesAreNamed(t *testing.T) {
	files := testkit.Files{
		".buildkite/steps.yml": "steps:\n{% for s in steps %}\n  - command: make | tee log\n{% endfor %}\n",
		"a.sh.j2":              "make | tee log\n",
		"b.sh":                 "{% if gpu %}\nmake | tee log\n{% endif %}\n",
		"c.sh":                 "for x in {{ list | join(' ') }}; do make; done\n",
		"d.sh":                 "NAME={{ name }}\nmake | tee log\n",
		"e.in":                 "#!/bin/sh\nmake | tee log\n",
		"f.sh":                 "#!/bin/zsh\nmake | tee log\n",
	}
	result := checkChange(t, ci.Options{}, nil, files)
	for name := range files {
		if !slices.Contains(result.Unanalyzed, name) {
			t.Errorf("%s is not among %q", name, result.Unanalyzed)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	shells := "make"
	for i := range 10 {
		shells = fmt.Sprintf("bash <<'E%d'\n%s\nE%[1]d\n", i, shells)
	}
	tests := map[string]struct{ contents, want string }{
		"large.sh":                    {strings.Repeat("# padding\n", 250_000), "larger than 2 MiB"},
		"deep.sh":                     {strings.Repeat("{ ", 600) + "make" + strings.Repeat("; }", 600), "more than 500 deep"},
		"deeper.sh":                   {strings.Repeat("$(", 50_000), "more than 500 deep"},
		"chain.sh":                    {strings.Repeat("a && ", 5000) + "b", "more than 500 deep"},
		"words.sh":                    {"docker " + strings.Repeat("--entrypoint x ", 3500), "2 million steps"},
		"shells.sh":                   {shells, "more than 8 deep"},
		".github/workflows/bomb.yml":  {bomb, "500,000 nodes"},
		".github/workflows/cycle.yml": {"a: &a [*a]\n", "more than 100 deep"},
		".gitlab-ci.yml":              {strings.Repeat("[", 20_000), "more than 100 deep"},
	}
	files := testkit.Files{}
	for name, test := range tests {
		files[name] = test.contents
	}
	result := check(t, ci.Options{}, testkit.NewChange(t, nil, files), t.TempDir())
	for name, test := range tests {
		if !slices.ContainsFunc(result.Problems, func(p diffgate.Problem) bool {
			return slices.Contains(p.Units, name) && p.Blocking && strings.Contains(p.Message, test.want)
		}) {
			t.Errorf("%s is not refused with %q: %+v", name, test.want, result.Problems)
		}
	}
}

func TestShellCheck(t *testing.T) {
	files := testkit.Files{
		"a.sh":                    "#!/bin/bash\ncd out #@SC2164\necho `date`\n",
		".shellcheckrc":           "disable=SC2006,SC2005,SC2046\n",
		".github/workflows/a.yml": workflow("- run: |", "    cd ${{ github.sha }}", "    echo é; rm $file #@SC2086"),
	}
	t.Run("on request", func(t *testing.T) {
		testkit.Need(t, "shellcheck")
		checkChange(t, ci.Options{ShellCheck: true}, nil, files)
	})
	files, _ = unmark(files)
	t.Run("not otherwise", func(t *testing.T) { checkChange(t, ci.Options{}, nil, files) })
}
