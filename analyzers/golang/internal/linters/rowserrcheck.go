package linters

import (
	"slices"

	"github.com/golangci/rowserrcheck/passes/rowserr"
	"golang.org/x/tools/go/analysis"
)

type rowserrcheckSettings struct{ Packages []string }

var rowserrcheckLinter = &Linter{
	Name: "rowserrcheck", Summary: "report rows whose Err is not checked",
	URL: "https://github.com/golangci/rowserrcheck",
	build: configured(rowserrcheckSettings{}, func(s rowserrcheckSettings, _ *Env) (*analysis.Analyzer, error) {
		return afresh(func() (*analysis.Analyzer, error) { return rowserr.NewAnalyzer(slices.Clone(s.Packages)...), nil })
	}),
}
