package linters

import (
	"github.com/ultraware/funlen"
	"golang.org/x/tools/go/analysis"
)

type funlenSettings struct {
	Lines, Statements int
	IgnoreComments    bool
}

var funlenLinter = &Linter{
	Name: "funlen", Summary: "report long functions",
	URL:      "https://github.com/ultraware/funlen",
	Measures: true,
	build: configured(funlenSettings{IgnoreComments: true}, func(s funlenSettings, _ *Env) (*analysis.Analyzer, error) {
		return funlen.NewAnalyzer(s.Lines, s.Statements, s.IgnoreComments), nil
	}),
}
