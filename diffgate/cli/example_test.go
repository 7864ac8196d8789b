package cli_test

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/diffgate/cli"
)

var noGoto = &analysis.Analyzer{
	Name: "nogoto",
	Doc:  "report goto statements",
	Run: func(pass *analysis.Pass) (any, error) {
		for _, file := range pass.Files {
			for node := range ast.Preorder(file) {
				if branch, ok := node.(*ast.BranchStmt); ok && branch.Tok == token.GOTO {
					pass.ReportRangef(branch, "use a loop or a function in place of goto")
				}
			}
		}
		return nil, nil
	},
}

// This is all of the main function of a team's own diffgate, in which a
// go/analysis pass is one more rule of the analyzer "go".
func ExampleCommand_pass() {
	cli.Command{Passes: []*analysis.Analyzer{noGoto}}.Main()
}
