package linters

import (
	"github.com/nakabonne/nestif"
	"golang.org/x/tools/go/analysis"
)

type nestifSettings struct{ MinComplexity int }

var nestifLinter = &Linter{
	Name: "nestif", Summary: "report deeply nested if statements",
	URL:      "https://github.com/nakabonne/nestif",
	Measures: true,
	build: configured(nestifSettings{MinComplexity: 5}, func(s nestifSettings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("nestif", func(p *pass, f *File) error {
			checker := nestif.Checker{MinComplexity: s.MinComplexity}
			for _, issue := range checker.Check(f.Syntax, p.Fset) {
				p.reportAt(issue.Pos, "%s", issue.Message)
			}
			return nil
		}), nil
	}),
}
