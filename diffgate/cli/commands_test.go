package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

const (
	safeScript = "#!/bin/bash\nset -e\nset -o pipefail\nzone=\"$(./pick.sh | tail -n 1)\"\necho \"$zone\"\n"
	lostScript = "#!/bin/bash\nset -e\nzone=\"$(./pick.sh | tail -n 1)\"\necho \"$zone\"\n"
)

// inFailingChange enters a repository whose change has one new warning.
func inFailingChange(t *testing.T) *testkit.Repo {
	repo := testkit.NewChange(t, files{"setup.sh": safeScript}, files{"setup.sh": lostScript})
	t.Chdir(repo.Dir)
	return repo
}

func TestText(t *testing.T) {
	inFailingChange(t)
	want := regexp.MustCompile(`^Comparing the work tree with main at \w{10} \(the default branch\)

setup.sh:3:\d+: warning: .* \[ci/lost-exit-status\]
      3 \| zone="\$\(./pick.sh \| tail -n 1\)"
        \| +\^~*
  new: caused by setup.sh:3, in the same file
      3 - set -o pipefail
(?:  fix: .*\n(?: {6}.*\n)+)?
(?:To apply .*\n)?To suppress .*

fail: 1 new, 0 fixed, 0 existing; 1 of 1 unit affected \(2 analysed, 0 cached\)
$`)
	if got := gate(t, "check", "--no-cache").expect(t, 1).stdout; !want.MatchString(got) {
		t.Errorf("got:\n%s", got)
	}
	gate(t, "check", "--quiet", "--base", "HEAD").expect(t, 0, "nothing was compared")
	if got := gate(t, "check", "--quiet", "--set", "rules=[{match: ci/*, severity: off}]").expect(t, 0); got.stdout+got.stderr != "" {
		t.Errorf("a quiet pass said %+v", got)
	}
	gate(t, "check", "--verbose").expect(t, 1, "setup.sh: setup.sh changed", "pairing took")
}

func TestSourceCannotSteerTheTerminal(t *testing.T) {
	inFailingChange(t).Write(files{"setup.sh": strings.Replace(lostScript, `1)"`, "1)\" # \x1b[2J\u202e", 1)})
	if got := gate(t, "check").expect(t, 1, `\x1b[2J\u202e`).stdout; strings.ContainsAny(got, "\x1b\u202e") {
		t.Errorf("got %q", got)
	}
}

func TestThresholdAndConfiguration(t *testing.T) {
	repo := inFailingChange(t)
	gate(t, "check", "--fail-on", "error").expect(t, 0, "1 new")
	repo.Write(files{".diffgate.yml": "rules: [{match: ci/lost-exit-status, severity: note}]\n"})
	gate(t, "check").expect(t, 0, "note:", "edits the gate's configuration")
	gate(t, "check", "--set", "fail-on=note").expect(t, 1)
	gate(t, "check", "--config-from", "base").expect(t, 1)
	gate(t, "check", "--head", "topic").expect(t, 1)
	gate(t, "check", "--head", "topic", "--config", ".diffgate.yml").expect(t, 0)
}

func TestBadInputIsExitTwoWithItsCause(t *testing.T) {
	repo := inFailingChange(t)
	for args, says := range map[string]string{
		"check --analyzers goo":          `unknown analyzer "goo": did you mean "go"?`,
		"check --format xml":             "use one of text, json",
		"check --shard 0/2":              "from 1 to N",
		"check --shard 1/2":              "--json FILE",
		"check --jobs -1":                "1 or more",
		"check --config none.yml":        "none.yml",
		"check --json setup.sh/r.json":   "cannot write setup.sh/r.json",
		"check --html /dev/full":         "free some space",
		"check --variant a --variant b":  `unknown variant "a"`,
		"check --set c.cppcheck.arg=x":   `did you mean "args"?`,
		"check setup.bash":               "setup.bash",
		"chek":                           "check",
		"report setup.sh":                "not a diffgate result",
		"explain ci/lost-exit-statuses":  `did you mean "lost-exit-status"?`,
		"check --set tools.go.files=a.c": "built-in",
	} {
		gate(t, strings.Fields(args)...).expect(t, 2, says)
	}
	repo.Write(files{".diffgate.yml": "\nfailon: note\n"})
	if result := gate(t, "check", "--format", "json").expect(t, 2, ".diffgate.yml:2").result(t); result.Verdict != "error" {
		t.Errorf("the verdict is %q", result.Verdict)
	}
	t.Chdir(t.TempDir())
	gate(t, "check").expect(t, 2, "not in a git repository")
}

func TestToolIsNeededOnlyForAnAffectedUnit(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.c": "int a;\n"}, files{"README": "words\n"})
	t.Chdir(repo.Dir)
	const missing = "c.cppcheck.program=no-such-cppcheck"
	gate(t, "check", "--set", missing).expect(t, 0)
	gate(t, "doctor", "--set", missing, "--set", "exclude=/nowhere").expect(t, 2, "no-such-cppcheck", `"/nowhere" matches no file`)
	repo.Write(files{"a.c": "int b;\n"})
	gate(t, "check", "--set", missing, "--fail-on", "never").expect(t, 2, "no-such-cppcheck")
}

