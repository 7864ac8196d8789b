package command_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/analyzers/command"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func check(t *testing.T, repo *testkit.Repo, cacheDir string, options command.Options) *diffgate.Result {
	t.Helper()
	analyzer, err := command.New("tool", options)
	if err != nil {
		t.Fatal(err)
	}
	result, err := diffgate.Check(t.Context(), diffgate.Options{Dir: repo.Dir, Base: "main", CacheDir: cacheDir, Analyzers: []*diffgate.Analyzer{analyzer}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantFindings(t *testing.T, result *diffgate.Result, want ...string) {
	t.Helper()
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprintf("%s %s %s", f.State, f.Position(), f.Rule))
	}
	if diff := cmp.Diff(want, got); diff != "" || len(result.Problems) > 0 {
		t.Errorf("problems %+v, findings (-want +got):\n%s", result.Problems, diff)
	}
}

func wantError(t *testing.T, result *diffgate.Result, want string) {
	t.Helper()
	if problems := fmt.Sprintf("%+v", result.Problems); result.Verdict != diffgate.VerdictError || !strings.Contains(problems, want) {
		t.Errorf("verdict %s with %s, want an error with %q", result.Verdict, problems, want)
	}
}

func TestShellCheck(t *testing.T) {
	testkit.Need(t, "shellcheck")
	const script, odd = "#!/bin/sh\ncd \"$1\"\n", "-a 'b'; $(c).sh"
	repo := testkit.NewChange(t,
		testkit.Files{odd: script, "same.sh": "#!/bin/sh\ntrue\n"},
		testkit.Files{odd: script + "echo 'é' $2\n"})
	for name, options := range map[string]command.Options{
		"each file":  {Command: []string{"shellcheck", "-f", "checkstyle", "{file}"}, Format: "checkstyle"},
		"all files":  {Command: []string{"shellcheck", "-f", "checkstyle", "{files}"}, Format: "checkstyle"},
		"own output": {Command: []string{"sh", "-c", `shellcheck -f checkstyle ./*.sh >"$1"`, "sh", "{output}"}, Format: "checkstyle"},
	} {
		t.Run(name, func(t *testing.T) {
			options.Files = []string{"**/*.sh"}
			cacheDir := t.TempDir()
			for _, analyzed := range []int{2, 0} {
				result := check(t, repo, cacheDir, options)
				wantFindings(t, result, "new "+odd+":3:11 ShellCheck.SC2086", "existing "+odd+":2:1 ShellCheck.SC2164")
				if result.Units.Affected != 1 || result.Units.Analyzed != analyzed {
					t.Errorf("units: %+v, want 1 affected and %d analysed", result.Units, analyzed)
				}
			}
		})
	}
}

func TestBothSidesGetTheHeadsToolAndSettings(t *testing.T) {
	testkit.Need(t, "shellcheck")
	const script = "#!/bin/sh\ncd \"$1\"\n"
	repo := testkit.NewChange(t,
		testkit.Files{"sub/a.sh": script, "sub/.shellcheckrc": "disable=SC2164\n", ".gitignore": "deps/\n"},
		testkit.Files{"sub/a.sh": script + "true\n", "sub/.shellcheckrc": "", "sub/ci/lint": "touch stray; . ../deps/run"})
	repo.Write(testkit.Files{"deps/run": `shellcheck -f gcc "$1"`})
	result := check(t, repo, t.TempDir(), command.Options{
		Command: []string{"sh", "ci/lint", "{file}"}, Dir: "sub", Files: []string{"sub/*.sh"}, Format: "lines",
		Config: []string{"**/.shellcheckrc"}, Ignored: []string{"deps"},
	})
	wantFindings(t, result, "existing sub/a.sh:2:1 SC2164")
	if status := repo.Git("status", "--short"); status != "" {
		t.Errorf("the tool wrote into the repository: %s", status)
	}
}

func TestClangSARIFWithInputs(t *testing.T) {
	clang, err := cproject.FindTool("clang")
	if err != nil {
		testkit.Missing(t, "clang")
	}
	repo := testkit.NewChange(t,
		testkit.Files{"a.c": "#include \"n.h\"\nint f(int x) {\n\tint n = N;\n\treturn x / n;\n}\n", "n.h": "#define N 4\n"},
		testkit.Files{"n.h": "#define N 0\n"})
	options := command.Options{
		Command: []string{clang, "--analyze", "--analyzer-output", "sarif", "-o", "{output}", "{file}"},
		Files:   []string{"*.c"}, Inputs: []string{"*.h"}, Format: "sarif",
	}
	cacheDir := t.TempDir()
	for range 2 {
		result := check(t, repo, cacheDir, options)
		wantFindings(t, result, "new a.c:4:11 core.DivideZero")
		if f := result.Findings[0]; len(f.Trace) < 2 || f.Cause.Path != "n.h" || result.Rules[0].Help == "" {
			t.Errorf("want a trace, the cause n.h and the rule's help; got %+v and %+v", f, result.Rules)
		}
	}
}

