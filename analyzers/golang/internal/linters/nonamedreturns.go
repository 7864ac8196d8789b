package linters

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

// The upstream module is under the GPL, so this is written from its manual.

type nonamedreturnsSettings struct{ ReportErrorInDefer bool }

var nonamedreturnsLinter = &Linter{
	Name: "nonamedreturns", Summary: "report named results",
	URL:     "https://golangci-lint.run/docs/linters/configuration/#nonamedreturns",
	subject: `"(\w+)"`,
	build: configured(nonamedreturnsSettings{}, func(s nonamedreturnsSettings, _ *Env) (*analysis.Analyzer, error) {
		return newPass("nonamedreturns", func(p *pass) error {
			for node := range p.ResultOf[inspect.Analyzer].(*inspector.Inspector).PreorderSeq((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
				switch fn := node.(type) {
				case *ast.FuncDecl:
					s.check(p, fn.Type, fn.Body)
				case *ast.FuncLit:
					s.check(p, fn.Type, fn.Body)
				}
			}
			return nil
		}, inspect.Analyzer), nil
	}),
}

func (s *nonamedreturnsSettings) check(p *pass, fn *ast.FuncType, body *ast.BlockStmt) {
	if body == nil || fn.Results == nil {
		return
	}
	for _, field := range fn.Results.List {
		for _, name := range field.Names {
			result := p.TypesInfo.Defs[name]
			if name.Name == "_" || !s.ReportErrorInDefer && result.Type() == types.Universe.Lookup("error").Type() && isSetWhenDeferred(p, body, result) {
				continue
			}
			p.Reportf(fn.Pos(), "named return %q with type %q found", name.Name, types.ExprString(field.Type))
		}
	}
}

func isSetWhenDeferred(p *pass, body *ast.BlockStmt, result types.Object) (found bool) {
	isResult := func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		return ok && p.TypesInfo.Uses[name] == result
	}
	isDefer := func(node ast.Node) bool {
		_, ok := node.(*ast.DeferStmt)
		return ok
	}
	ast.PreorderStack(body, nil, func(node ast.Node, stack []ast.Node) bool {
		if assignment, ok := node.(*ast.AssignStmt); ok && slices.ContainsFunc(assignment.Lhs, isResult) && slices.ContainsFunc(stack, isDefer) {
			found = true
		}
		return !found
	})
	return found
}
