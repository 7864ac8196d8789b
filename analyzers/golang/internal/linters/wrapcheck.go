package linters

import (
	"github.com/tomarrell/wrapcheck/v2/wrapcheck"
	"golang.org/x/tools/go/analysis"
)

var wrapcheckLinter = &Linter{
	Name: "wrapcheck", Summary: "report errors of other packages that are returned unwrapped",
	URL: "https://github.com/tomarrell/wrapcheck",
	build: configured(wrapcheck.NewDefaultConfig(), func(s wrapcheck.WrapcheckConfig, _ *Env) (*analysis.Analyzer, error) {
		return wrapcheck.NewAnalyzer(s), nil
	}),
}
