package cppcheck

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/ctest"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

type files = testkit.Files

const (
	clean  = "int f(int n) { return n; }\n"
	divide = "int f(int n) { return n / 0; }\n"

	behind = "#include <stdlib.h>\n#define LEVEL 1\n#ifdef _WIN32\n#include <windows.h>\n#include <far.h>\n#endif\n"

	// cppcheck's preprocessor cannot read this valid code.
	hard = "#define SUM(a, b) ((a) + (b))\nstatic inline int width(void) { return SUM(1,\n#ifdef WIDE\n8\n#else\n4\n#endif\n); }\n"
)

func check(t *testing.T, repo *testkit.Repo, options Options) *diffgate.Result {
	t.Helper()
	testkit.Need(t, "cppcheck")
	return ctest.Check(t, repo, New(cproject.New(cproject.Options{}), options))
}

func TestNewFindings(t *testing.T) {
	var manyBranches string
	for i := range 14 {
		manyBranches += fmt.Sprintf("#ifdef A%d\nint a%[1]d;\n#endif\n", i)
	}
	for _, test := range []struct {
		name       string
		base, head files
		command    string // for a database that lists a.c
		options    Options
		want       []string
	}{
		{
			name: "a header, through its includer",
			base: files{"src/a.c": "#include <size.h>\nint a[SIZE];\nint f(void) { return a[3]; }\n", "api/size.h": "#define SIZE 4\n"},
			head: files{"api/size.h": "#define SIZE 2\n"},
			want: []string{"src/a.c:3 arrayIndexOutOfBounds"},
		},
		{
			name:    "behind a declaration that cppcheck cannot parse",
			base:    files{"a.c": "#include \"die.h\"\n", "die.h": "typedef void (*report)(int);\nvoid set_die(__attribute__((__noreturn__)) report routine);\n"},
			head:    files{"a.c": "#include \"die.h\"\n" + divide},
			command: "gcc -w",
			want:    []string{"a.c:2 zerodiv"},
		},
		{
			name: "a C++ header that nothing includes",
			base: files{"a.c": clean},
			head: files{"lib.h": "namespace lib {\ninline void f() { int *p = new int; }\n}\n"},
			want: []string{"lib.h:2 memleak"},
		},
		{
			name: "a branch behind many of a header's",
			base: files{"a.c": clean, "many.h": manyBranches},
			head: files{"a.c": "#include \"many.h\"\n#ifdef Z\n" + divide + "#endif\n"},
			want: []string{"a.c:3 zerodiv"},
		},
		{
			name: "odd names",
			base: files{"a.c": clean},
			head: files{"-dash.c": divide, "dir é/a <b>.c": divide},
			want: []string{"-dash.c:1 zerodiv", "dir é/a <b>.c:1 zerodiv"},
		},
		{
			name:    "the build's branches, and those that the change edits",
			base:    files{"a.c": clean},
			head:    files{"a.c": "#if defined(__GNUC__) && ON\n" + divide + "#endif\n#ifdef OFF\n" + divide + "#endif\n"},
			command: "gcc -DON",
			want:    []string{"a.c:2 zerodiv", "a.c:5 zerodiv"},
		},
		{
			name:    "a branch that a system header switches on",
			base:    files{"a.c": "#include <fcntl.h>\n#include <size.h>\n#ifdef O_RDONLY\nint f(int n) { return n / SIZE; }\n#endif\n", "include/size.h": "#define SIZE 4\n"},
			head:    files{"include/size.h": "#define SIZE 0\n"},
			command: "gcc",
			want:    []string{"a.c:4 zerodiv"},
		},
		{
			name:    "a deletion from a branch that a macro switches off, in a header behind another",
			base:    files{"a.c": behind, "include/far.h": "#if LEVEL > 2\nvoid f(void) {\nchar *p = malloc(1);\nfree(p);\n}\n#endif\n"},
			head:    files{"include/far.h": "#if LEVEL > 2\nvoid f(void) {\nchar *p = malloc(1);\n}\n#endif\n"},
			command: "gcc",
			want:    []string{"include/far.h:4 memleak"},
		},
		{
			name:    "an old defect in a branch of a renamed file",
			base:    files{"old.c": clean + "#ifdef OFF\nint g(int n) { return n / 0; }\n#endif\n" + strings.Repeat("int same;\n", 9)},
			head:    files{"old.c": "", "new.c": clean + "#ifdef OFF\nint g(int n) { return n / 0; }\nint fresh;\n#endif\n" + strings.Repeat("int same;\n", 9)},
			command: "gcc",
		},
		{
			name: "past its own preprocessor, without a compiler's help",
			base: files{"a.c": hard},
			head: files{"a.c": hard + divide},
			want: []string{"a.c:9 zerodiv"},
		},
		{
			name: "past a macro that is nowhere",
			base: files{"a.c": clean},
			head: files{"a.c": "#include \"absent.h\"\nint f(int n) {\nEACH(n, list) if (n) n++;\nreturn n / 0;\n}\n"},
			want: []string{"a.c:4 zerodiv"},
		},
		{
			name: "past a compound literal",
			base: files{"a.c": clean},
			head: files{"a.c": "#include <stddef.h>\nstruct s { size_t n; };\nint g(size_t *);\nint f(struct s *s) {\nint i = g(&(size_t){s->n});\nreturn i / 0;\n}\n"},
			want: []string{"a.c:6 zerodiv"},
		},
		{
			name: "Windows' socket is not POSIX's",
			base: files{"a.c": clean},
			head: files{"a.c": "#include <winsock2.h>\nSOCKET f(void) {\nSOCKET s = socket(1, 1, 0);\nif (s == INVALID_SOCKET) return 0;\nreturn s;\n}\n"},
		},
		{
			name: "another platform's function, which is a macro here",
			base: files{"a.c": clean, "stub.h": "#ifdef __linux__\n#define poke(n) do {} while (0)\n#endif\n"},
			head: files{"aix.c": "#include <sys/protosw.h>\n#include \"stub.h\"\nint poke(int n) {\nreturn n / 0;\n}\n"},
			want: []string{"aix.c:4 zerodiv"},
		},
		{
			name:    "MISRA's rules",
			base:    files{"a.c": clean},
			head:    files{"a.c": clean + "static const int mode = 017;\n"},
			options: Options{Args: []string{"--addon=misra", "--suppress=misra-c2012-8.9", "--suppress=misra-c2012-8.4"}},
			want:    []string{"a.c:2 misra-c2012-7.1"},
		},
		{
			name:    "past its own preprocessor, with suppressions",
			base:    files{"a.c": "#include \"hard.h\"\n", "include/hard.h": hard},
			head:    files{"a.c": "#include <stdlib.h>\n#include \"hard.h\"\n// cppcheck-suppress zerodiv\n" + divide + "void g(void) { char *p = malloc(width()); }\n"},
			command: "gcc",
			want:    []string{"a.c:5 memleak"},
		},
		{
			name: "past a macro of the system",
			base: files{"a.c": clean},
			head: files{"a.c": "#include <stdarg.h>\n#include <sys/queue.h>\nstruct n { SLIST_ENTRY(n) next; };\nSLIST_HEAD(list, n);\n" +
				"int g(struct list *l, ...) {\nva_list v; struct n *e; int i = 0;\nva_start(v, l);\nSLIST_FOREACH(e, l, next) if (e) i += va_arg(v, int);\nva_end(v);\nreturn i / 0;\n}\n"},
			command: "gcc",
			want:    []string{"a.c:10 zerodiv"},
		},
		{
			name:    "the head's suppression list on both sides",
			base:    files{"a.c": divide, "quiet.txt": "zerodiv\n"},
			head:    files{"a.c": "\n" + divide + "int g(void) { int *p = 0; return *p; }\n", "quiet.txt": "nullPointer\r\n"},
			options: Options{Args: []string{"--suppressions-list=quiet.txt"}},
		},
		{
			name:    "a call between files",
			base:    files{"a.c": "#include \"use.h\"\n", "b.c": "#include \"use.h\"\nint use(int *p) { return *p; }\n", "use.h": "int use(int *p);\n"},
			head:    files{"a.c": "#include \"use.h\"\nint f(void) { return use(0); }\n"},
			options: Options{WholeProgram: true},
			want:    []string{"b.c:2 ctunullpointer"},
		},
		{
			name:    "a call between files that need the compiler",
			base:    files{"a.c": "#include \"use.h\"\n", "b.c": "#include \"use.h\"\nint use(int *p) { return *p; }\n", "use.h": hard + "int use(int *p);\n"},
			head:    files{"a.c": "#include \"use.h\"\nint f(void) { return use(0); }\n"},
			command: "gcc",
			options: Options{WholeProgram: true},
			want:    []string{"b.c:2 ctunullpointer"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			repo := testkit.NewChange(t, test.base, test.head)
			if test.command != "" {
				ctest.WriteDatabase(t, repo, test.command, strings.Fields(repo.Git("ls-files", "*.c"))...)
			}
			ctest.WantNew(t, check(t, repo, test.options), test.want...)
		})
	}
}

