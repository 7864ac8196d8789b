package compiler

import (
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/ctest"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

type files = testkit.Files

func check(t *testing.T, repo *testkit.Repo, args ...string) *diffgate.Result {
	t.Helper()
	testkit.Need(t, "gcc")
	return ctest.Check(t, repo, New(cproject.New(cproject.Options{}), Options{Args: args}))
}

func TestNewWarnings(t *testing.T) {
	clang, err := cproject.FindTool("clang")
	if err != nil {
		testkit.Missing(t, "clang")
	}
	const macro = "#define LESS(a, b) ((a) < (b))\nint old(int a, unsigned b) { return LESS(a, b); }\n"
	const newUse = macro + "long fresh(long x, unsigned long y) { return LESS(x, y); }\n"
	for _, test := range []struct {
		name, command, args, base, head, want string
	}{
		{
			name: "despite -Werror", command: "gcc -Wall -Werror -Werror=unused-variable -MD --coverage",
			base: "void f(void) { int old; }\n", head: "void g(void) { int fresh; }\nvoid f(void) { int old; }\n",
			want: "a.c:1 -Wunused-variable",
		},
		{name: "a new use of a macro", command: "gcc", args: "-Wextra", base: macro, head: newUse, want: "a.c:3 -Wsign-compare"},
		{name: "with clang", command: clang, args: "-Wextra", base: macro, head: newUse, want: "a.c:3 -Wsign-compare"},
		{
			name: "inside a system header", command: "gcc -O2 -D_FORTIFY_SOURCE=2",
			base: "int a;\n", head: "#include <string.h>\nchar b[4];\nvoid f(const char *s) { memcpy(b, s, 9); }\n",
			want: "a.c:3 -Wstringop-overflow",
		},
		{
			name: "from gcc's analyzer", command: "gcc", args: "-fanalyzer",
			base: "#include <stdlib.h>\nvoid f(void *p) {\n\tfree(p);\n}\n", head: "#include <stdlib.h>\nvoid f(void *p) {\n\tfree(p);\n\tfree(p);\n}\n",
			want: "a.c:4 -Wanalyzer-double-free",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			repo := testkit.NewChange(t, files{"a.c": test.base}, files{"a.c": test.head})
			ctest.WriteDatabase(t, repo, test.command, "a.c")
			ctest.WantNew(t, check(t, repo, strings.Fields(test.args)...), test.want)
			if status := repo.Git("status", "--porcelain"); status != "" {
				t.Errorf("the compiler left %s", status)
			}
		})
	}
}

func TestAGeneratedHeaderLeadsToEachSidesFiles(t *testing.T) {
	repo := testkit.NewChange(t,
		files{"a.c": "int f(void) { return api(); }\n", "api.h": "int api(void);\n"},
		files{"api.h": "__attribute__((deprecated)) int api(void);\n"})
	repo.Write(files{"build/pch.h": "#include \"" + repo.Dir + "/api.h\"\n"})
	ctest.WriteDatabase(t, repo, "gcc -include pch.h", "a.c")
	ctest.WantNew(t, check(t, repo), "a.c:1 -Wdeprecated-declarations")
}

func TestAChangedConfigurationIsJudged(t *testing.T) {
	repo := testkit.NewChange(t,
		files{"a.c": "#include \"config.h\"\nint f(int n) { return n / PARTS; }\n", "config.h.in": "#define PARTS 2\n"},
		files{"config.h.in": "#define PARTS 0\n"})
	project := cproject.New(cproject.Options{Configure: "cp config.h.in config.h", Build: "gcc -c a.c"})
	ctest.WantNew(t, ctest.Check(t, repo, New(project, Options{})), "a.c:2 -Wdiv-by-zero")
}

func TestFixItsAndSubjects(t *testing.T) {
	const code = "#include <stdio.h>\nvoid f(long n) {\n\tint spare;\n\tprintf(\"%d\", n);\n}\n"
	repo := testkit.NewChange(t, files{"a.c": "int a;\n"}, files{"a.c": code})
	ctest.WriteDatabase(t, repo, "gcc -Wall", "a.c")
	result := check(t, repo)
	ctest.WantNew(t, result, "a.c:3 -Wunused-variable", "a.c:4 -Wformat")
	want := diffgate.Edit{Path: "a.c", Line: 4, Column: 10, EndLine: 4, EndColumn: 12, Text: "%ld"}
	if unused, format := result.Findings[0], result.Findings[1]; unused.Subject != "spare" || len(format.Fixes) != 1 || format.Fixes[0].Edits[0] != want {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestFailures(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.c": "int a;\n"}, files{"a.c": "int a;\nint b = first;\nint c = second;\n"})
	ctest.WantBlocked(t, check(t, repo), "compile database is missing")
	ctest.WriteDatabase(t, repo, "absent-gcc", "a.c")
	ctest.WantBlocked(t, check(t, repo), "absent-gcc, which is not installed")
	ctest.WriteDatabase(t, repo, "gcc", "a.c")
	problem := ctest.WantBlocked(t, check(t, repo), "'first' undeclared")
	if problem.Position() != "a.c:2" || problem.Command != "gcc -Iinclude -Ibuild -fsyntax-only -x c a.c" {
		t.Errorf("problem = %+v", problem)
	}
}

func TestFilesOutsideTheDatabase(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.c": "int a;\n"}, files{"new.c": "void f(void) { int v; }\n", "win.c": "#include <windows.h>\n"})
	ctest.WriteDatabase(t, repo, "gcc -Wall", "a.c")
	result := check(t, repo)
	if result.Verdict != diffgate.VerdictFail || result.Findings[0].Path != "new.c" || strings.Join(result.Unanalyzed, " ") != "win.c" {
		t.Errorf("got %+v", result)
	}
}

func FuzzParseWarnings(f *testing.F) {
	f.Add("    inlined from 'f' at a.c:3:5,\na.c:1:1: note: stray\na.c:1: warning: x [-]")
	f.Fuzz(func(t *testing.T, before string) {
		warnings := parseWarnings(before + "\na.c:1:2: warning: last [-Wlast=]\n")
		for _, w := range warnings {
			splitFlag(w.Message)
		}
		if text, rule := splitFlag(warnings[len(warnings)-1].Message); text != "last" || rule != "-Wlast" {
			t.Errorf("got %q, %q", text, rule)
		}
	})
}
