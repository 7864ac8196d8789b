package linters

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"
)

var gochecknoinitsLinter = &Linter{
	Name: "gochecknoinits", Summary: "report init functions",
	URL: "https://golangci-lint.run/docs/linters/configuration/#gochecknoinits",
	build: fixed(func() *analysis.Analyzer {
		return eachFile("gochecknoinits", func(p *pass, f *File) error {
			for _, decl := range f.Syntax.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "init" {
					p.Reportf(fn.Pos(), "don't use `init` function")
				}
			}
			return nil
		})
	}),
}
