package codechecker

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

const awkwardC = `#include <stdio.h>
#include <stdlib.h>
#define GETTER(name) int get_##name(void) { return read_##name(); }
typedef const int fixed;
typedef void (*logger)(const char *text);
struct __attribute__((packed)) ops { int (*open)(void); };
enum { ONE = 1 } state = ONE;
int read_size(void), through_table(void), at_exit(void *);
GETTER(size)
static int helper(void) { puts("} \" {"); return '}'; }
static struct ops table = { .open = through_table };
int (wrapped)(int a[static 2]) { return helper() + a[0]; }
void (*handler(int n))(int) { return 0; }
int (*rows(void))[3] { return 0; }
struct point { int x; } origin(void) { return (struct point){0}; }
int old_style(a, compare) int a; int (*compare)(); { return table.open(); }
__attribute__((noinline)) int attributed(void) { int x __attribute__((cleanup(at_exit))) = 0; return x; }
const int first = 1, second[2] = {1, 2};
fixed third = 3;
int (*const chosen)(void) = helper;
logger log_to = 0;
`

func TestScanAgreesWithClang(t *testing.T) {
	clang := needAnalyzer(t, clangSA)
	lister, err := findDefinitionLister(clang)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "a.c")
	if err := os.WriteFile(file, []byte(awkwardC), 0o644); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) string {
		out, err := tool.Command{Args: append(args, "-O2", "-std=gnu11", "-w")}.Run(t.Context())
		if err != nil || out.ExitCode != 0 {
			t.Fatal(err, logOf(out))
		}
		return string(out.Stdout)
	}
	var want, got []string
	for _, match := range regexp.MustCompile(`@(\w+) /`).FindAllStringSubmatch(run(lister, file, "--"), -1) {
		want = append(want, match[1])
	}
	scanned, err := scanSymbols(run(clang, "-E", file))
	if err != nil {
		t.Fatal(err)
	}
	uses := map[string][]string{}
	for _, d := range scanned.Definitions {
		if uses[d.Name] = d.Uses; d.Exported {
			got = append(got, d.Name)
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" || len(want) < 10 {
		t.Errorf("exported (-clang +scan):\n%s", diff)
	}
	for user, used := range map[string]string{"get_size": "read_size", "old_style": "table", "table": "through_table", "attributed": "at_exit", "chosen": "helper"} {
		if !slices.Contains(uses[user], used) {
			t.Errorf("%s uses %q, want %s among them", user, uses[user], used)
		}
	}
}

func graphOf(t *testing.T, sources []*cproject.Source, texts ...string) *linkGraph {
	t.Helper()
	scanned := make([]*symbols, len(texts))
	for i, text := range texts {
		scanned[i], _ = scanSymbols(text) // nil stands for unknown
	}
	return newLinkGraph(sources, scanned)
}

func numberedSources(n int) []*cproject.Source {
	sources := make([]*cproject.Source, n)
	for i := range sources {
		sources[i] = &cproject.Source{ID: fmt.Sprint(i), Path: fmt.Sprint(i)}
	}
	return sources
}

func pathsOf(sources []*cproject.Source) string {
	var paths []string
	for _, source := range sources {
		paths = append(paths, source.Path)
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}

// In a random program the reach is exactly the files of the functions that can
// be called, however definitions and calls are written.
func TestReachOfRandomPrograms(t *testing.T) {
	const files, functions = 6, 14
	definitions := []string{
		"int f%[1]d(void) { return %[2]s; }",
		"int (f%[1]d)(int a) { return %[2]s; }",
		"int f%[1]d(a) int a; { return %[2]s; }",
		"struct s *(*f%[1]d(void))(int) { return %[2]s; }",
		"static int h%[1]d(void) { return %[2]s; } int f%[1]d(void) { return h%[1]d(); }",
	}
	calls := []string{"f%d()", "n-->f%d()", "apply(f%d)", "(&f%d)()"}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		texts, callees := make([]string, files), make([][]int, functions)
		for f := range functions {
			body := fmt.Sprintf(`p->f%d() + s.f%[1]d + "f%[1]d()"`, random.IntN(functions))
			for range random.IntN(3) {
				callee := random.IntN(functions)
				callees[f] = append(callees[f], callee)
				body += " + " + fmt.Sprintf(calls[random.IntN(len(calls))], callee)
				texts[f%files] += fmt.Sprintf("int f%d();\n", callee)
			}
			texts[f%files] += fmt.Sprintf(definitions[random.IntN(len(definitions))], f, body) + "\n"
		}
		sources := numberedSources(files)
		graph := graphOf(t, sources, texts...)
		for i, source := range sources {
			var want []*cproject.Source
			seen := map[int]bool{}
			var call func(f int)
			call = func(f int) {
				if other := sources[f%files]; other != source && !slices.Contains(want, other) {
					want = append(want, other)
				}
				for _, callee := range callees[f] {
					if !seen[callee] {
						seen[callee] = true
						call(callee)
					}
				}
			}
			for f := i; f < functions; f += files {
				call(f)
			}
			if got := graph.reach(source); pathsOf(got) != pathsOf(want) {
				t.Fatalf("seed %d: file %d reaches [%s], want [%s]\n%s", seed, i, pathsOf(got), pathsOf(want), strings.Join(texts, "--\n"))
			}
		}
	}
}

func TestReachAroundUnusualSources(t *testing.T) {
	const caller, callee, other = "int f(void) { return g() + h(); }", "int g(void) { return 0; }", "int h(void) { return 0; }"
	for _, test := range []struct {
		name, third string
		guessed     bool
		want        string
	}{
		{"unrelated", "int i(void) { return g(); }", false, "1"},
		{"unreadable", "int i(void) {", false, "1 2"},
		{"new file", other, true, "1 2"},
		{"another platform's", callee + other, true, "1"},
		{"another platform's, unreadable", "{", true, "1"},
	} {
		sources := numberedSources(3)
		sources[2].Guessed = test.guessed
		if got := pathsOf(graphOf(t, sources, caller, callee, test.third).reach(sources[0])); got != test.want {
			t.Errorf("%s: the reach is [%s], want [%s]", test.name, got, test.want)
		}
	}
}

func FuzzScanSymbols(f *testing.F) {
	f.Add(awkwardC)
	f.Add("# 1 \"a.h\" 1 3\nint f(){}\n# 2 \"a.c\" 2\nextern const int x;")
	f.Fuzz(func(t *testing.T, text string) {
		scanned, err := scanSymbols(text)
		if err != nil {
			return
		}
		for _, d := range scanned.Definitions {
			if !strings.Contains(text, d.Name) || d.Exported && d.Name == "" {
				t.Errorf("%+v is not in the text", d)
			}
		}
	})
}