func TestALostFileIsNeverClean(t *testing.T) {
	for _, test := range []struct {
		name, head, command string
		args                []string
		want                string
	}{
		{name: "a syntax error", head: "int f(void) { return (1; }\n", want: "Unmatched"},
		{name: "a suppressed one", head: "int f(void) { return (1; }\n", args: []string{"--suppress=syntaxError"}, want: "gave up"},
		{name: "a missing operand", head: "int f(int n) {\nreturn n + ;\n}\n", want: "syntax error"},
		{name: "an #error", head: "#error never\n" + divide, want: "#error"},
		{name: "an undeclared name", head: "int f(void) { return absent; }\n", command: "gcc", want: "undeclared"},
		{name: "the compiler's error", head: "int f(void) { return (1; }\n", command: "gcc", want: "expected ')'"},
		{name: "a missing header", head: "#include \"version.h\"\n", command: "gcc", want: "version.h"},
		{name: "a wrong argument", head: divide, args: []string{"--nonsense"}, want: "--nonsense"},
		{name: "an argument that writes", head: divide, args: []string{"--output-file=x"}, want: "remove it"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			repo := testkit.NewChange(t, files{"a.c": clean}, files{"a.c": test.head})
			if test.command != "" {
				ctest.WriteDatabase(t, repo, test.command, "a.c")
			}
			ctest.WantBlocked(t, check(t, repo, Options{Args: test.args}), test.want)
		})
	}
}

