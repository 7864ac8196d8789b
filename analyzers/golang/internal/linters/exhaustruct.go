package linters

import (
	"dev.gaijin.team/go/exhaustruct/v4/analyzer"
	"golang.org/x/tools/go/analysis"
)

type exhaustructSettings struct {
	Include, Exclude, AllowEmptyRx                        []string
	AllowEmpty, AllowEmptyReturns, AllowEmptyDeclarations bool
}

var exhaustructLinter = &Linter{
	Name: "exhaustruct", Summary: "report struct literals that leave fields out",
	URL:     "https://pkg.go.dev/dev.gaijin.team/go/exhaustruct/v4/analyzer",
	subject: `^(\S+) is missing`,
	build: configured(exhaustructSettings{}, func(s exhaustructSettings, _ *Env) (*analysis.Analyzer, error) {
		config := analyzer.Config{
			IncludeRx: s.Include, ExcludeRx: s.Exclude, AllowEmptyRx: s.AllowEmptyRx,
			AllowEmpty: s.AllowEmpty, AllowEmptyReturns: s.AllowEmptyReturns, AllowEmptyDeclarations: s.AllowEmptyDeclarations,
		}
		return afresh(func() (*analysis.Analyzer, error) { return analyzer.NewAnalyzer(config) })
	}),
}
