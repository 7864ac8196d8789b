package linters

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"
)

type dogsledSettings struct{ MaxBlankIdentifiers int }

var dogsledLinter = &Linter{
	Name: "dogsled", Summary: "report assignments with many blank names",
	URL: "https://golangci-lint.run/docs/linters/configuration/#dogsled",
	build: configured(dogsledSettings{MaxBlankIdentifiers: 2}, func(s dogsledSettings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("dogsled", func(p *pass, f *File) error {
			for _, decl := range f.Syntax.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
					for _, statement := range fn.Body.List {
						if blanks := countBlanks(statement); blanks > s.MaxBlankIdentifiers {
							p.ReportRangef(statement, "declaration has %d blank identifiers", blanks)
						}
					}
				}
			}
			return nil
		}), nil
	}),
}

func countBlanks(statement ast.Stmt) (blanks int) {
	if assignment, ok := statement.(*ast.AssignStmt); ok {
		for _, left := range assignment.Lhs {
			if name, ok := left.(*ast.Ident); ok && name.Name == "_" {
				blanks++
			}
		}
	}
	return blanks
}
