package clangtidy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/analyzers/cppcheck"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/ctest"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

type files = testkit.Files

const (
	macroCheck = "Checks: '-*,bugprone-macro-parentheses'\nWarningsAsErrors: '*'\n"
	badMacro   = "#define TWICE(x) x * 2\n"
)

func need(t *testing.T) {
	if _, err := cproject.FindTool("clang-tidy"); err != nil {
		testkit.Missing(t, "clang-tidy")
	}
}

func check(t *testing.T, base, head files, args ...string) *diffgate.Result {
	t.Helper()
	need(t)
	repo := testkit.NewChange(t, base, head)
	ctest.WriteDatabase(t, repo, "gcc -Werror -Wlogical-op -fconserve-stack -mindirect-branch=thunk", strings.Fields(repo.Git("ls-files", "*.c"))...)
	return ctest.Check(t, repo, New(cproject.New(cproject.Options{}), Options{Args: args}))
}

func TestNewFindings(t *testing.T) {
	for _, test := range []struct {
		name       string
		base, head files
		want       []string
	}{
		{
			name: "the default checks, after CRLF and Latin-1",
			base: files{"a.c": "int a;\n"},
			head: files{"a.c": "/* caf\xe9 */\r\nint f(void) {\r\n\tint *p = 0;\r\n\treturn *p;\r\n}\r\n"},
			want: []string{"a.c:4 clang-analyzer-core.NullDereference"},
		},
		{
			name: "a check that the change enables finds only its own code",
			base: files{"a.c": badMacro, ".clang-tidy": "Checks: '-*,misc-no-recursion'\n"},
			head: files{"a.c": badMacro + "#define HALF(n) n / 2\n", ".clang-tidy": macroCheck},
			want: []string{"a.c:2 bugprone-macro-parentheses"},
		},
		{
			name: "a folder takes its configuration along",
			base: files{"old/a.c": badMacro, "old/.clang-tidy": macroCheck},
			head: files{"old/a.c": "", "old/.clang-tidy": "", "new/a.c": badMacro, "new/.clang-tidy": macroCheck},
		},
		{
			name: "the project's header filter",
			base: files{"a.c": "int a;\n", ".clang-tidy": macroCheck + "HeaderFilterRegex: '.*/include/.*'\n"},
			head: files{"a.c": "#include <in.h>\n#include \"out.h\"\n", "include/in.h": badMacro, "out.h": "#define HALF(n) n / 2\n"},
			want: []string{"include/in.h:1 bugprone-macro-parentheses"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			ctest.WantNew(t, check(t, test.base, test.head), test.want...)
		})
	}
}

func TestFailures(t *testing.T) {
	base := files{"a.c": "int a;\n"}
	problem := ctest.WantBlocked(t, check(t, base, files{"a.c": "\n#include <absent.h>\n", ".clang-tidy": macroCheck + "UseColor: true\n"}), "absent.h")
	if problem.Position() != "a.c:2" || !strings.Contains(problem.Remedy, "install") {
		t.Errorf("problem = %+v", problem)
	}
	problem = ctest.WantBlocked(t, check(t, base, files{"a.c": "long a;\n", ".clang-tidy": "Cheks: '*'\n"}), "Cheks")
	if problem.Path != ".clang-tidy" {
		t.Errorf("problem = %+v", problem)
	}
	ctest.WantBlocked(t, check(t, base, files{"a.c": "long a;\n"}, "--fix"), "edits no file")
}

func TestFilesThatClangsAnalyzerPassesOver(t *testing.T) {
	const divides = "static inline int f(int n) {\n\tint parts = 0;\n\treturn n / parts;\n}\n"
	for _, name := range []string{"include/included.h", "alone.h"} {
		result := check(t, files{"a.c": "#include <included.h>\n", "include/included.h": "int a;\n"}, files{name: divides})
		ctest.WantNew(t, result, name+":3 clang-analyzer-core.DivideZero")
	}
}

