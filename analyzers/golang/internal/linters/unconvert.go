package linters

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/golangci/unconvert"
	"golang.org/x/tools/go/analysis"
)

type unconvertSettings struct{ FastMath, Safe bool }

var unconvertOptions Global

var unconvertLinter = &Linter{
	Name: "unconvert", Summary: "report conversions to the type that a value already has", URL: "https://github.com/mdempsky/unconvert",
	Unanimous: true, // types differ between systems
	build: configured(unconvertSettings{}, func(s unconvertSettings, _ *Env) (*analysis.Analyzer, error) {
		return unconvertOptions.Guard(newPass("unconvert", runUnconvert), fmt.Sprint(s), func() error {
			unconvert.SetFastMath(s.FastMath)
			unconvert.SetSafe(s.Safe)
			return nil
		}), nil
	}),
}

func runUnconvert(p *pass) error {
	for _, at := range unconvert.Run(p.Pass) {
		if f := p.file(at.Filename); f != nil {
			paren := f.At(at.Line, at.Column)
			p.Report(analysis.Diagnostic{Pos: paren, Message: "unnecessary conversion", SuggestedFixes: conversionRemoval(f, paren)})
		}
	}
	return nil
}

func conversionRemoval(f *File, paren token.Pos) (fixes []analysis.SuggestedFix) {
	ast.Inspect(f.Syntax, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && call.Lparen == paren {
			operand := string(f.Text[f.Offset(call.Args[0].Pos()):f.Offset(call.Args[0].End())])
			switch call.Args[0].(type) {
			case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr: // what stands around it may bind more tightly
				operand = "(" + operand + ")"
			}
			fixes = replacement("Remove the conversion", call.Pos(), call.End(), operand)
		}
		return node != nil && node.Pos() <= paren && paren < node.End()
	})
	return fixes
}
