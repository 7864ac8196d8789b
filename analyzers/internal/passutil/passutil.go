// Package passutil holds what our go/analysis passes share.
package passutil

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// Callee returns the full name of the function that an expression calls, such
// as "os.Exit" or "(*os.File).Close". It is empty for anything else.
func Callee(info *types.Info, expr ast.Node) string {
	if call, ok := expr.(*ast.CallExpr); ok {
		if function, ok := typeutil.Callee(info, call).(*types.Func); ok {
			return function.FullName()
		}
	}
	return ""
}

// InTest reports whether a node lies in a test file.
func InTest(pass *analysis.Pass, node ast.Node) bool {
	return strings.HasSuffix(pass.Fset.File(node.Pos()).Name(), "_test.go")
}

// IsMain reports whether a node declares a program's main function.
func IsMain(pass *analysis.Pass, node ast.Node) bool {
	decl, ok := node.(*ast.FuncDecl)
	return ok && decl.Recv == nil && decl.Name.Name == "main" && pass.Pkg.Name() == "main"
}

// IsError reports whether t is the type error.
func IsError(t types.Type) bool {
	return t != nil && types.Identical(t, types.Universe.Lookup("error").Type())
}

// FailedError returns the variable of a condition "err != nil", or nil.
func FailedError(info *types.Info, cond ast.Expr) types.Object {
	comparison, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	if !ok || comparison.Op != token.NEQ || !info.Types[comparison.Y].IsNil() {
		return nil
	}
	if id, ok := comparison.X.(*ast.Ident); ok && IsError(info.TypeOf(id)) {
		return info.Uses[id]
	}
	return nil
}

// Function returns the innermost function declaration or literal around c.
func Function(c inspector.Cursor) (inspector.Cursor, bool) {
	for function := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return function, true
	}
	return c, false
}

// A Local is a variable of a function that holds the result of a call.
type Local struct {
	Var      types.Object
	Function inspector.Cursor
}

// AssignedTo returns the local variable that gets a call's first result.
func AssignedTo(info *types.Info, call inspector.Cursor) (Local, bool) {
	var target ast.Expr
	switch kind, i := call.ParentEdge(); kind {
	case edge.AssignStmt_Rhs:
		target = call.Parent().Node().(*ast.AssignStmt).Lhs[i]
	case edge.ValueSpec_Values:
		target = call.Parent().Node().(*ast.ValueSpec).Names[i]
	}
	id, _ := target.(*ast.Ident)
	function, ok := Function(call)
	if id == nil || !ok {
		return Local{}, false
	}
	v, body := info.ObjectOf(id), Body(function)
	return Local{v, function}, v != nil && body.Pos() <= v.Pos() && v.Pos() < body.End()
}

// Body returns the body of a function declaration or literal.
func Body(function inspector.Cursor) *ast.BlockStmt {
	if decl, ok := function.Node().(*ast.FuncDecl); ok {
		return decl.Body
	}
	return function.Node().(*ast.FuncLit).Body
}

// Uses lists the places where the variable is read.
func (l Local) Uses(info *types.Info) (uses []inspector.Cursor) {
	for c := range l.Function.Preorder((*ast.Ident)(nil)) {
		if kind, _ := c.ParentEdge(); info.Uses[c.Node().(*ast.Ident)] == l.Var && kind != edge.AssignStmt_Lhs {
			uses = append(uses, c)
		}
	}
	return uses
}

// Selected returns the name of the field or method that is selected from the
// expression at c, or "".
func Selected(c inspector.Cursor) string {
	if kind, _ := c.ParentEdge(); kind == edge.SelectorExpr_X {
		return c.Parent().Node().(*ast.SelectorExpr).Sel.Name
	}
	return ""
}
