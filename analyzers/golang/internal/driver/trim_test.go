package driver_test

import (
	"flag"
	"go/types"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
)

var (
	trimDir      = flag.String("dir", "", "the folder in which to load -packages")
	trimPatterns = flag.String("packages", "log", "the packages whose dependencies are summarised with and without trimming")
)

func newInput(t *testing.T, path string) *driver.Input {
	set, err := rules.New(rules.Choice{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return &driver.Input{Path: path, Sizes: types.SizesFor("gc", "amd64"), Suite: set.Suite}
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
