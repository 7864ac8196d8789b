package rules

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kisielk/errcheck/errcheck"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

const errcheckDoc = `report errors that are not checked

A call returns an error, and the caller drops it. Handle the error, or assign
it to _ to show that it does not matter.

Left alone are errcheck's own exclusions (such as fmt.Print and writes to a
bytes.Buffer), fmt.Fprint and its kin, any Close, clean-up that is deferred or
passed to a test's Cleanup (such as os.Remove or Rollback), and the functions
in the setting go.unchecked.`

// cleanUpVerbs start the names of functions that only undo something. Flush,
// Sync and Commit are not among them: when those fail, data is lost.
var cleanUpVerbs = []string{
	"abort", "cancel", "chdir", "chmod", "clean", "close", "delete", "destroy", "disconnect", "dispose", "drop",
	"free", "kill", "munlock", "munmap", "quit", "release", "remove", "reset", "restore", "rollback", "setenv",
	"shutdown", "stop", "teardown", "terminate", "unlink", "unlock", "unmount", "unregister", "unset", "unsubscribe",
}

// newErrcheck returns errcheck with fewer findings and messages that name the call.
func newErrcheck(unchecked []string) *analysis.Analyzer {
	unchecked = append([]string{"fmt.Fprint*"}, unchecked...)
	return &analysis.Analyzer{
		Name:     errcheck.Analyzer.Name,
		Doc:      errcheckDoc,
		URL:      "https://github.com/kisielk/errcheck",
		Requires: []*analysis.Analyzer{inspect.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			found := map[token.Pos]bool{}
			inner := *pass
			inner.Report = func(d analysis.Diagnostic) { found[d.Pos] = true }
			if _, err := errcheck.Analyzer.Run(&inner); err != nil {
				return nil, err
			}
			// Only calls count: to receive from a channel of errors is to wait.
			for at := range pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root().Preorder((*ast.CallExpr)(nil)) {
				if call := at.Node().(*ast.CallExpr); found[call.Lparen] {
					if !mayGoUnchecked(pass.TypesInfo, at, unchecked) {
						pass.Report(uncheckedCall(pass.Fset, call))
					}
				}
			}
			return nil, nil
		},
	}
}

func uncheckedCall(fset *token.FileSet, call *ast.CallExpr) analysis.Diagnostic {
	name := types.ExprString(call.Fun)
	if _, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit); isLiteral {
		name = "the function literal"
	} else if selector, ok := call.Fun.(*ast.SelectorExpr); ok && strings.Contains(name, "(") {
		name = selector.Sel.Name
	}
	d := analysis.Diagnostic{Pos: call.Pos(), End: call.End(), Message: fmt.Sprintf("the error that %s returns is not checked", name)}
	// The line stays errcheck's, since that is where suppressions stand.
	if fset.PositionFor(d.Pos, false).Line != fset.PositionFor(call.Lparen, false).Line {
		d.Pos = call.Lparen
	}
	return d
}

func mayGoUnchecked(info *types.Info, at inspector.Cursor, unchecked []string) bool {
	callee := typeutil.Callee(info, at.Node().(*ast.CallExpr))
	if callee == nil {
		return false
	}
	if fn, ok := callee.(*types.Func); ok && slices.ContainsFunc(unchecked, func(name string) bool {
		prefix, open := strings.CutSuffix(name, "*")
		return fn.FullName() == name || open && strings.HasPrefix(fn.FullName(), prefix)
	}) {
		return true
	}
	name := strings.ToLower(callee.Name())
	return name == "close" ||
		slices.ContainsFunc(cleanUpVerbs, func(verb string) bool { return strings.HasPrefix(name, verb) }) && isDeferred(at)
}

// isDeferred reports whether a call is deferred, or lies in a function literal
// that is deferred or passed to Cleanup.
func isDeferred(at inspector.Cursor) bool {
	for outer := range at.Enclosing((*ast.FuncLit)(nil)) {
		if call, ok := outer.Parent().Node().(*ast.CallExpr); ok {
			if selector, ok := call.Fun.(*ast.SelectorExpr); ok && selector.Sel.Name == "Cleanup" {
				return true
			}
		}
	}
	for range at.Enclosing((*ast.DeferStmt)(nil)) {
		return true
	}
	return false
}
