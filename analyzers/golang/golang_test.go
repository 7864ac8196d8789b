package golang

import (
	"fmt"
	"go/ast"
	"go/types"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/diffgate/diffgate/diffgate"
)

const store = "example.com/shop/store"

func TestChangeReachesImporters(t *testing.T) {
	g := newGate(t, files{
		"store/store.go": flushQuiet,
		"cart/cart.go":   callsFlush("cart", store),
		"other/other.go": "package other\n" + selfAssigns,
	}, files{"store/store.go": flushFails})
	result := g.wantNew("cart/cart.go:5 errcheck")
	if f := result.Findings[0]; f.Function != "Checkout" || f.Cause.Path != "store/store.go" || !strings.Contains(f.Message, "store.Flush") {
		t.Errorf("finding %+v, cause %v", f, f.Cause)
	}
	if result.Units.Total != 3 || result.Units.Affected != 2 {
		t.Errorf("units: %+v", result.Units)
	}
}

func TestFactAboutMethodPassesThroughAnotherPackage(t *testing.T) {
	g := newGate(t, files{
		"a/a.go": "package a\n\ntype T struct{}\n\nfunc (T) Old() {}\n",
		"b/b.go": "package b\n\nimport \"example.com/shop/a\"\n\nfunc Get() a.T { return a.T{} }\n",
		"c/c.go": "package c\n\nimport \"example.com/shop/b\"\n\nfunc Use() { b.Get().Old() }\n",
	}, files{"a/a.go": "package a\n\ntype T struct{}\n\n// Deprecated: no.\nfunc (T) Old() {}\n"})
	g.wantNew("c/c.go:5 SA1019")
}

func TestMessageNamesNoPlaceInAnotherPackage(t *testing.T) {
	g := newGate(t, files{"a/a.go": "package a\n\ntype A struct {\n\tX int `json:\"x\"`\n}\n\ntype B struct {\n\tY int `json:\"x\"`\n}\n"},
		files{"b/b.go": "package b\n\nimport \"example.com/shop/a\"\n\ntype T struct {\n\ta.A\n\ta.B\n}\n"})
	if got := g.wantNew("b/b.go:7 structtag").Findings[0].Message; got != `struct field Y repeats json tag "x"` {
		t.Error(got)
	}
}

func TestEditInsideFunctionEndsWithItsPackage(t *testing.T) {
	body := func(n int) string {
		return fmt.Sprintf("package store\n\n%svar n int\n\nfunc Flush() { n += %d }\n", strings.Repeat("// Note.\n", n), n)
	}
	g := newGate(t, files{"store/store.go": body(1), "cart/cart.go": callsFlush("cart", store)}, files{"store/store.go": body(2)})
	g.cacheDir = t.TempDir()
	g.wantNew()
	want := []string{"example.com/shop/cart", store, store}
	if got := g.logged(`analysed (\S+)`); !slices.Equal(got, want) {
		t.Errorf("both sides together analysed %v, want %v", got, want)
	}

	g.Write(files{"store/store.go": body(3)})
	result := g.wantNew()
	if got := g.logged(`analysed (\S+)`); !slices.Equal(got, []string{store}) || result.Units.Analyzed != 1 {
		t.Errorf("analysed %v, units %+v", got, result.Units)
	}
}

func TestWarmRunNeedsNoListing(t *testing.T) {
	text := "package cart\n\nimport \"unicode/utf8\"\n\nconst Max = utf8.UTFMax\n"
	g := newGate(t, files{"cart.go": text}, files{"cart.go": text + "\nconst One = 1\n"})
	g.cacheDir = t.TempDir()
	g.wantNew()
	if got := g.logged(`(go list) took`); len(got) != 1 {
		t.Errorf("a cold run listed %d times, want once for both sides", len(got))
	}
	g.Write(files{"cart.go": text + selfAssigns})
	g.wantNew("cart.go:8 assign")
	if got := g.logged(`(go list) took`); got != nil {
		t.Error("a warm run called go list")
	}
}

