package passutil

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"testing"

	"golang.org/x/tools/go/ast/inspector"
)

const source = `package p

type file struct{ name string }

var global *file

func open() (*file, error) { return nil, nil }

func f() string {
	global, _ = open()
	local, err := open()
	if err != nil || local != nil {
		local = nil
	}
	return local.name
}
`

func load(t *testing.T) (*types.Info, inspector.Cursor) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	if _, err := new(types.Config).Check("p", fset, []*ast.File{file}, info); err != nil {
		t.Fatal(err)
	}
	return info, inspector.New([]*ast.File{file}).Root()
}

func TestOnlyALocalIsFollowedToItsReads(t *testing.T) {
	info, root := load(t)
	calls := slices.Collect(root.Preorder((*ast.CallExpr)(nil)))
	if _, ok := AssignedTo(info, calls[0]); ok {
		t.Error("a global counts as a local")
	}
	local, ok := AssignedTo(info, calls[1])
	if !ok {
		t.Fatal("the local is not found")
	}
	var selected []string
	for _, use := range local.Uses(info) {
		selected = append(selected, Selected(use))
	}
	if want := []string{"", "name"}; !slices.Equal(selected, want) {
		t.Errorf("its reads select %q, want %q", selected, want)
	}
}

func TestFailedError(t *testing.T) {
	info, root := load(t)
	var names []string
	for c := range root.Preorder((*ast.BinaryExpr)(nil)) {
		if v := FailedError(info, c.Node().(ast.Expr)); v != nil {
			names = append(names, v.Name())
		}
	}
	if !slices.Equal(names, []string{"err"}) {
		t.Errorf("the failed errors are %q", names)
	}
}
