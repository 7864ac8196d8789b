// Package usage finds what a package's unbuilt files, such as those of other
// systems, use of its built ones.
//
// Type-checking them would take that system's standard library, which costs
// seconds, and often its C compiler. So an unbuilt file goes by names: a free
// identifier means the package's declaration of that name, and a selector any
// field or method of that name. From there on the built files' types lead to
// all that those declarations use in turn. A doubt counts as a use.
package usage

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A Package is the built files of a package.
type Package struct {
	Files []*ast.File
	Info  *types.Info
}

// A declaration is one name of the built files.
type declaration struct {
	object types.Object
	file   int
	node   ast.Node // what is used along with the name
}

type finder struct {
	Package
	byPos            map[token.Pos]*declaration // a position also stands for instances of generic code
	globals, members map[string][]*declaration
	mentioned        map[string]bool // anywhere, in files of both kinds
}

// ByUnbuilt returns the positions of the declared names that the unbuilt files
// use, which must be parsed with their objects resolved. Together says whether
// some configuration has both a built and an unbuilt file, given their indexes.
func (p Package) ByUnbuilt(unbuilt []*ast.File, together func(built, unbuilt int) bool) map[token.Pos]bool {
	f := p.newFinder(unbuilt)
	used := map[token.Pos]bool{}
	for i, file := range unbuilt {
		w := &walk{finder: f, seen: map[*declaration]bool{}, fits: map[int]bool{}}
		w.together = func(built int) bool { return together(built, i) }
		w.unbuiltFile(file)
		for d := range w.seen {
			used[d.object.Pos()] = true
		}
	}
	return used
}

func (p Package) newFinder(unbuilt []*ast.File) *finder {
	f := &finder{
		Package: p, byPos: map[token.Pos]*declaration{}, mentioned: map[string]bool{},
		globals: map[string][]*declaration{}, members: map[string][]*declaration{},
	}
	for i, file := range p.Files {
		for _, decl := range file.Decls {
			f.declare(i, decl)
		}
	}
	for name := range p.Info.Uses {
		f.mentioned[name.Name] = true
	}
	for _, file := range unbuilt {
		for _, decl := range file.Decls {
			fn, _ := decl.(*ast.FuncDecl)
			for node := range ast.Preorder(decl) {
				if name, ok := node.(*ast.Ident); ok && (fn == nil || name.Name != fn.Name.Name) {
					f.mentioned[name.Name] = true
				}
			}
		}
	}
	return f
}

func (f *finder) declare(file int, decl ast.Decl) {
	add := func(table map[string][]*declaration, node ast.Node, names ...*ast.Ident) {
		for _, name := range names {
			if object := f.Info.Defs[name]; object != nil {
				d := &declaration{object, file, node}
				f.byPos[name.Pos()], table[name.Name] = d, append(table[name.Name], d)
			}
		}
	}
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if fn.Recv != nil {
			add(f.members, fn, fn.Name)
		} else {
			add(f.globals, fn, fn.Name)
		}
		return
	}
	group, _ := decl.(*ast.GenDecl)
	for node := range ast.Preorder(decl) {
		switch node := node.(type) {
		case *ast.Field:
			add(f.members, node, node.Names...)
		case *ast.TypeSpec:
			if slices.Contains(group.Specs, ast.Spec(node)) {
				add(f.globals, node, node.Name)
			}
		case *ast.ValueSpec:
			if group.Tok == token.CONST { // one constant of a group keeps all
				add(f.globals, group, node.Names...)
			} else if slices.Contains(group.Specs, ast.Spec(node)) {
				add(f.globals, node, node.Names...)
			}
		}
	}
}

// A walk follows the uses of one unbuilt file.
type walk struct {
	*finder
	together func(built int) bool
	fits     map[int]bool // its answers
	seen     map[*declaration]bool
}

func (w *walk) unbuiltFile(file *ast.File) {
	// A struct that goes to the kernel through unsafe needs its whole layout.
	isUnsafe := slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"unsafe"` })
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return !w.isDead(node)
		case *ast.SelectorExpr:
			w.use(w.members[node.Sel.Name]...)
			ast.Inspect(node.X, visit)
			return false
		case *ast.InterfaceType:
			w.useMethodsNamed(node)
		case *ast.CompositeLit:
			w.literal(node, node.Type)
		case *ast.Ident:
			if node.Obj == nil {
				w.use(w.globals[node.Name]...)
			}
			if node.Obj == nil && isUnsafe {
				w.useFieldsOf(node.Name)
			}
		}
		return true
	}
	for _, decl := range file.Decls {
		ast.Inspect(decl, visit)
	}
}

// isDead reports whether nothing can call a function of an unbuilt file.
func (w *walk) isDead(fn *ast.FuncDecl) bool {
	name := fn.Name.Name
	hasDirective := fn.Doc != nil && slices.ContainsFunc(fn.Doc.List, func(c *ast.Comment) bool {
		return strings.HasPrefix(c.Text, "//go:") || strings.HasPrefix(c.Text, "//export ")
	})
	return fn.Recv == nil && !fn.Name.IsExported() && !w.mentioned[name] && !hasDirective && name != "main" && name != "init" && name != "_"
}

// literal uses the fields that a literal sets. Its type is given, since an
// element of a slice or map need not spell it.
func (w *walk) literal(literal *ast.CompositeLit, typ ast.Expr) {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if key, ok := pair.Key.(*ast.Ident); ok {
				w.use(w.members[key.Name]...)
			}
			element = pair.Value
		} else if name, ok := typ.(*ast.Ident); ok {
			w.useFieldsOf(name.Name)
		}
		if inner, ok := element.(*ast.CompositeLit); ok && inner.Type == nil {
			switch typ := typ.(type) {
			case *ast.ArrayType:
				w.literal(inner, typ.Elt)
			case *ast.MapType:
				w.literal(inner, typ.Value)
			}
		}
	}
}

func (w *walk) useFieldsOf(typeName string) {
	for _, d := range w.globals[typeName] {
		if layout, ok := d.object.Type().Underlying().(*types.Struct); ok {
			for field := range layout.Fields() {
				w.use(w.byPos[field.Pos()])
			}
		}
	}
}

// useMethodsNamed uses whatever may implement an interface.
func (w *walk) useMethodsNamed(contract *ast.InterfaceType) {
	for _, method := range contract.Methods.List {
		for _, name := range method.Names {
			w.use(w.members[name.Name]...)
		}
	}
}

func (w *walk) use(declarations ...*declaration) {
	for _, d := range declarations {
		if d == nil || w.seen[d] {
			continue
		}
		if _, ok := w.fits[d.file]; !ok {
			w.fits[d.file] = w.together(d.file)
		}
		if w.fits[d.file] {
			w.seen[d] = true
			w.follow(d)
		}
	}
}

// follow uses all that a used declaration of the built files does.
func (w *walk) follow(d *declaration) {
	if named, ok := d.object.Type().(*types.Named); ok && named.Obj() == d.object {
		for method := range named.Methods() {
			if method.Exported() {
				w.use(w.byPos[method.Pos()])
			}
		}
	}
	for node := range ast.Preorder(d.node) {
		switch node := node.(type) {
		case *ast.InterfaceType:
			w.useMethodsNamed(node)
		case *ast.Ident:
			if object := w.Info.Uses[node]; object != nil {
				w.use(w.byPos[object.Pos()])
			} else if constant, ok := w.Info.Defs[node].(*types.Const); ok {
				w.use(w.byPos[constant.Pos()])
			}
		}
	}
}
