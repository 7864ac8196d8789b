package ci_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestUnknownNamesAreNotes(t *testing.T) {
	const note, warning = diffgate.SeverityNote, diffgate.SeverityWarning
	label := func(name string) string { return strings.Replace(workflow("- run: make"), "ubuntu-latest", name, 1) }
	top := func(line string) string { return workflow("- run: make") + line + "\n" }
	on := func(event string) string { return strings.Replace(workflow("- run: make"), "push", event, 1) }
	reads := func(name string) string {
		return workflow("- {id: cache, uses: actions/cache@v4, with: {path: a, key: b}}", "- run: echo ${{ "+name+" }}")
	}
	tests := map[string]diffgate.Severity{
		label("ubuntu-26.04"): note, label("macos-27"): note, label("ubuntu-26.04-arm"): note, label("[self-hosted, gpu]"): note,
		label("ubuntu-latest-m"): note, label("ubuntu-latest-32-cores"): note, label("depot-ubuntu-24.04"): note,
		label("ubuntu-lastest"): warning, label("ubunut-26.04"): warning, label("ubuntu-18.04"): warning, label("self-hostd"): warning,
		label("ubuntu_latest"): warning, label("ubuntu-24-04"): warning,

		top("permissions: {vulnerability-alerts: read}"): note, top("permissions: {pull-request: read}"): warning,
		top("concurrency: {group: a, queue: max}"): note, top("concurrency: {group: a, cancel-in-progres: true}"): warning,
		top("defaults: {run: {shell: bash}, cache: {}}"): note, top("timeout-minutes: 5"): warning,
		workflow("- {run: make, retries: 2}"): note, workflow("- {run: make, with: {a: b}}"): warning, workflow("- {run: make, timeout: 2}"): warning,
		workflow("- {run: make, if: false}"): note,

		on("sub_issues"): note, on("pull_requests"): warning,
		on("{issues: {types: [parent_added]}}"): note, on("{issues: {types: [opend]}}"): warning,

		workflow("- {uses: actions/checkout@v4, with: {mirror: a}}"):     note,
		workflow("- {uses: actions/checkout@v4, with: {fetch-dept: 1}}"): warning,

		reads("job.workflow_sha"): note, reads("github.stack_name"): note, reads("steps.cache.outputs.size"): note, reads("trim('a')"): note,
		reads("github.head_reff"): warning, reads("steps.cache.outputs.cache_hit"): warning, reads("matrix.absent"): warning,
		reads("steps.absent.outcome"): warning, reads("gihub.sha"): warning, reads("main"): warning,
	}
	files, want := testkit.Files{}, map[string]diffgate.Severity{}
	for contents, severity := range tests {
		name := fmt.Sprintf(".github/workflows/%d.yml", len(files))
		files[name], want[name] = contents, severity
	}
	got := map[string]diffgate.Severity{}
	for _, f := range check(t, ci.Options{}, testkit.NewChange(t, nil, files), t.TempDir()).Findings {
		got[f.Path] += f.Severity
	}
	for name := range files {
		if got[name] != want[name] {
			t.Errorf("got %q, want a %s in\n%s", got[name], want[name], files[name])
		}
	}
}

func TestNoLongerChecked(t *testing.T) {
	const mark = " #@no-longer-checked"
	base, head := testkit.Files{}, testkit.Files{}
	for name, versions := range map[string][2]string{
		"errexit":   {"set -e\nprepare\n./migrate.sh\nfinish", "prepare\n./migrate.sh" + mark + "\nfinish"},
		"or-exit":   {"migrate || exit 1\nfinish", "migrate" + mark + "\nfinish"},
		"chain":     {"migrate && finish", "migrate" + mark + "\nfinish"},
		"status":    {"migrate\nrc=$?\nrm lock\nexit $rc", "migrate" + mark + "\nrm lock"},
		"waived":    {"set -e\npytest\nfinish", "set -e\npytest || true" + mark + "\nfinish"},
		"explained": {"set -e\npytest\nfinish", "set -e\n# flaky on arm\npytest || true\nfinish"},
		"chore":     {"set -e\nnotify\nfinish", "set -e\nnotify || true\nfinish"},
		"reported":  {"set -e\nprepare\npytest\nfinish", "prepare\npytest #@lost-exit-status\nfinish"},
		"otherwise": {"set -e\nmigrate\nfinish", "migrate || exit 1\nfinish"},
		"edited":    {"migrate --old || exit 1\nfinish", "migrate --new" + mark + "\nfinish"},
		"find":      {"find . -exec gpg --sign {} +", "find . -exec gpg --sign {} \\;" + mark},
		"relaxed":   {"set -e\na\nb\nc\necho", "set +e\na" + mark + "\nb\nc\necho"},
		"briefly":   {"set -e\na\nb\necho", "set +e\na\nset -e\nb\necho"},
		"never":     {"migrate\nfinish", "migrate\nfinish\necho done"},
	} {
		base[name+".sh"], head[name+".sh"] = "#!/bin/bash\n"+versions[0]+"\n", "#!/bin/bash\n"+versions[1]+"\n"
	}
	checkChange(t, ci.Options{}, base, head)
}

