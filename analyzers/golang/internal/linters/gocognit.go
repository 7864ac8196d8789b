package linters

import (
	"github.com/uudashr/gocognit"
	"golang.org/x/tools/go/analysis"
)

type gocognitSettings struct{ MinComplexity int }

var gocognitLinter = &Linter{
	Name: "gocognit", Summary: "report functions of high cognitive complexity",
	URL:      "https://github.com/uudashr/gocognit",
	Measures: true,
	build: configured(gocognitSettings{MinComplexity: 30}, func(s gocognitSettings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("gocognit", func(p *pass, f *File) error {
			for _, stat := range gocognit.ComplexityStats(f.Syntax, p.Fset, nil) {
				if stat.Complexity > s.MinComplexity {
					p.reportAt(stat.Pos, "cognitive complexity %d of func `%s` is high (> %d)", stat.Complexity, stat.FuncName, s.MinComplexity)
				}
			}
			return nil
		}), nil
	}),
}
