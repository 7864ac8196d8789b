package codechecker

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/c/symbol"
	"github.com/diffgate/diffgate/internal/cproject"
)

func graphOf(t *testing.T, sources []*cproject.Source, texts ...string) *linkGraph {
	t.Helper()
	scanned := make([]*symbol.Table, len(texts))
	for i, text := range texts {
		scanned[i], _ = symbol.Scan(text) // nil stands for unknown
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

func TestReachInCXX(t *testing.T) {
	definitions := []string{"", "17:c:@S@Rail@F@send#I# /a.cc\n", "c:@N@net@F@open# /b.cc\n", "19:c:@S@Pool@F@~Pool# /c.cc\n"}
	for code, want := range map[string]string{
		"struct Rail { void send(int); }; namespace net { void open(); }": "",
		"struct Rail { void send(int); } r; void f() { r.send(1); }":      "1",
		"struct Other { void send(int); } o; void f() { o.send(1); }":     "",
		"namespace net { void open(); } auto p = &net::open;":             "2",
		"struct Pool { ~Pool(); };":                                       "3",
	} {
		var scanned []*symbol.Table
		for _, listing := range definitions {
			scanned = append(scanned, symbol.ScanCXX(map[bool]string{true: code}[listing == ""], listing))
		}
		sources := numberedSources(len(scanned))
		if got := pathsOf(newLinkGraph(sources, scanned).reach(sources[0])); got != want {
			t.Errorf("%s reaches [%s], want [%s]", code, got, want)
		}
	}
}
