package usage

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
)

const built = `package p

func helper()  { deeper[int]() }
func deeper[T any]() {}

type pair struct{ left, right int }

func (p pair) String() string { return format }
func (p pair) swap()          {}

const format = ""

const (
	first = iota
	second
)

var table = map[int]int{}
`

func TestByUnbuilt(t *testing.T) {
	parse := func(fset *token.FileSet, text string) *ast.File {
		file, err := parser.ParseFile(fset, "", text, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	fset := token.NewFileSet()
	p := Package{[]*ast.File{parse(fset, built)}, &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}}
	if _, err := new(types.Config).Check("p", fset, p.Files, p.Info); err != nil {
		t.Fatal(err)
	}
	used := func(code string, together bool) string {
		var names []string
		found := p.ByUnbuilt([]*ast.File{parse(token.NewFileSet(), "package p\n"+code)}, func(int, int) bool { return together })
		for name := range p.Info.Defs {
			if found[name.Pos()] {
				names = append(names, name.Name)
			}
		}
		slices.Sort(names)
		return strings.Join(names, " ")
	}
	for code, want := range map[string]string{
		"func F() { helper() }":                            "deeper helper",
		"func F() { g() }\nfunc g() { helper() }":          "deeper helper",
		"func g() { helper(); g() }":                       "",
		"//export g\nfunc g() { helper() }":                "deeper helper",
		"func init() { table[1] = first }":                 "first second table",
		"func F(helper func()) { helper() } // table":      "",
		"func F() { x.helper(); _ = \"table\" }":           "",
		"func F() { x.swap() }":                            "String format pair swap",
		"type I interface{ swap() }":                       "String format pair swap",
		"var P = pair{left: 1}":                            "String format left pair",
		"var P = []pair{{1, 2}}":                           "String format left pair right",
		"import \"unsafe\"\nvar N = unsafe.Sizeof(pair{})": "String format left pair right",
	} {
		if got := used(code, true); got != want {
			t.Errorf("%q uses %q, want %q", code, got, want)
		}
	}
	if got := used("func F() { helper() }", false); got != "" {
		t.Errorf("a file that is never built with the others uses %q", got)
	}
}
