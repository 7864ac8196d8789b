package linters

import (
	"slices"

	spancheck "github.com/jjti/go-spancheck"
	"golang.org/x/tools/go/analysis"
)

type spancheckSettings struct{ Checks, IgnoreCheckSignatures, ExtraStartSpanSignatures []string }

var spancheckLinter = &Linter{
	Name: "spancheck", Summary: "report tracing spans that are not ended or record no error",
	URL: "https://github.com/jjti/go-spancheck",
	build: configured(spancheckSettings{Checks: []string{"end"}}, func(s spancheckSettings, _ *Env) (*analysis.Analyzer, error) {
		config := spancheck.NewDefaultConfig()
		config.EnabledChecks, config.IgnoreChecksSignaturesSlice = s.Checks, s.IgnoreCheckSignatures
		config.StartSpanMatchersSlice = slices.Concat(config.StartSpanMatchersSlice, s.ExtraStartSpanSignatures)
		return spancheck.NewAnalyzerWithConfig(config), nil
	}),
}
