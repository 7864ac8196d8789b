package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inline"
	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
)

// newInline keeps the pass from crashing in tests. To spare a function's own
// tests it asks there in which file the function is declared, and an imported one
// has no position. So it is shown the tests under other names, and what they use
// of the package under test is spared here.
func newInline() *analysis.Analyzer {
	const disguise = ".shown.go"
	return linters.Around(inline.Analyzer, func(pass *analysis.Pass) (any, error) {
		fset, report, readFile := pass.Fset, pass.Report, pass.ReadFile
		isTest := func(file *ast.File) bool { return strings.HasSuffix(fset.File(file.Package).Name(), "_test.go") }
		if !slices.ContainsFunc(pass.Files, isTest) {
			return inline.Analyzer.Run(pass)
		}
		pass.Fset = token.NewFileSet()
		for file := range fset.Iterate {
			name := file.Name()
			if strings.HasSuffix(name, "_test.go") {
				name += disguise
			}
			pass.Fset.AddFile(name, file.Base(), file.Size()).SetLines(file.Lines())
		}
		pass.ReadFile = func(name string) ([]byte, error) { return readFile(strings.TrimSuffix(name, disguise)) }
		pass.Report = func(d analysis.Diagnostic) {
			i := slices.IndexFunc(pass.Files, func(file *ast.File) bool { return file.FileStart <= d.Pos && d.Pos <= file.FileEnd })
			if i < 0 || !isTest(pass.Files[i]) || !isAboutOwnPackage(pass, pass.Files[i], &d) {
				report(d)
			}
		}
		return inline.Analyzer.Run(pass)
	})
}

func isAboutOwnPackage(pass *analysis.Pass, file *ast.File, d *analysis.Diagnostic) bool {
	var target types.Object
	enclosing, _ := astutil.PathEnclosingInterval(file, d.Pos, d.End)
	switch node := enclosing[0].(type) {
	case *ast.CallExpr:
		target = typeutil.Callee(pass.TypesInfo, node)
	case *ast.SelectorExpr:
		target = pass.TypesInfo.Uses[node.Sel]
	case *ast.Ident:
		target = pass.TypesInfo.Uses[node]
	}
	return target != nil && target.Pkg() != nil && target.Pkg().Path() == strings.TrimSuffix(pass.Pkg.Path(), "_test")
}
