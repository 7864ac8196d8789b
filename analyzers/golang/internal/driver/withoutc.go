package driver

// Another system's cgo needs that system's compiler and headers. Without them,
// most of a package can still be read: what depends on C is cut out, and the
// rest is plain Go. A function that uses C only inside keeps its signature.
// Any other declaration goes altogether, and whatever names it follows.

import (
	"go/ast"
	"go/token"
	"slices"
)

// A Span is a part of a file.
type Span struct{ Pos, End token.Pos }

// cutOutC removes all that depends on the package "C", and returns where it was.
func cutOutC(files []*ast.File) (cut []Span) {
	lost, lostMethods := map[string]bool{}, map[string]bool{}
	dependsOnC := func(node ast.Node) bool {
		members := map[*ast.Ident]bool{}
		for node := range ast.Preorder(node) {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				if qualifier, ok := node.X.(*ast.Ident); ok && qualifier.Name == "C" || lostMethods[node.Sel.Name] {
					return true
				}
				members[node.Sel] = true
			case *ast.Ident:
				if lost[node.Name] && !members[node] {
					return true
				}
			}
		}
		return false
	}
	isCut := func(decl ast.Decl) bool {
		names, outside := namesOf(decl)
		if !slices.ContainsFunc(outside, dependsOnC) {
			return false
		}
		for _, name := range names {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
				// If the receiver is lost, so is any value that could call the method.
				lostMethods[name.Name] = lostMethods[name.Name] || !dependsOnC(fn.Recv)
			} else {
				lost[name.Name] = name.Name != "_"
			}
		}
		cut = append(cut, Span{decl.Pos(), decl.End()})
		return true
	}
	for before := -1; before < len(cut); {
		before = len(cut)
		for _, file := range files {
			file.Decls = slices.DeleteFunc(file.Decls, isCut)
		}
	}
	for _, file := range files {
		dropImportOfC(file)
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && dependsOnC(fn.Body) {
				cut, fn.Body = append(cut, Span{fn.Pos(), fn.End()}), nil
			}
		}
	}
	return cut
}

// namesOf returns what a declaration declares, and the parts that its users can see.
func namesOf(decl ast.Decl) (names []*ast.Ident, outside []ast.Node) {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if fn.Recv != nil {
			outside = append(outside, fn.Recv)
		}
		return []*ast.Ident{fn.Name}, append(outside, fn.Type)
	}
	for _, spec := range decl.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names, outside = append(names, spec.Name), append(outside, spec)
		case *ast.ValueSpec:
			names, outside = append(names, spec.Names...), append(outside, spec)
		}
	}
	return names, outside
}

func dropImportOfC(file *ast.File) {
	isC := func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }
	file.Imports = slices.DeleteFunc(file.Imports, isC)
	file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.IMPORT {
			return false
		}
		group.Specs = slices.DeleteFunc(group.Specs, func(spec ast.Spec) bool { return isC(spec.(*ast.ImportSpec)) })
		return len(group.Specs) == 0
	})
}
