package linters

import (
	"github.com/fzipp/gocyclo"
	"golang.org/x/tools/go/analysis"
)

type gocycloSettings struct{ MinComplexity int }

var gocycloLinter = &Linter{
	Name: "gocyclo", Summary: "report functions of high cyclomatic complexity",
	URL:      "https://github.com/fzipp/gocyclo",
	Measures: true,
	build: configured(gocycloSettings{MinComplexity: 30}, func(s gocycloSettings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("gocyclo", func(p *pass, f *File) error {
			for _, stat := range gocyclo.AnalyzeASTFile(f.Syntax, p.Fset, nil) {
				if stat.Complexity > s.MinComplexity {
					p.reportAt(stat.Pos, "cyclomatic complexity %d of func `%s` is high (> %d)", stat.Complexity, stat.FuncName, s.MinComplexity)
				}
			}
			return nil
		}), nil
	}),
}