func TestARemovedHeaderBlocks(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.c": "#include \"config.h\"\n#include \"x.h\"\n", "include/x.h": "int x;\n"}, files{"include/x.h": ""})
	ctest.WantBlocked(t, check(t, repo, Options{}), "removes include/x.h")
}

func TestWhatNoConfigurationBuildsIsAGap(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.c": clean}, files{"a.c": clean + "#if 0\nint never;\n#elif defined A && !defined B\nint rare;\n#endif\n"})
	result := check(t, repo, Options{})
	if gaps := result.Coverage.Gaps; result.Verdict != diffgate.VerdictPass || len(gaps) != 1 || gaps[0].Position() != "a.c:3" || !strings.Contains(gaps[0].Reason, "#if 0") {
		t.Errorf("verdict %s with gaps %+v", result.Verdict, gaps)
	}
}

func TestAHeadersHalfForCXXIsRead(t *testing.T) {
	header := "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint f(int);\n#ifdef __cplusplus\n}\n#endif\n"
	repo := testkit.NewChange(t, files{"a.c": clean}, files{"a.c": "#include <f.h>\n" + clean, "include/f.h": header})
	ctest.WriteDatabase(t, repo, "gcc -std=c11", "a.c")
	if coverage := check(t, repo, Options{}).Coverage; coverage.Changed != 8 || coverage.Analyzed != 8 {
		t.Errorf("coverage = %+v", coverage)
	}
}

func TestATypoBlocksThoughAHeaderIsNotGeneratedYet(t *testing.T) {
	const start = "#include \"config.h\"\n\n\n\n\nint f(int n) {\n"
	result := check(t, testkit.NewChange(t, files{"a.c": start + "return n;\n}\n"}, files{"a.c": start + "return n + ;\n}\n"}), Options{})
	if result.Verdict != diffgate.VerdictError {
		t.Errorf("verdict %s with coverage %+v", result.Verdict, result.Coverage)
	}
}

func TestAnUnusedMacroAffectsOneIncluder(t *testing.T) {
	for _, command := range []string{"", "gcc"} {
		const includer = "#include <common.h>\n" + clean
		repo := testkit.NewChange(t,
			files{"a.c": includer, "b.c": includer, "c.c": includer + "int g(int n) { return n / PARTS; }\n", "d.c": includer, "include/common.h": "#define PARTS 2\n"},
			files{"include/common.h": "#define SPARE 1\n#define PARTS 0\n"})
		if command != "" {
			ctest.WriteDatabase(t, repo, command, "a.c", "b.c", "c.c", "d.c")
		}
		result := check(t, repo, Options{})
		ctest.WantNew(t, result, "c.c:3 zerodiv")
		if result.Units.Affected != 2 || result.Coverage.Analyzed != 2 {
			t.Errorf("%q: units %+v, coverage %+v; want the macro's user and one reader", command, result.Units, result.Coverage)
		}
	}
}

