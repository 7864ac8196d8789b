package codechecker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/internal/tool"
)

// Each start of CodeChecker costs seconds, so these tests are few and each
// shows several things.

func needAnalyzer(t testing.TB, name string) string {
	t.Helper()
	program, err := findAnalyzer(name)
	if err != nil {
		testkit.Missing(t, name)
	}
	return program
}

// A gate runs the analyzer on a repository, with one cache.
type gate struct {
	*testkit.Repo
	t        *testing.T
	options  Options
	cacheDir string
}

func newGate(t *testing.T, options Options, base, head testkit.Files) *gate {
	t.Helper()
	testkit.Need(t, "CodeChecker")
	testkit.Need(t, "gcc")
	for _, name := range []string{clangSA, clangTidy, cppcheck} {
		needAnalyzer(t, name)
	}
	base[".gitignore"] = "compile_commands.json\n"
	return &gate{testkit.NewChange(t, base, head), t, options, t.TempDir()}
}

func (g *gate) tryCheck(ctx context.Context, base string) (*diffgate.Result, error) {
	var entries []map[string]any
	for name := range strings.SplitSeq(g.Git("ls-files", "-z", "*.c", "*.cpp"), "\x00") {
		if name != "" {
			entries = append(entries, map[string]any{"directory": g.Dir, "file": name, "arguments": []string{"gcc", "-Werror", "-c", name}})
		}
	}
	database, _ := json.Marshal(entries)
	g.Write(testkit.Files{"compile_commands.json": string(database)})
	analyzer := New(cproject.New(cproject.Options{}), g.options)
	return diffgate.Check(ctx, diffgate.Options{Dir: g.Dir, Base: base, CacheDir: g.cacheDir, Analyzers: []*diffgate.Analyzer{analyzer}})
}

// check compares the findings, as "state path:line rule severity".
func (g *gate) check(base string, verdict diffgate.Verdict, want ...string) *diffgate.Result {
	g.t.Helper()
	result, err := g.tryCheck(g.t.Context(), base)
	if err != nil {
		g.t.Fatal(err)
	}
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprintf("%s %s:%d %s %s", f.State, f.Path, f.Line, f.Rule, f.Severity))
	}
	if diff := cmp.Diff(want, got); diff != "" || result.Verdict != verdict {
		g.t.Fatalf("verdict %s, want %s; problems %+v; findings (-want +got):\n%s", result.Verdict, verdict, result.Problems, diff)
	}
	if status := g.Git("status", "--short"); status != "" {
		g.t.Errorf("the run left files: %s", status)
	}
	return result
}

var onlyClang = []string{"--analyzers", clangSA}

func TestProjectsOwnSettings(t *testing.T) {
	t.Parallel()
	const (
		null     = "int f(int *p) {\n\tif (!p)\n\t\tp = 0;\n\treturn *p;\n}\n"
		tooHard  = "#define CALL(x) x\nint g(void) {\n\treturn CALL(\n#if 1\n1\n#endif\n);\n}\n"
		hidden   = "#ifdef EXTRA\nint extra(void) { int n = 0; return 1 / n; }\n#endif\n"
		accepted = "int h(int x) {\n\tint n = 0;\n\t// codechecker_suppress [all] known\n\treturn x / n;\n}\n"
		opposite = "int k(int x) {\n\tif (x > 0) {\n\t\tif (x < 0)\n\t\t\treturn 1;\n\t}\n\treturn 0;\n}\n"
	)
	g := newGate(t, Options{Config: "ci/cc.yaml"},
		testkit.Files{"a [1].c": hidden, "hard.c": tooHard, "skipped/c.c": "int c;\n"},
		testkit.Files{
			"ci/cc.yaml":  "\uFEFFanalyzer:\r\n- --ignore=ci/skip\r\n- --saargs\r\n- ci/clang\r\n- --disable=cppcheck-zerodiv\r\n- -j64\r\n",
			"ci/skip":     "-*/skipped\r\n",
			"ci/clang":    "-DEXTRA",
			"a [1].c":     hidden + accepted + "int same(int x) { return x == 1 && x == 1; }\n",
			"é/b.c":       opposite,
			"hard.c":      tooHard + null,
			"skipped/c.c": null,
		})
	want := []string{
		"new a [1].c:9 misc-redundant-expression warning",
		"new hard.c:12 core.NullDereference error",
		"new é/b.c:3 cppcheck-oppositeInnerCondition warning",
		"existing a [1].c:2 core.DivideZero error",
		"existing hard.c:4 clang-diagnostic-embedded-directive warning",
		"existing hard.c:6 clang-diagnostic-embedded-directive warning",
	}
	cold := g.check("main", diffgate.VerdictFail, want...)
	if trace := cold.Findings[1].Trace; len(trace) < 3 || trace[0].Path != "hard.c" || trace[0].Line != 10 {
		t.Errorf("the trace is %+v", trace)
	}
	if p := cold.Problems; len(p) != 1 || p[0].Blocking || !slices.Equal(p[0].Units, []string{"hard.c"}) || !strings.Contains(p[0].Message, "cppcheck gave up") {
		t.Errorf("want a warning that cppcheck gave up on hard.c, got %+v", p)
	}
	if len(cold.Unanalyzed) > 1 || slices.Contains(cold.Unanalyzed, "skipped/c.c") {
		t.Errorf("not analysed: %q", cold.Unanalyzed)
	}
	if warm := g.check("main", diffgate.VerdictFail, want...); warm.Units.Analyzed != 0 {
		t.Errorf("a second run analysed again: %+v", warm.Units)
	}
}

