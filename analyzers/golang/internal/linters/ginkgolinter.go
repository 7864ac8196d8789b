package linters

import (
	"github.com/nunnatsa/ginkgolinter"
	"github.com/nunnatsa/ginkgolinter/config"
	"golang.org/x/tools/go/analysis"
)

type ginkgolinterSettings struct {
	SuppressLenAssertion, SuppressNilAssertion, SuppressErrAssertion                    bool
	SuppressCompareAssertion, SuppressAsyncAssertion, SuppressTypeCompareAssertion      bool
	ForbidFocusContainer, ForbidSpecPollution, AllowHavelenZero, ValidateAsyncIntervals bool
	ForceExpectTo, ForceSucceed, ForceAssertionDescription, ForceTonot                  bool
}

var ginkgolinterLinter = &Linter{
	Name: "ginkgolinter", Summary: "check uses of Ginkgo and Gomega",
	URL: "https://github.com/nunnatsa/ginkgolinter",
	build: configured(ginkgolinterSettings{}, func(s ginkgolinterSettings, _ *Env) (*analysis.Analyzer, error) {
		return ginkgolinter.NewAnalyzerWithConfig(&config.Config{
			SuppressLen: s.SuppressLenAssertion, SuppressNil: s.SuppressNilAssertion, SuppressErr: s.SuppressErrAssertion,
			SuppressCompare: s.SuppressCompareAssertion, SuppressAsync: s.SuppressAsyncAssertion, SuppressTypeCompare: s.SuppressTypeCompareAssertion,
			ForbidFocus: s.ForbidFocusContainer, ForbidSpecPollution: s.ForbidSpecPollution, AllowHaveLen0: s.AllowHavelenZero,
			ValidateAsyncIntervals: s.ValidateAsyncIntervals, ForceExpectTo: s.ForceExpectTo, ForceSucceedForFuncs: s.ForceSucceed,
			ForceAssertionDescription: s.ForceAssertionDescription, ForeToNot: s.ForceTonot,
		}), nil
	}),
}
