package driver

import (
	"go/ast"
	"go/types"
	"slices"
)

// Most of a dependency's cost lies in the bodies of its functions, and many
// have no bearing on a fact that an importer can see. They are dropped before
// the type checker runs. Starting from the exported functions, a body stays if
// it could yield a wanted fact, and then wants facts of what it mentions.
//
// There are no types yet, so functions go by their bare names, and any doubt
// keeps a body. A test holds the summaries equal to those of whole packages.

// A factKinds is a set of the kinds of fact that the built-in passes produce.
type factKinds uint8

const (
	neverReturns factKinds = 1 << iota // ctrlflow: each path ends in a call that never returns
	wrapsPrintf                        // printf: the last parameter is ...any
	returnsNil                         // SA4023: a result is a pointer or the like
	isPure                             // SA4017: there are results, and only plain parameters
	needsPairs                         // SA5012: a parameter is a slice

	anyFact = neverReturns | wrapsPrintf | returnsNil | isPure | needsPairs
)

type function struct {
	*ast.FuncDecl
	possible, wanted factKinds
}

type trimmer struct {
	functions map[string][]*function // by name, methods too
	types     map[string]ast.Expr
	stoppers  map[string]bool // names of functions that may never return
}

// trim drops what cannot matter to facts. It is given the names of the
// imported functions that never return.
func trim(path string, files []*ast.File, stoppers map[string]bool) {
	t := &trimmer{functions: map[string][]*function{}, types: map[string]ast.Expr{}, stoppers: stoppers}
	var all []*function
	var tables []*ast.CompositeLit
	for _, file := range files {
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				all = append(all, &function{FuncDecl: decl})
				t.functions[decl.Name.Name] = append(t.functions[decl.Name.Name], all[len(all)-1])
			case *ast.GenDecl:
				tables = append(tables, t.declare(decl)...)
			}
		}
	}
	for _, f := range all {
		if f.Body != nil && isHuge(f.Body) {
			f.Body = nil
		}
	}
	if slices.ContainsFunc(files, spreadsPrintf) {
		return
	}
	for _, f := range all {
		f.possible = t.possibleFacts(f.FuncDecl)
		if f.Body != nil && (path == "strings" || path == "time") { // staticcheck calls some of these pure by name
			f.possible |= isPure
		}
	}
	t.findStoppers(all)
	for _, f := range all {
		if f.Name.IsExported() {
			t.want(f, anyFact)
		}
	}
	for _, f := range all {
		if f.wanted == 0 {
			f.Body = nil
		}
	}
	for _, table := range tables {
		table.Elts = nil
	}
}

// maxBranches is the size beyond which a dependency's function yields no facts.
// Only generated state machines reach it. The memory of staticcheck's nilness
// grows with the square of their size, to a gigabyte for a single one.
const maxBranches = 2000

func isHuge(body *ast.BlockStmt) bool {
	if body.End()-body.Pos() < 5*maxBranches { // too short to hold so many
		return false
	}
	branches := 0
	for node := range ast.Preorder(body) {
		switch node.(type) {
		case *ast.IfStmt, *ast.CaseClause, *ast.LabeledStmt:
			branches++
		}
	}
	return branches > maxBranches
}

// declare notes types, and returns the literals of variables whose elements do not decide their type.
func (t *trimmer) declare(decl *ast.GenDecl) (tables []*ast.CompositeLit) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			t.types[spec.Name.Name] = spec.Type
		case *ast.ValueSpec:
			for _, value := range spec.Values {
				if address, ok := value.(*ast.UnaryExpr); ok {
					value = address.X
				}
				if table, ok := value.(*ast.CompositeLit); ok && !countsElements(table.Type) {
					tables = append(tables, table)
				}
			}
		}
	}
	return tables
}

func countsElements(typ ast.Expr) bool {
	array, ok := typ.(*ast.ArrayType)
	if ok {
		_, ok = array.Len.(*ast.Ellipsis)
	}
	return ok
}

// spreadsPrintf reports whether a variable or an interface's method could be
// like printf, which an assignment in any function may decide.
func spreadsPrintf(file *ast.File) (found bool) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			found = found || takesOperands(node.Type)
		case *ast.InterfaceType:
			found = found || slices.ContainsFunc(node.Methods.List, func(method *ast.Field) bool {
				signature, ok := method.Type.(*ast.FuncType)
				return ok && takesOperands(signature)
			})
		}
		return !found
	})
	return found
}

// takesOperands reports whether the last parameter may be ...any.
func takesOperands(signature *ast.FuncType) bool {
	params := signature.Params.List
	if len(params) == 0 {
		return false
	}
	dots, ok := params[len(params)-1].Type.(*ast.Ellipsis)
	if !ok {
		return false
	}
	switch element := dots.Elt.(type) {
	case *ast.Ident:
		return element.Name == "any"
	case *ast.InterfaceType:
		return true
	}
	return false
}

func (t *trimmer) possibleFacts(decl *ast.FuncDecl) (kinds factKinds) {
	if decl.Body == nil {
		return 0
	}
	if params := decl.Type.Params.List; len(params) > 0 {
		if _, ok := params[len(params)-1].Type.(*ast.Ellipsis); ok {
			kinds |= wrapsPrintf
		}
	}
	if t.anyField(decl.Type.Params, func(s shape) bool { return s == slice || s == unknown }) {
		kinds |= needsPairs
	}
	if t.anyField(decl.Type.Results, func(s shape) bool { return s != plain && s != holder }) {
		kinds |= returnsNil
	}
	impure := func(s shape) bool { return s != plain && s != unknown }
	if decl.Type.Results.NumFields() > 0 && !t.anyField(decl.Recv, impure) && !t.anyField(decl.Type.Params, impure) {
		kinds |= isPure
	}
	return kinds
}

// A shape is what syntax tells of a type.
type shape int

const (
	unknown shape = iota
	plain         // a basic type, or a struct that may hold only such
	holder        // any other struct or array
	slice
	reference // any other type that has nil
)

func (t *trimmer) anyField(fields *ast.FieldList, test func(shape) bool) bool {
	return fields != nil && slices.ContainsFunc(fields.List, func(field *ast.Field) bool { return test(t.shapeOf(field.Type, 0)) })
}

func (t *trimmer) shapeOf(typ ast.Expr, depth int) shape {
	switch typ := typ.(type) {
	case *ast.Ident:
		if declared := t.types[typ.Name]; declared != nil && depth < 8 {
			return t.shapeOf(declared, depth+1)
		}
		if object := types.Universe.Lookup(typ.Name); object != nil && t.types[typ.Name] == nil {
			if types.IsInterface(object.Type()) {
				return reference
			}
			return plain
		}
	case *ast.StructType:
		for _, field := range typ.Fields.List {
			if s := t.shapeOf(field.Type, depth+1); s != plain && s != unknown {
				return holder
			}
		}
		return plain
	case *ast.ArrayType:
		if typ.Len != nil {
			return holder
		}
		return slice
	case *ast.Ellipsis:
		return slice
	case *ast.StarExpr, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.InterfaceType:
		return reference
	}
	return unknown
}

// want keeps a function's body if it may yield one of the kinds of fact.
func (t *trimmer) want(f *function, kinds factKinds) {
	if kinds &= f.possible &^ f.wanted; kinds == 0 {
		return
	}
	f.wanted |= kinds
	// A fact comes from facts of its own kind, and from where control can flow.
	ast.Inspect(f.Body, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			for _, mentioned := range t.functions[name.Name] {
				t.want(mentioned, kinds|neverReturns)
			}
		}
		return true
	})
}
