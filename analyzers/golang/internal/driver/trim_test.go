package driver_test

import (
	"flag"
	"go/ast"
	"go/types"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/packages"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
)

var (
	trimDir      = flag.String("dir", "", "the folder in which to load -packages")
	trimPatterns = flag.String("packages", "log", "the packages whose dependencies are summarised with and without trimming")
)

// fullSuite has the producers of facts of every rule and linter.
var fullSuite = sync.OnceValues(func() (*driver.Suite, error) {
	set, err := rules.New(rules.Choice{Enable: append(linters.Names(), "all")}, nil)
	if err != nil {
		return nil, err
	}
	config, err := set.For(rules.Module{Path: "example.com/shop", Dir: ".", Go: "1.26"})
	if err != nil {
		return nil, err
	}
	return config.Suite, nil
})

func newInput(t *testing.T, path string) *driver.Input {
	suite, err := fullSuite()
	if err != nil {
		t.Fatal(err)
	}
	return &driver.Input{Path: path, Sizes: types.SizesFor("gc", "amd64"), Suite: suite}
}

func summarize(t *testing.T, in driver.Input, trim bool) driver.Summary {
	t.Helper()
	in.Trim = trim
	pkg, err := driver.Check(&in)
	if err == nil {
		err = pkg.Start(nil, nil).Wait()
	}
	if err != nil {
		t.Fatal(err)
	}
	summary, err := pkg.Summarize()
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// This is what notices when a new release of a pass derives facts in a way
// that trimming does not know.
func TestTrimmingKeepsSummaries(t *testing.T) {
	roots, err := packages.Load(&packages.Config{
		Dir: *trimDir, Env: append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64"),
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
	}, strings.Fields(*trimPatterns)...)
	if err != nil {
		t.Fatal(err)
	}
	summaries := map[*packages.Package]driver.Summary{}
	for p := range packages.Postorder(roots) {
		if p.PkgPath == "unsafe" {
			continue
		}
		in := newInput(t, p.PkgPath)
		if p.Module != nil && p.Module.GoVersion != "" {
			in.GoVersion = "go" + p.Module.GoVersion
		}
		for _, name := range p.GoFiles {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			in.Files = append(in.Files, driver.Source{Name: name, Text: text})
		}
		for spelled, imported := range p.Imports {
			if spelled != "unsafe" {
				in.Imports = append(in.Imports, driver.Import{Spelled: spelled, Path: imported.PkgPath, Summary: summaries[imported]})
			}
		}
		summaries[p] = summarize(t, *in, true)
		if p.PkgPath == "runtime" && flag.Lookup("packages").DefValue == *trimPatterns {
			continue // whole, it costs as much as all the rest
		}
		if diff := cmp.Diff(string(summarize(t, *in, false)), string(summaries[p])); diff != "" {
			t.Errorf("%s (-whole +trimmed):\n%s", p.PkgPath, diff)
		}
	}
	t.Logf("%d packages", len(summaries))
}

func TestSummaryHoldsOnlyAPIAndFacts(t *testing.T) {
	hash := func(name, code string) string {
		in := newInput(t, "p")
		in.Files = []driver.Source{{Name: name, Text: []byte("package p\n" + code)}}
		return summarize(t, *in, false).Hash()
	}
	base := hash("a.go", "func F(n *int) { *n = 1 }")
	for code, same := range map[string]bool{
		"\n\n// F sets.\nfunc F(n *int) {\n\t*n = 2\n}":     true,
		"func F(n *int) { g() }; func g() int { return 1 }": true,
		"func F(n *int) { panic(n) }":                       false,
		"// Deprecated: no.\nfunc F(n *int) { *n = 1 }":     false,
		"func F(n *int8) { *n = 1 }":                        false,
	} {
		if got := hash("elsewhere/b.go", code) == base; got != same {
			t.Errorf("same summary = %t for %q", got, code)
		}
	}
}

// bodiesSeen says which functions of a dependency a producer of facts finds whole.
func bodiesSeen(t *testing.T, needs driver.Needs, code string) (names []string) {
	producer := &analysis.Analyzer{Name: "producer", FactTypes: []analysis.Fact{new(mark)}}
	in := &driver.Input{
		Path: "p", Trim: true, Files: []driver.Source{{Name: "p.go", Text: []byte("package p\n" + code)}},
		Suite: driver.SuiteOf([]*analysis.Analyzer{ctrlflow.Analyzer, producer}, func(pass *analysis.Analyzer) driver.Needs {
			if pass == producer {
				return needs
			}
			return driver.KnownNeeds(pass)
		}),
	}
	pkg, err := driver.Check(in)
	if err != nil {
		t.Fatal(err)
	}
	for _, decl := range pkg.Files[0].Decls {
		if fn := decl.(*ast.FuncDecl); fn.Body != nil {
			names = append(names, fn.Name.Name)
		}
	}
	return names
}

type mark struct{}

func (*mark) AFact() {}

func TestBodiesAreDroppedOnlyByDeclaration(t *testing.T) {
	const code = "// Keep.\nfunc Plain() { println() }\nfunc Pointer() *int { return nil }\n"
	for _, test := range []struct {
		needs      driver.Needs
		code, want string
	}{
		{driver.Needs{}, code, "Plain Pointer"},
		{driver.Needs{Trimmable: true}, code, "Pointer"},
		{driver.Needs{Trimmable: true, WholeWith: "// Keep"}, code, "Plain Pointer"},
		{driver.Needs{Trimmable: true}, "func Huge(b bool) *int {\n" + strings.Repeat("if b {}\n", 2001) + "return nil }", ""},
	} {
		if got := strings.Join(bodiesSeen(t, test.needs, test.code), " "); got != test.want {
			t.Errorf("%+v: got %q, want %q", test.needs, got, test.want)
		}
	}
}

// A producer that has not declared itself makes every cold run read all dependencies whole.
func TestBuiltInProducersAreTrimmable(t *testing.T) {
	in := newInput(t, "p")
	in.Trim, in.Files = true, []driver.Source{{Name: "p.go", Text: []byte("package p\nfunc F() { println() }")}}
	if pkg, err := driver.Check(in); err != nil || pkg.Files[0].Decls[0].(*ast.FuncDecl).Body != nil {
		t.Errorf("the body was kept, or %v", err)
	}
}