func TestByDefault(t *testing.T) {
	need(t)
	testkit.Need(t, "cppcheck")
	const code = "#include <string.h>\n" + badMacro + "int f(char *to, int *p) {\n\tstrcpy(to, \"a\");\n\tp = 0;\n\treturn *p;\n}\n"
	const onlyGCC = "int g(void) {\n\tint nested(void) { return 1; }\n\treturn nested();\n}\n"
	repo := testkit.NewChange(t, files{"a.c": "int a;\n", ".clang-tidy": macroCheck}, files{"a.c": code, "b.c": onlyGCC})
	run := func() *diffgate.Result {
		project := cproject.New(cproject.Options{})
		return ctest.Check(t, repo, cppcheck.New(project, cppcheck.Options{}), Default(project))
	}
	ctest.WriteDatabase(t, repo, "gcc", "a.c", "b.c")
	result := run()
	if ctest.WantNew(t, result, "a.c:6 nullPointer"); !slices.Contains(result.Findings[0].Also, "clang-tidy/clang-analyzer-core.NullDereference") {
		t.Errorf("the finding is %+v", result.Findings[0])
	}

	bin := t.TempDir()
	for _, name := range []string{"git", "sh", "gcc", "as", "cppcheck"} {
		if err := os.Symlink(testkit.Need(t, name), filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	result = run()
	if ctest.WantNew(t, result, "a.c:6 nullPointer"); !strings.Contains(strings.Join(result.Notices, "\n"), "clang-tidy is not installed") {
		t.Errorf("without clang the notices are %q", result.Notices)
	}
}

func TestByDefaultItReadsWhatCppcheckCannot(t *testing.T) {
	need(t)
	testkit.Need(t, "cppcheck")
	const code = "typedef void (*report)(int);\nint g(__attribute__((__noreturn__)) report r)\n{\n\treturn r == 0;\n}\n"
	repo := testkit.NewChange(t, files{"a.c": "int a;\n"}, files{"a.c": code})
	ctest.WriteDatabase(t, repo, "gcc", "a.c")
	project := cproject.New(cproject.Options{})
	ctest.WantBlocked(t, ctest.Check(t, repo, cppcheck.New(project, cppcheck.Options{})), "syntax error")
	project = cproject.New(cproject.Options{})
	result := ctest.Check(t, repo, cppcheck.New(project, cppcheck.Options{}), Default(project))
	if result.Verdict != diffgate.VerdictPass || len(result.Coverage.Gaps) > 0 {
		t.Errorf("verdict %s with gaps %+v", result.Verdict, result.Coverage.Gaps)
	}
}

func TestAnMCPUThatClangLacks(t *testing.T) {
	need(t)
	repo := testkit.NewChange(t, files{"a.c": "int a;\n"}, files{"a.c": "int f(int n) {\n\tint parts = sizeof(void *) - 4;\n\treturn n / parts;\n}\n"})
	ctest.WriteDatabase(t, repo, "arm-absent-eabi-gcc -mcpu=cortex-m4.small-multiply -mthumb", "a.c")
	ctest.WantNew(t, ctest.Check(t, repo, New(cproject.New(cproject.Options{}), Options{})), "a.c:3 clang-analyzer-core.DivideZero")
}

func TestRules(t *testing.T) {
	need(t)
	rules, err := New(nil, Options{}).Rules(t.Context())
	if !slices.ContainsFunc(rules, func(rule diffgate.Rule) bool { return rule.ID == "clang-analyzer-unix.Malloc" && rule.PathEnd }) {
		t.Errorf("the %d rules lack unix.Malloc: %v", len(rules), err)
	}
}

func FuzzParseExport(f *testing.F) {
	f.Add("---\nDiagnostics:\n  - DiagnosticName: x\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseExport([]byte(text)); err == nil && !strings.Contains(text, "\n...") {
			t.Error("a report without its end was taken")
		}
	})
}
