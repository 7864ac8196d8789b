package clangtidy

import (
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/c/ctest"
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
