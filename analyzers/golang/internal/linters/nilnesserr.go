package linters

import (
	"github.com/alingse/nilnesserr"
	"golang.org/x/tools/go/analysis"
)

var nilnesserrLinter = &Linter{
	Name: "nilnesserr", Summary: "report that an error known to be nil is returned in place of the one that failed",
	URL: "https://github.com/alingse/nilnesserr",
	build: configured(struct{}{}, func(struct{}, *Env) (*analysis.Analyzer, error) {
		return nilnesserr.NewAnalyzer(nilnesserr.LinterSetting{})
	}),
}