func TestCarriageReturns(t *testing.T) {
	result := check(t, ci.Options{}, testkit.NewChange(t, nil, testkit.Files{
		"all.sh":  "#!/bin/sh\r\nmake\r\n",
		"one.sh":  "#!/bin/sh\ncd src\nmake\r\n",
		"data.sh": "#!/bin/sh\n# a comment\r\ncat <<EOF\nGET /\r\nEOF\n",
	}), t.TempDir())
	compare(t, result, []string{"all.sh:1 shell-syntax", "one.sh:3 shell-syntax"})
}

func TestGaps(t *testing.T) {
	result := checkChange(t, ci.Options{}, nil, testkit.Files{
		".github/workflows/a.yml": workflow("- run: make", "- shell: python", "  run: |", "    a = 1", "    print(a)"),
		"bin/tool":                "#!/bin/sh\nmake\n",
		"a.sh":                    "#!/bin/zsh\nmake\n",
	})
	var got []string
	for _, gap := range result.Coverage.Gaps {
		got = append(got, gap.Position())
	}
	if want := []string{".github/workflows/a.yml:9-10", "a.sh:2"}; !slices.Equal(got, want) || result.Coverage.Changed != 12 {
		t.Errorf("got %+v, want gaps at %q in 12 lines", result.Coverage, want)
	}
}

func TestShellCheckKnowsWhatIsOutOfSight(t *testing.T) {
	testkit.Need(t, "shellcheck")
	checkChange(t, ci.Options{ShellCheck: true}, nil, testkit.Files{
		".shellcheckrc": "source-path=lib\n",
		"ci/near.sh":    "#!/bin/bash\nexport near=1\n",
		"ci/named.sh":   "#!/bin/bash\nexport named=1\n",
		"lib/far.sh":    "#!/bin/bash\nexport far=1\n",
		"ci/a.sh": "#!/bin/bash\n. \"$(dirname \"$0\")/near.sh\"\n. far.sh\n# shellcheck source=ci/named.sh\n. \"$1\"\n" +
			"echo \"$near $far $named\"\necho \"$nowhere\" #@SC2154\n",
		"perl":                    "#!/bin/sh\neval 'exec perl -x \"$0\"'\nforeach my $a (@ARGV) { print($a); }\n",
		".github/workflows/a.yml": workflow("- run: |", `    [[ "${{ github.ref }}" == refs/tags/* ]]`, `    [[ "$HOME.zip" == *.tar ]] #@SC2193`),
	})
}

func TestFixes(t *testing.T) {
	testkit.Need(t, "shellcheck")
	tests := map[string][2]string{
		"pipe.sh":   {"#!/bin/bash\n# Builds.\nset -e\nmake | tee log\n", "#!/bin/bash\n# Builds.\nset -o pipefail\nset -e\nmake | tee log\n"},
		"export.sh": {"#!/bin/sh -e\n# shellcheck disable=SC2155\nexport A=$(./a.sh)\n", "#!/bin/sh -e\n# shellcheck disable=SC2155\nexport A; A=$(./a.sh)\n"},
		"find.sh":   {"#!/bin/sh\nfind . -exec shellcheck {} \\;\n", "#!/bin/sh\nfind . -exec shellcheck {} +\n"},
		"quote.sh":  {"#!/bin/sh\n\techo é $1\n", "#!/bin/sh\n\techo é \"$1\"\n"},

		".github/workflows/line.yml":  {workflow("- run: make | tee log"), workflow("- run: set -o pipefail; make | tee log")},
		".github/workflows/block.yml": {workflow("- run: |", "    make | tee log"), workflow("- run: |", "    set -o pipefail", "    make | tee log")},
		".github/workflows/quote.yml": {workflow("- run: |", "    rm $A", "    make"), workflow("- run: |", `    rm "$A"`, "    make")},
	}
	files := testkit.Files{}
	for name, versions := range tests {
		files[name] = versions[0]
	}
	for _, f := range check(t, ci.Options{ShellCheck: true}, testkit.NewChange(t, nil, files), t.TempDir()).Findings {
		if len(f.Fixes) > 0 {
			files[f.Path] = apply(files[f.Path], f.Fixes[0])
		}
	}
	for name, versions := range tests {
		if diff := cmp.Diff(versions[1], files[name]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// apply takes edits that each lie within a line.
func apply(contents string, fix diffgate.Fix) string {
	lines := strings.SplitAfter(contents, "\n")
	for _, edit := range slices.Backward(fix.Edits) {
		line := lines[edit.Line-1]
		lines[edit.Line-1] = line[:edit.Column-1] + edit.Text + line[edit.EndColumn-1:]
	}
	return strings.Join(lines, "")
}