func TestFaultyToolIsNeverClean(t *testing.T) {
	repo := testkit.NewChange(t, testkit.Files{"a.txt": "one\n"}, testkit.Files{"a.txt": "two\n"})
	for _, test := range []struct{ format, script, want string }{
		{"sarif", "true", "no SARIF"},
		{"checkstyle", "echo '<checkstyle><file>'", "cut off"},
		{"lines", "exit 1", "reported no finding"},
		{"lines", "echo a.txt:1: x; echo 'error: bad flag' >&2; echo last >&2; exit 2", "bad flag"},
		{"lines", "echo a.txt:1: x; printf 'Traceback (most recent call last):\\n  x\\nKeyError: 7\\n' >&2; exit 1", "KeyError: 7"},
		{"lines", "echo 'log: skipping a.txt' >&2", "skipping a.txt"},
		{"lines", "echo a.txt:1: x; kill -9 $$", "killed"},
		{"lines", "echo elsewhere/a.txt:1: x", "no file of the tree"},
		{"lines", "echo ../b.txt:1: x", "none of the report's findings"},
	} {
		options := command.Options{Command: []string{"sh", "-c", test.script}, Files: []string{"*.txt"}, Format: test.format, ErrorPattern: "skipping"}
		wantError(t, check(t, repo, t.TempDir(), options), test.want)
	}
	options := command.Options{Command: []string{"true", "{output}"}, Files: []string{"*.txt"}, Format: "lines"}
	wantError(t, check(t, repo, t.TempDir(), options), "wrote no report")
	options.Command = []string{"no-such-linter"}
	wantError(t, check(t, repo, t.TempDir(), options), "not on PATH")
}

// report returns SARIF with a result at each "uri@line".
func report(places ...string) string {
	results := make([]string, len(places))
	for i, place := range places {
		uri, line, _ := strings.Cut(place, "@")
		results[i] = fmt.Sprintf(`{"ruleId": "r", "message": {"text": "m"}, "locations": [
			{"physicalLocation": {"artifactLocation": {"uri": %q}, "region": {"startLine": %s}}}]}`, uri, line)
	}
	return `{"version": "2.1.0", "runs": [{"results": [` + strings.Join(results, ",") + `]}]}`
}

func TestImportedSARIF(t *testing.T) {
	repo := testkit.NewChange(t,
		testkit.Files{"src/a.txt": "old\nfar\n", ".gitignore": "*.sarif\n"},
		testkit.Files{"src/a.txt": "added\nold\nfar\n"})
	const elsewhere = "file:///home/runner/work/x/src/a.txt"
	repo.Write(testkit.Files{"head.sarif": report(elsewhere+"@1", elsewhere+"@2", elsewhere+"@3"), "base.sarif": report("src/a.txt@1")})
	cacheDir := t.TempDir()

	wantFindings(t, check(t, repo, cacheDir, command.Options{HeadSARIF: "head.sarif", BaseSARIF: "base.sarif"}),
		"new src/a.txt:1 r", "new src/a.txt:3 r", "existing src/a.txt:2 r")
	wantFindings(t, check(t, repo, cacheDir, command.Options{HeadSARIF: "head.sarif"}),
		"new src/a.txt:1 r", "existing src/a.txt:2 r", "existing src/a.txt:3 r")
	wantError(t, check(t, repo, cacheDir, command.Options{HeadSARIF: "none.sarif", BaseSARIF: "none.sarif"}), "does not exist")
}

func TestImportStaysInTheRepository(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private.sarif")
	if err := os.WriteFile(outside, []byte(report()+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	repo := testkit.NewChange(t, testkit.Files{"a.txt": "one\n"}, testkit.Files{"a.txt": "two\n"})
	if err := os.Symlink(outside, filepath.Join(repo.Dir, "link")); err != nil {
		t.Skip(err)
	}
	climbing, _ := filepath.Rel(repo.Dir, outside)
	options := command.Options{HeadSARIF: "head.sarif"}

	repo.Write(testkit.Files{"head.sarif": report("a.txt@1", outside+"@1", "file://"+outside+"@1", climbing+"@1", "%2e%2e/x@1")})
	result := check(t, repo, t.TempDir(), options)
	wantFindings(t, result, "new a.txt:1 r")
	if !strings.Contains(strings.Join(result.Notices, "\n"), "left out 4") {
		t.Errorf("no notice of the dropped findings in %q", result.Notices)
	}

	repo.Write(testkit.Files{"head.sarif": report("link@1")})
	wantError(t, check(t, repo, t.TempDir(), options), "no file of the tree")
	wantError(t, check(t, repo, t.TempDir(), command.Options{HeadSARIF: "link"}), "escapes")
}

func TestBadOptions(t *testing.T) {
	files := []string{"*.c"}
	for want, options := range map[string]command.Options{
		"command or a head-sarif":   {},
		"needs files":               {Command: []string{"x"}, Format: "lines"},
		"sarif, checkstyle or":      {Command: []string{"x"}, Files: files, Format: "json"},
		"both {file} and {files}":   {Command: []string{"x", "{file}", "{files}"}, Files: files, Format: "lines"},
		"a script can take it":      {Command: []string{"sh", "-c", "x {file}"}, Files: files, Format: "lines"},
		"error-pattern":             {Command: []string{"x"}, Files: files, Format: "lines", ErrorPattern: "("},
		"is not a pattern":          {Command: []string{"x"}, Files: []string{"[a"}, Format: "lines"},
		"outside the repository":    {HeadSARIF: "../x.sarif"},
		"both a command and":        {Command: []string{"x"}, HeadSARIF: "x.sarif"},
		"goes only with base-sarif": {HeadSARIF: "x.sarif", Files: files},
	} {
		if _, err := command.New("tool", options); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
