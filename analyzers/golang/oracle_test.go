package golang

import (
	"flag"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"
	"honnef.co/go/tools/unused"

	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/diffgate"
)

var oracleRepo = flag.String("oracle", "", "compare with checker on this repository too, which must hold one module")

// x/tools' own driver keeps all syntax in memory, shares types between
// packages and caches nothing. With every rule on, it must find the same.
func TestSameFindingsAsChecker(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/oracle.txtar")
	if err != nil {
		t.Fatal(err)
	}
	tree := files{}
	for _, file := range archive.Files {
		tree[file.Name] = string(file.Data)
	}
	found := compareWithChecker(t, newGate(t, tree, files{}).Dir)

	// Each kind of fact must have had its say.
	for _, rule := range []string{"printf", "nilness", "SA1019", "SA4017", "SA4023", "SA5012", "U1000", "errcheck", "structtag", "copylocks"} {
		if !slices.ContainsFunc(found, func(f string) bool { return strings.Contains(f, " "+rule+": ") }) {
			t.Errorf("the code has no finding of %s", rule)
		}
	}
	if *oracleRepo != "" {
		t.Logf("%d findings in %s", len(compareWithChecker(t, *oracleRepo)), *oracleRepo)
	}
}

func compareWithChecker(t *testing.T, dir string) []string {
	options := Options{Enable: []string{"all"}}
	got, suppressible := findWithDriver(t, dir, options), map[string]bool{}
	want := findWithChecker(t, dir, options, suppressible)
	// The oracle knows no suppressions.
	drop := func(f string) bool { return suppressible[f[:strings.Index(f, ":")]] }
	got, want = slices.DeleteFunc(got, drop), slices.DeleteFunc(want, drop)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-checker +diffgate:\n%s", diff)
	}
	return got
}

// findWithDriver takes the analyzer's findings before the gate merges any.
func findWithDriver(t *testing.T, dir string, options Options) (found []string) {
	a := New(options)
	err := diffgate.Plan(t.Context(), diffgate.Options{Dir: dir, Base: "HEAD", CacheDir: sharedCache, Analyzers: []*diffgate.Analyzer{a}},
		func(work diffgate.Work) {
			if work.Err != nil {
				t.Fatal(work.Err)
			}
			for _, unit := range work.Units {
				data := unit.Data.(*unitData)
				g := newGraph(t.Context(), work.Pass, data)
				if err := g.list([]*diffgate.Unit{unit}); err != nil {
					t.Fatal(err)
				}
				outcome, err := gather(g.roots(data))
				if err != nil {
					t.Fatal(err)
				}
				for _, f := range outcome.Findings {
					found = append(found, fmt.Sprintf("%s %s: %s", f.Position(), f.Rule, f.Message))
				}
			}
		})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(found)
	return found
}

func findWithChecker(t *testing.T, dir string, options Options, suppressible map[string]bool) []string {
	set, err := rules.New(rules.Choice{Enable: options.Enable}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var passes []*analysis.Analyzer
	for _, rule := range set.All {
		passes = append(passes, rule.Analyzer)
	}
	loaded, err := packages.Load(&packages.Config{Dir: dir, Tests: true, Mode: packages.LoadAllSyntax | packages.NeedModule | packages.NeedForTest}, "./...")
	if err != nil {
		t.Fatal(err)
	}
	// A package that has tests of its own is judged with them.
	roots := slices.DeleteFunc(slices.Clone(loaded), func(p *packages.Package) bool {
		return strings.HasSuffix(p.ID, ".test") ||
			p.ForTest == "" && slices.ContainsFunc(loaded, func(q *packages.Package) bool { return q.ForTest != "" && q.PkgPath == p.PkgPath })
	})
	graph, err := checker.Analyze(passes, roots, nil)
	if err != nil {
		t.Fatal(err)
	}
	relative := func(at token.Position) token.Position {
		at.Filename, _ = filepath.Rel(dir, at.Filename)
		at.Filename = filepath.ToSlash(at.Filename)
		return at
	}
	found := map[string]bool{}
	for _, action := range graph.Roots {
		if action.Err != nil {
			t.Fatal(action.Err)
		}
		add := func(at token.Position, message string) {
			found[fmt.Sprintf("%s %s: %s", relative(at), action.Analyzer.Name, strings.TrimSpace(message))] = true
		}
		for _, d := range action.Diagnostics {
			add(action.Package.Fset.PositionFor(d.Pos, false), d.Message)
		}
		if result, ok := action.Result.(unused.Result); ok {
			for _, object := range result.Unused {
				add(object.Position, object.Kind+" "+object.Name+" is unused")
			}
		}
	}
	for _, p := range roots {
		for _, file := range p.Syntax {
			suppressible[relative(p.Fset.Position(file.Pos())).Filename] = slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
				return slices.ContainsFunc(group.List, func(c *ast.Comment) bool {
					return strings.Contains(c.Text, "nolint") || strings.Contains(c.Text, "lint:")
				})
			})
		}
	}
	return slices.Sorted(maps.Keys(found))
}