func TestCTU(t *testing.T) {
	t.Parallel()
	// Clang never follows the call to rare, but by names alone it could.
	const caller = "int count(void), rare(void);\nint split(int n) {\n\tif (0) rare();\n\treturn n / count();\n}\n"
	g := newGate(t, Options{CTU: true, Args: onlyClang},
		testkit.Files{"split.c": caller, "rare.c": "int rare(void) { return 1; }\n", "apart [1].c": "int apart(int n) { return 9 / n; }\n"},
		testkit.Files{"count.c": "int count(void) { return 0; }\n"})

	added := g.check("main", diffgate.VerdictFail, "new split.c:4 core.DivideZero error")
	if cause := added.Findings[0].Cause; cause.Path != "count.c" || added.Units.Affected != 2 {
		t.Errorf("a new definition: the cause is %v and the units are %+v", cause, added.Units)
	}

	// The cache answers for split.c on both sides, though a source in its reach changed.
	g.Commit(testkit.Files{"rare.c": "int rare(void) { return 2; }\n"})
	if units := g.check("HEAD^", diffgate.VerdictPass, "existing split.c:4 core.DivideZero error").Units; units.Affected != 2 || units.Cached != 2 {
		t.Errorf("a change to what was not imported: %+v", units)
	}

	// With two definitions clang imports neither; and a new caller makes a finding in its callee.
	g.Commit(testkit.Files{"twin.c": "int apart(int);\nint count(void) { return apart(0); }\n"})
	g.check("HEAD^", diffgate.VerdictFail, "new apart [1].c:1 core.DivideZero error", "fixed split.c:4 core.DivideZero error")
}

func TestCTUInCXX(t *testing.T) {
	t.Parallel()
	const header = "struct Rails { Rails(); int n; };\n"
	g := newGate(t, Options{Args: append([]string{"--ctu"}, onlyClang...)},
		testkit.Files{"rails.h": header, "rails.cpp": "#include \"rails.h\"\nRails::Rails() : n(0) {}\n",
			"apart.cpp": "struct Apart { int size(); };\nint Apart::size() { return 1; }\n"},
		testkit.Files{"split.cpp": "#include \"rails.h\"\nint split(int x) { return x / Rails().n; }\n"})
	if units := g.check("main", diffgate.VerdictFail, "new split.cpp:2 core.DivideZero error").Units; units.Affected != 1 {
		t.Errorf("a new caller affects others: %+v", units)
	}
	g.Commit(testkit.Files{"rails.cpp": "#include \"rails.h\"\nRails::Rails() : n(1) {}\n"})
	if units := g.check("HEAD^", diffgate.VerdictPass, "fixed split.cpp:2 core.DivideZero error").Units; units.Affected != 2 {
		t.Errorf("a changed constructor affects %d units, want itself and its caller", units.Affected)
	}
}

