package golang

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// sharedCache lets all tests summarise the standard library once.
var sharedCache string

func TestMain(m *testing.M) {
	var err error
	if sharedCache, err = os.MkdirTemp("", "golang-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedCache)
	m.Run()
}

type files = testkit.Files

const goMod = "module example.com/shop\n\ngo 1.24\n"

// A gate checks a repository's branch against main.
type gate struct {
	*testkit.Repo
	t        *testing.T
	options  Options
	extra    []*analysis.Analyzer
	variant  string
	all      bool
	cacheDir string

	mu  sync.Mutex
	log []string // of the last check
}

// newGate commits base, with a go.mod unless it has one, and then head.
func newGate(t *testing.T, base, head files) *gate {
	t.Helper()
	testkit.Need(t, "go")
	base = maps.Clone(base)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(base)), func(name string) bool { return strings.HasSuffix(name, "go.mod") }) {
		base["go.mod"] = goMod
	}
	return &gate{Repo: testkit.NewChange(t, base, head), t: t, cacheDir: sharedCache}
}

func (g *gate) check() *diffgate.Result {
	g.t.Helper()
	g.log = nil
	before := g.Git("status", "--porcelain", "--ignored")
	analyzer := New(g.options, g.extra...)
	analyzer.Variant = g.variant
	result, err := diffgate.Check(g.t.Context(), diffgate.Options{
		Dir: g.Dir, Base: "main", All: g.all, CacheDir: g.cacheDir, Jobs: 2,
		Analyzers: []*diffgate.Analyzer{analyzer},
		Logf: func(format string, args ...any) {
			g.mu.Lock()
			defer g.mu.Unlock()
			g.log = append(g.log, fmt.Sprintf(format, args...))
		},
	})
	if err != nil {
		g.t.Fatal(err)
	}
	if after := g.Git("status", "--porcelain", "--ignored"); after != before {
		g.t.Errorf("the check changed the repository:\n%s", after)
	}
	return result
}

// wantNew checks for new findings, each as "path:line rule", and no problems.
func (g *gate) wantNew(want ...string) *diffgate.Result {
	g.t.Helper()
	result := g.check()
	if len(result.Problems) > 0 {
		g.t.Fatalf("problems: %+v", result.Problems)
	}
	if diff := cmp.Diff(want, inState(result, diffgate.StateNew)); diff != "" {
		g.t.Errorf("new findings (-want +got):\n%s", diff)
	}
	return result
}

// wantProblem checks for one blocking problem, whose "path:line: message" matches.
func (g *gate) wantProblem(pattern string) diffgate.Problem {
	g.t.Helper()
	result := g.check()
	if len(result.Problems) != 1 || result.Verdict != diffgate.VerdictError {
		g.t.Fatalf("verdict %s, problems: %+v", result.Verdict, result.Problems)
	}
	problem := result.Problems[0]
	if got := problem.Position() + ": " + problem.Message; !regexp.MustCompile(pattern).MatchString(got) {
		g.t.Errorf("problem %q does not match %q", got, pattern)
	}
	return problem
}

// logged returns what the pattern's group matched in the last check's log, sorted.
func (g *gate) logged(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(strings.Join(g.log, "\n"), -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return found
}

func inState(result *diffgate.Result, state diffgate.State) (found []string) {
	for _, f := range result.Findings {
		if f.State == state {
			found = append(found, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Rule))
		}
	}
	return found
}

// Most tests need a defect and no standard library, which costs seconds.
const (
	flushQuiet  = "package store\n\nfunc Flush() {}\n"
	flushFails  = "package store\n\nfunc Flush() error { return last }\n\nvar last error\n"
	selfAssigns = "\nfunc Same(n int) int {\n\tn = n\n\treturn n\n}\n" // on its third line
)

// callsFlush calls Flush on line 5.
func callsFlush(pkg, importPath string) string {
	return fmt.Sprintf("package %s\n\nimport store %q\n\nfunc Checkout() { store.Flush() }\n", pkg, importPath)
}