func TestSavedResultRendersTheSameWithoutTheRepository(t *testing.T) {
	inFailingChange(t)
	out := t.TempDir()
	path := func(name string) string { return filepath.Join(out, name) }
	text := gate(t, "check", "--json", path("r.json"), "--sarif", path("1.sarif"), "--html", path("1.html")).expect(t, 1).stdout
	t.Chdir(out)
	if again := gate(t, "report", "r.json", "--sarif", "2.sarif", "--html", "2.html").expect(t, 0).stdout; again != text {
		t.Errorf("got:\n%s\nwant:\n%s", again, text)
	}
	for _, extension := range []string{".sarif", ".html"} {
		first, _ := os.ReadFile("1" + extension)
		second, _ := os.ReadFile("2" + extension)
		if !strings.Contains(string(first), "lost-exit-status") || string(first) != string(second) {
			t.Errorf("the %s files differ", extension)
		}
	}
}

func TestShardGivesNoVerdict(t *testing.T) {
	inFailingChange(t)
	gate(t, "check", "--shard", "1/2", "--json", "1.json").expect(t, 0, "no verdict")
	gate(t, "check", "--shard", "2/2", "--json", "2.json").expect(t, 0)
	gate(t, "merge", "2.json", "1.json").expect(t, 1, "setup.sh:3")
	gate(t, "merge", "2.json", "1.json", "--fail-on", "never").expect(t, 0)
	gate(t, "merge", "2.json").expect(t, 2, "1/2 is missing")
	gate(t, "report", "1.json").expect(t, 2, "diffgate merge")
}

func TestVariants(t *testing.T) {
	const defect = "package a\n\nfunc F%s(n int) int { n = n; return n }\n"
	repo := testkit.NewChange(t,
		files{"go.mod": "module a\n\ngo 1.24\n", ".diffgate.yml": "variants:\n  plain:\n  fancy: {go: {tags: [fancy]}}\n"},
		files{"a.go": strings.Replace(defect, "%s", "", 1), "fancy.go": "//go:build fancy\n\n" + strings.Replace(defect, "%s", "ancy", 1)})
	t.Chdir(repo.Dir)
	together := gate(t, "check").expect(t, 1, "in: fancy, plain\n", "in: fancy\n", "2 new").stdout
	gate(t, "check", "--variant", "plain", "--json", "plain.json").expect(t, 1, "1 new", "not analysed: fancy.go")
	gate(t, "check", "--variant", "fancy", "--json", "fancy.json").expect(t, 1, "2 new")
	findings, _, _ := strings.Cut(together, "fail:")
	gate(t, "merge", "plain.json", "fancy.json").expect(t, 1, findings)
}

func TestInitWritesAWorkingConfiguration(t *testing.T) {
	testkit.Need(t, "cppcheck")
	testkit.Need(t, "cmake")
	repo := testkit.NewChange(t, files{
		"CMakeLists.txt":  "cmake_minimum_required(VERSION 3.10)\nproject(a C)\nadd_library(a a.c)\ntarget_compile_definitions(a PRIVATE SIZE=2)\n",
		"a.c":             "int f(void) { int a[SIZE] = {0}; return a[1]; }\n",
		"third_party/z.c": "int z;\n",
	}, files{"a.c": "int f(void) { int a[SIZE] = {0}; return a[2]; }\n"})
	t.Chdir(filepath.Join(repo.Dir, "third_party"))
	gate(t, "init").expect(t, 0, "cmake", "third_party/**")
	gate(t, "init").expect(t, 2, "--force")
	gate(t, "doctor").expect(t, 0, "cppcheck: would run on 1 unit")
	gate(t, "check").expect(t, 1, "arrayIndexOutOfBounds")
}

func TestDemo(t *testing.T) {
	testkit.Need(t, "cppcheck")
	t.Setenv("TMPDIR", t.TempDir())
	said := gate(t, "demo").expect(t, 0, "caused by store/store.go", "caused by till/till.h:1", "  fix: ", "3 new, 1 fixed, 1 existing").stdout
	_, path, _ := strings.Cut(said, "HTML report: ")
	if page, err := os.ReadFile(strings.TrimSpace(path)); err != nil || !strings.Contains(string(page), "checkout.go") {
		t.Errorf("the report at %q: %v", path, err)
	}
}

func TestSmallCommands(t *testing.T) {
	inFailingChange(t)
	gate(t, "rules", "--analyzers", "go,ci").expect(t, 0, "go/SA1019", "ci/silenced-failure")
	gate(t, "explain", "lost-exit-status").expect(t, 0, "Bad:", "Good:", "diffgate:ignore lost-exit-status")
	gate(t, "version").expect(t, 0, "diffgate ")
	gate(t, "completion", "bash").expect(t, 0, "__diffgate")
	cache := t.TempDir()
	gate(t, "check", "--cache-dir", cache).expect(t, 1)
	if got := gate(t, "cache", "--cache-dir", cache).expect(t, 0, cache).stdout; strings.Contains(got, ": 0 entries") {
		t.Errorf("got %s", got)
	}
	gate(t, "cache", "clear", "--cache-dir", cache).expect(t, 0, ": 0 entries")
}
