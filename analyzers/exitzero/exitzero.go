// Package exitzero defines an Analyzer that reports programs that print an
// error and then exit with status 0.
package exitzero

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/diffgate/diffgate/analyzers/internal/passutil"
)

// Analyzer reports an error that is printed before a successful exit.
var Analyzer = &analysis.Analyzer{
	Name: "exitzero",
	Doc: `report an error that is printed while the program exits with status 0

A CI job sees only the exit status. This check looks at "if err != nil" blocks
that print the error and then call os.Exit(0), return from main, or run on to
the end of main. Call os.Exit(1) or log.Fatal instead.

A block that does anything more with the error, such as recording it or
testing its kind, is not reported; nor is a loop that goes on to its next item,
or a last step whose error goes to a logger.`,
	Requires: []*analysis.Analyzer{inspect.Analyzer},
	Run:      run,
}

// Bad is a program that the analyzer reports.
const Bad = `package main

import (
	"fmt"
	"os"
)

func main() {
	if err := os.Remove("lock"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return
	}
}
`

// Good is the repair of [Bad].
const Good = `package main

import (
	"fmt"
	"os"
)

func main() {
	if err := os.Remove("lock"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
`

func run(pass *analysis.Pass) (any, error) {
	root := pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root()
	for c := range root.Preorder((*ast.IfStmt)(nil)) {
		check := c.Node().(*ast.IfStmt)
		err := passutil.FailedError(pass.TypesInfo, check.Cond)
		if err == nil || passutil.InTest(pass, check) {
			continue
		}
		prints, rest := splitPrints(pass.TypesInfo, check.Body.List)
		i := slices.IndexFunc(prints, func(s ast.Stmt) bool { return mentions(pass.TypesInfo, s, err) })
		if i < 0 || slices.ContainsFunc(prints, isWarning) {
			continue
		}
		function, _ := passutil.Function(c)
		switch {
		case len(rest) > 0 && isExitZero(pass.TypesInfo, rest[0]):
			pass.ReportRangef(rest[0], "the program prints an error and then exits with status 0")
		case !passutil.IsMain(pass, function.Node()) || defersExit(pass, function):
		case len(rest) > 0 && isReturn(rest[0]):
			pass.ReportRangef(rest[0], "main prints an error and then returns, so the program exits with status 0")
		case len(rest) == 0 && !usesLog(pass.TypesInfo, prints[i]) && endsMain(pass.TypesInfo, c):
			pass.ReportRangef(prints[i], "main prints an error and then ends, so the program exits with status 0")
		}
	}
	return nil, nil
}

// splitPrints parts the statements that only print from what follows them.
func splitPrints(info *types.Info, list []ast.Stmt) (prints, rest []ast.Stmt) {
	for i, s := range list {
		if !isPrint(info, s) {
			return list[:i], list[i:]
		}
	}
	return list, nil
}

func isPrint(info *types.Info, s ast.Stmt) bool {
	var expr ast.Expr
	switch s := s.(type) {
	case *ast.ExprStmt:
		expr = s.X
	case *ast.AssignStmt:
		if id, ok := s.Lhs[0].(*ast.Ident); ok && id.Name == "_" {
			expr = s.Rhs[0]
		}
	}
	call, ok := expr.(*ast.CallExpr)
	if !ok {
		return false
	}
	if id, ok := call.Fun.(*ast.Ident); ok {
		_, builtin := info.Uses[id].(*types.Builtin)
		return builtin && strings.HasPrefix(id.Name, "print")
	}
	name := passutil.Callee(info, call)
	return slices.ContainsFunc([]string{
		"fmt.Print", "fmt.Fprint", "log.Print", "(*log.Logger).Print", "log/slog.Error", "(*log/slog.Logger).Error",
		"github.com/sirupsen/logrus.Error", "k8s.io/klog/v2.Error", "flag.PrintDefaults",
	}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// usesLog reports whether s prints through a logger. Whoever does that at the
// end of main had Fatal at hand, and chose to go on.
func usesLog(info *types.Info, s ast.Stmt) bool {
	expr, ok := s.(*ast.ExprStmt)
	return ok && strings.Contains(passutil.Callee(info, expr.X), "log")
}

// isWarning reports whether a message says that the program means to go on.
func isWarning(s ast.Stmt) bool {
	for node := range ast.Preorder(s) {
		if lit, ok := node.(*ast.BasicLit); ok && lit.Kind == token.STRING {
			text := strings.ToLower(lit.Value)
			if strings.Contains(text, "warn") || strings.Contains(text, "skip") || strings.Contains(text, "ignor") {
				return true
			}
		}
	}
	return false
}

func mentions(info *types.Info, root ast.Node, object types.Object) bool {
	for node := range ast.Preorder(root) {
		if id, ok := node.(*ast.Ident); ok && info.Uses[id] == object {
			return true
		}
	}
	return false
}

func isExitZero(info *types.Info, s ast.Stmt) bool {
	expr, ok := s.(*ast.ExprStmt)
	if !ok || passutil.Callee(info, expr.X) != "os.Exit" {
		return false
	}
	status := info.Types[expr.X.(*ast.CallExpr).Args[0]].Value
	return status != nil && status.String() == "0"
}

func isReturn(s ast.Stmt) bool {
	_, ok := s.(*ast.ReturnStmt)
	return ok
}

// defersExit reports whether a deferred call may still set the exit status.
func defersExit(pass *analysis.Pass, main inspector.Cursor) bool {
	for deferred := range main.Preorder((*ast.DeferStmt)(nil)) {
		for c := range deferred.Preorder((*ast.CallExpr)(nil)) {
			name := strings.ToLower(passutil.Callee(pass.TypesInfo, c.Node()))
			if strings.Contains(name, "exit") || strings.Contains(name, "fatal") || strings.HasPrefix(name, pass.Pkg.Path()+".") {
				return true
			}
		}
	}
	return false
}

// endsMain reports whether main does no more than print after the statement at c.
func endsMain(info *types.Info, c inspector.Cursor) bool {
	for ; ; c = c.Parent() {
		switch c.Node().(type) {
		case *ast.FuncDecl:
			return true
		case *ast.ForStmt, *ast.RangeStmt:
			return false // it tries again, or does what it can for each item
		}
		kind, _ := c.ParentEdge()
		if kind != edge.BlockStmt_List && kind != edge.CaseClause_Body && kind != edge.CommClause_Body {
			continue
		}
		switch c.Node().(type) {
		case *ast.CaseClause, *ast.CommClause:
			continue
		}
		for next, ok := c.NextSibling(); ok; next, ok = next.NextSibling() {
			s := next.Node().(ast.Stmt)
			if isReturn(s) || isExitZero(info, s) {
				return true
			}
			if !isPrint(info, s) {
				return false
			}
		}
	}
}