func TestFailuresNameTheirUnitAndCause(t *testing.T) {
	t.Parallel()
	g := newGate(t, Options{CTU: true, Args: onlyClang},
		testkit.Files{},
		testkit.Files{"a/x.c": "int broken(void);\nint f(void) { return broken(); }\n", "b/x.c": "\nint broken(void) { return lost; }\nint g(void) { return later; }\n"})
	problems := g.check("main", diffgate.VerdictError).Problems
	var got []string
	for _, p := range problems {
		got = append(got, fmt.Sprintf("%s %s %s", p.Units, p.Position(), p.Message))
	}
	slices.Sort(got)
	want := []string{
		"[a/x.c] b/x.c:2 CTU cannot import from b/x.c: use of undeclared identifier 'lost'",
		"[b/x.c] b/x.c:2 'lost' undeclared (first use in this function)",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	out, err := tool.Command{Args: []string{"sh", "-c", problems[0].Command}, Dir: g.Dir}.Run(t.Context())
	if err != nil || !strings.Contains(logOf(out), "lost") {
		t.Errorf("%s does not reproduce it: %v\n%s", problems[0].Command, err, logOf(out))
	}
}

func TestBaseFollowsTheHeadsClangTidyFile(t *testing.T) {
	t.Parallel()
	const code = "int same(int x) { return x == 1 && x == 1; }\n"
	g := newGate(t, Options{Args: []string{"--analyzers", clangTidy, "--analyzer-config", "clang-tidy:take-config-from-directory=true"}},
		testkit.Files{"src/a.c": code, "src/.clang-tidy": "Checks: '-*,cert-err33-c'\n"},
		testkit.Files{"src/a.c": code + "int b;\n", "src/.clang-tidy": "", ".clang-tidy": "Checks: '-*,misc-redundant-expression'\n"})
	g.check("main", diffgate.VerdictPass, "existing src/a.c:1 misc-redundant-expression warning")
}

func TestAnalyzersEndWithTheRun(t *testing.T) {
	g := newGate(t, Options{Args: []string{"--analyzers", cppcheck}}, testkit.Files{}, testkit.Files{"a.c": "int a;\n"})
	// The stand-in for a slow analysis holds a pipe open for as long as it lives.
	dir := t.TempDir()
	pipe, slow := filepath.Join(dir, "pipe"), filepath.Join(dir, "cppcheck")
	script := fmt.Sprintf("#!/bin/sh\ncase $* in *a.c) exec sleep 600 3>%s;; esac\nexec %s \"$@\"\n", tool.Quote(pipe), tool.Quote(needAnalyzer(t, cppcheck)))
	if _, err := (tool.Command{Args: []string{testkit.Need(t, "mkfifo"), pipe}}).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(slow, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CC_ANALYZER_BIN", "cppcheck:"+slow)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := make(chan error, 1)
	go func() {
		reader, err := os.Open(pipe)
		if interrupt(); err == nil {
			defer reader.Close()
			_, err = reader.Read(make([]byte, 1))
		}
		ended <- err
	}()
	if result, err := g.tryCheck(ctx, "main"); err == nil {
		t.Fatalf("an interrupted run has a result: %+v", result)
	}
	select {
	case err := <-ended:
		if !errors.Is(err, io.EOF) {
			t.Errorf("the analyzer's pipe gave %v, not its end", err)
		}
	case <-time.After(time.Minute):
		t.Error("the analyzer outlived the run")
	}
}

func TestMissingAnalyzerIsAnError(t *testing.T) {
	g := newGate(t, Options{}, testkit.Files{}, testkit.Files{"a.c": "int a;\n"})
	t.Setenv("CC_ANALYZER_BIN", "clang-tidy:/no/such/program")
	if problems := g.check("main", diffgate.VerdictError).Problems; !strings.Contains(problems[0].Message, "analyzer clang-tidy") {
		t.Errorf("got %+v", problems)
	}
}

func TestUnknownCheckerIsAnError(t *testing.T) {
	t.Parallel()
	g := newGate(t, Options{Args: append([]string{"--enable=core.Nonsense"}, onlyClang...)}, testkit.Files{}, testkit.Files{"a.c": "int a;\n"})
	if problems := g.check("main", diffgate.VerdictError).Problems; !strings.Contains(problems[0].Message, "core.Nonsense") {
		t.Errorf("got %+v", problems)
	}
}

func TestRules(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "CodeChecker")
	needAnalyzer(t, clangSA)
	rules, err := listRules(t.Context())
	i := slices.IndexFunc(rules, func(r diffgate.Rule) bool { return r.ID == "unix.Malloc" })
	if err != nil || i < 0 || !rules[i].PathEnd || rules[i].Optional || rules[i].Severity != diffgate.SeverityWarning {
		t.Errorf("error %v; unix.Malloc is %+v", err, rules[max(i, 0):max(i+1, 0)])
	}
}

func FuzzReadPlist(f *testing.F) {
	f.Add([]byte(`<?xml version="1.0"?><plist><dict><key>files</key><array><string>/a.c</string></array><key>diagnostics</key><array><dict>
		<key>location</key><dict><key>file</key><integer>0</integer></dict></dict></array></dict></plist>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := readPlist(data); err == nil && !strings.Contains(string(data), "</plist>") {
			t.Error("a cut-off file was accepted")
		}
	})
}
