package driver

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/cfg"
)

// findStoppers marks the functions that may never return.
func (t *trimmer) findStoppers(all []*function) {
	t.stoppers["panic"] = true
	callers := map[string][]*function{}
	var queue []*function
	for _, f := range all {
		// ctrlflow knows some functions by name, all of them with names like these.
		name := strings.ToLower(f.Name.Name)
		if strings.Contains(name, "exit") || strings.HasPrefix(name, "fatal") || strings.HasPrefix(name, "panic") {
			t.stoppers[f.Name.Name] = true
		}
	}
	for _, f := range all {
		if f.Body == nil {
			continue
		}
		suspect := false
		ast.Inspect(f.Body, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.ExprStmt:
				if call, ok := node.X.(*ast.CallExpr); ok {
					name := calleeName(call.Fun)
					callers[name], suspect = append(callers[name], f), suspect || t.stoppers[name]
				}
			case *ast.ForStmt:
				suspect = suspect || node.Cond == nil
			case *ast.BranchStmt:
				suspect = suspect || node.Tok == token.GOTO
			case *ast.SelectStmt:
				suspect = true
			}
			_, isExpr := node.(ast.Expr)
			return !isExpr
		})
		if suspect {
			queue = append(queue, f)
		}
	}
	mayReturn := func(call *ast.CallExpr) bool { return !t.stoppers[calleeName(call.Fun)] }
	for ; len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; f.possible&neverReturns == 0 && cfg.New(f.Body, mayReturn).NoReturn() {
			f.possible |= neverReturns
			if !t.stoppers[f.Name.Name] {
				t.stoppers[f.Name.Name] = true
				queue = append(queue, slices.Compact(callers[f.Name.Name])...)
			}
		}
	}
}

func calleeName(fun ast.Expr) string {
	switch fun := ast.Unparen(fun).(type) {
	case *ast.Ident:
		return fun.Name
	case *ast.SelectorExpr:
		return fun.Sel.Name
	case *ast.IndexExpr:
		return calleeName(fun.X)
	case *ast.IndexListExpr:
		return calleeName(fun.X)
	}
	return ""
}
