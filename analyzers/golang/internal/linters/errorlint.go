package linters

import (
	"sync"

	"codeberg.org/polyfloyd/go-errorlint/errorlint"
	"golang.org/x/tools/go/analysis"
)

type errorlintSettings struct {
	errorlintFlags
	AllowedErrors, AllowedErrorsWildcard []errorlint.AllowPair
}

type errorlintFlags struct{ Errorf, ErrorfMulti, Asserts, Comparison bool }

// Upstream's lists of allowed errors are package variables that can only grow.
// Each module's are added when it is set up, so all runs see those of all modules.
var (
	errorlintPass    = sync.OnceValue(func() *analysis.Analyzer { return errorlint.NewAnalyzer() })
	errorlintAllowed sync.RWMutex
)

var errorlintLinter = &Linter{
	Name: "errorlint", Summary: "report code that fails on wrapped errors", URL: "https://codeberg.org/polyfloyd/go-errorlint",
	fixesIgnoreImports: true,
	build:              configured(errorlintSettings{errorlintFlags: errorlintFlags{true, true, true, true}}, newErrorlint),
}

func newErrorlint(s errorlintSettings, _ *Env) (*analysis.Analyzer, error) {
	pass := WithGlobalFlags(errorlintPass(), s.errorlintFlags)
	if len(s.AllowedErrors)+len(s.AllowedErrorsWildcard) > 0 {
		errorlintAllowed.Lock()
		defer errorlintAllowed.Unlock()
		errorlint.WithAllowedErrors(s.AllowedErrors)()
		errorlint.WithAllowedWildcard(s.AllowedErrorsWildcard)()
	}
	return Around(pass, func(inner *analysis.Pass) (any, error) {
		errorlintAllowed.RLock()
		defer errorlintAllowed.RUnlock()
		return pass.Run(inner)
	}), nil
}