func TestTests(t *testing.T) {
	base := files{
		"store/store.go":       flushFails + "\nfunc helper() {}\n\ntype Order struct{}\n",
		"store/export_test.go": "package store\n\nvar Helper = helper\n\nfunc (Order) Check() error { return last }\n",
		"cart/cart.go":         "package cart\n\nimport \"" + store + "\"\n\nfunc Order() store.Order { return store.Order{} }\n",
	}
	// The external test sees the test's method on a type that came through cart.
	g := newGate(t, base, files{
		"store/x_test.go": "package store_test\n\nimport (\n\t\"example.com/shop/cart\"\n\t\"" + store + "\"\n)\n\n" +
			"func Use() {\n\tstore.Helper()\n\tcart.Order().Check()\n}\n",
	})
	g.wantNew("store/x_test.go:10 errcheck")

	g.Write(files{"store/x_test.go": "", "store/export_test.go": ""})
	g.wantNew("store/store.go:7 U1000")

	g.Write(files{"store/export_test.go": "package store\n\nthis is not Go\n"})
	g.options.Tests = new(false)
	if result := g.wantNew(); !slices.Equal(result.Unanalyzed, []string{"store/export_test.go"}) {
		t.Errorf("unanalyzed: %v", result.Unanalyzed)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	text := "\ufeff//go:build !special\n\n" + callsFlush("cart", store) + "\nfunc Again() {\n\tstore.Flush() //nolint:errcheck\n}"
	g := newGate(t, files{"go.mod": strings.ReplaceAll(goMod, "\n", "\r\n"), "store/store.go": flushFails},
		files{"cart/köp vagn.go": strings.ReplaceAll(text, "\n", "\r\n")})
	g.wantNew("cart/köp vagn.go:7 errcheck")
}

func TestLineDirectivesAreNotFollowed(t *testing.T) {
	g := newGate(t, files{"a.go": "package a\n"}, files{"a.go": "package a\n//line other.go:100" + selfAssigns})
	g.wantNew("a.go:4 assign")
}

func TestAssembly(t *testing.T) {
	g := newGate(t, files{"a.go": "package a\n\nfunc Add(x int64) int64\n"},
		files{"a_amd64.s": "TEXT ·Add(SB),0,$0-16\n\tMOVQ x+8(FP), AX\n\tMOVQ AX, ret+8(FP)\n\tRET\n"})
	g.options = Options{GOOS: "linux", GOARCH: "amd64"}
	g.wantNew("a_amd64.s:2 asmdecl")
}

// A marked is a fact that JSON cannot hold.
type marked struct{ By map[[1]string]bool }

func (*marked) AFact() {}

func TestExtraPassWithFacts(t *testing.T) {
	// It reports calls of functions whose bodies have one statement, and reads the disk.
	short := &analysis.Analyzer{
		Name: "short", Doc: "report calls of short functions", FactTypes: []analysis.Fact{new(marked)},
		Run: func(pass *analysis.Pass) (any, error) {
			for _, file := range pass.Files {
				if _, err := os.Stat(pass.Fset.File(file.Pos()).Name()); err != nil {
					return nil, err
				}
				for node := range ast.Preorder(file) {
					if fn, ok := node.(*ast.FuncDecl); ok && fn.Body != nil && len(fn.Body.List) == 1 {
						pass.ExportObjectFact(pass.TypesInfo.Defs[fn.Name], &marked{map[[1]string]bool{{"short"}: true}})
					} else if call, ok := node.(*ast.CallExpr); ok {
						var fact marked
						if fn, ok := typeutil.Callee(pass.TypesInfo, call).(*types.Func); ok && pass.ImportObjectFact(fn, &fact) && fact.By[[1]string{"short"}] {
							pass.Reportf(call.Pos(), "short")
						}
					}
				}
			}
			return nil, nil
		},
	}
	g := newGate(t, files{"store/store.go": flushQuiet, "cart/cart.go": callsFlush("cart", store)},
		files{"store/store.go": "package store\n\nfunc Flush() { println() }\n"})
	g.extra = []*analysis.Analyzer{short}
	g.wantNew("cart/cart.go:5 short")
}

// Random edits to a chain of packages give the same answer warm as without a cache.
func TestCachesNeverChangeTheAnswer(t *testing.T) {
	declarations := []string{
		"func Do() { CALL }",
		"func Do() { CALL; println() }",
		"func Do() error { CALL; return Last }",
		"// Deprecated: no.\nfunc Do() { CALL }",
		"func Do() { CALL; panic(1) }",
		"func Do() { var p *int; if Last != nil { CALL } else { p = new(int) }; if p == nil { println() } }",
		"func Do() { CALL }\n\nfunc unused() {}",
	}
	random := rand.New(rand.NewPCG(2, 4))
	edit := func(tree files, i int) files {
		imports, call := "", "println()"
		if i > 0 {
			imports, call = fmt.Sprintf("import below \"example.com/shop/p%d\"\n\n", i-1), "below.Do()"
		}
		code := strings.ReplaceAll(declarations[random.IntN(len(declarations))], "CALL", call)
		tree[fmt.Sprintf("p%d/p.go", i)] = fmt.Sprintf("package p\n\n%svar Last error\n\n%s\n", imports, code)
		return tree
	}
	g := newGate(t, edit(edit(edit(edit(files{}, 0), 1), 2), 3), files{})
	answer := func(cacheDir string, all bool) []string {
		g.cacheDir, g.all = cacheDir, all
		result := g.check()
		return slices.Concat([]string{string(result.Verdict)}, inState(result, diffgate.StateNew), []string{"fixed"}, inState(result, diffgate.StateFixed))
	}
	verdicts := map[string]bool{}
	for range 12 {
		g.Write(edit(files{}, random.IntN(4)))
		warm := answer(sharedCache, false)
		if diff := cmp.Diff(answer("", true), warm); diff != "" {
			t.Fatalf("-uncached +warm:\n%s", diff)
		}
		verdicts[warm[0]] = true
	}
	if !verdicts["fail"] || verdicts["error"] {
		t.Errorf("the edits gave the verdicts %v", verdicts)
	}
}