func TestAFlagsMacroAffectsOnlyItsUsers(t *testing.T) {
	testkit.Need(t, "cppcheck")
	repo := testkit.NewChange(t, files{"a.c": clean, "b.c": "int g(int n) { return n / PARTS; }\n", "parts": "2"}, files{"parts": "0"})
	result := ctest.Check(t, repo, New(cproject.New(cproject.Options{Build: "gcc -DPARTS=$(cat parts) -c a.c b.c"}), Options{}))
	if ctest.WantNew(t, result, "b.c:1 zerodiv"); result.Units.Affected != 1 {
		t.Errorf("units = %+v", result.Units)
	}
}

func TestACommentCostsNoAnalysis(t *testing.T) {
	const code = "int f(int n) {\nint r = 9 / n;\nif (n == 0) return 0;\nreturn r;\n}\n"
	for _, command := range []string{"", "gcc"} {
		repo := testkit.NewChange(t, files{"a.c": code}, files{"a.c": "/* One\n\n   two */\n#define SPARE 1\n" + code})
		if command != "" {
			ctest.WriteDatabase(t, repo, command, "a.c")
		}
		result := check(t, repo, Options{})
		if len(result.Findings) != 1 || result.Units.Analyzed != 1 {
			t.Fatalf("%q: findings %+v, units %+v", command, result.Findings, result.Units)
		}
		if f := result.Findings[0]; f.State != diffgate.StateExisting || f.Line != 6 || !strings.Contains(f.Message, "line 6") || !f.Possible {
			t.Errorf("%q: got %+v", command, f)
		}
	}
}

func TestHalfAReportIsAFailure(t *testing.T) {
	program := filepath.Join(t.TempDir(), "cut")
	script := "#!/bin/sh\n[ \"$1\" = --version ] && exec cppcheck \"$@\"\ncppcheck \"$@\" 2>&1 | sed '$d' >&2\n"
	if err := os.WriteFile(program, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	ctest.WantBlocked(t, check(t, testkit.NewChange(t, files{"a.c": clean}, files{"a.c": divide}), Options{Program: program}), "whole report")
}

func TestDescribedRulesExist(t *testing.T) {
	testkit.Need(t, "cppcheck")
	rules, err := New(nil, Options{}).Rules(t.Context())
	i := slices.IndexFunc(rules, func(rule diffgate.Rule) bool { return rule.ID == "memleak" })
	if err != nil || i < 0 || !rules[i].PathEnd || rules[i].Severity != diffgate.SeverityError || !slices.Contains(rules[i].YieldsTo, "codechecker/unix.Malloc") {
		t.Errorf("memleak is rule %d of %d: %v", i, len(rules), err)
	}
}

func FuzzParseReports(f *testing.F) {
	f.Add("caf\xe9\x01.c")
	f.Fuzz(func(t *testing.T, name string) {
		reports, err := parseReports([]byte(`<results><errors><error><location file="` + name + `"/></error></errors></results>`))
		if !strings.ContainsAny(name, "\"<&\r") && (err != nil || reports[0].Locations[0].File != name) {
			t.Errorf("%q came back as %+v, %v", name, reports, err)
		}
	})
}

func FuzzWithoutSystemHeaders(f *testing.F) {
	f.Add("# 1 \"a.c\"\nint\n# 1 \"a.c\" 3 4\n a;\n# 999999999 \"a.c\"\nb")
	f.Fuzz(func(t *testing.T, before string) {
		text := withoutSystemHeaders(before+"\n# 1 \"/usr/include/x.h\" 1 3\nSYSTEM\n# 7 \"own/last.c\" 2\nOWN\n", filepath.Clean)
		if !strings.Contains(before, "own/last.c") && !strings.HasSuffix(text, "#line 7 \"own/last.c\"\nOWN\n") || strings.Count(text, "SYSTEM") > strings.Count(before, "SYSTEM") {
			t.Errorf("got %q", text)
		}
	})
}
