package linters

import (
	"sync"

	"github.com/kkHAIKE/contextcheck"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

var contextcheckLinter = &Linter{
	Name: "contextcheck", Summary: "report functions that do not pass their context on",
	URL:     "https://github.com/kkHAIKE/contextcheck",
	needs:   driver.Needs{Trimmable: true}, // like golangci-lint, it passes over dependencies
	subject: "^Function `(.*?)`",
	build: fixed(func() *analysis.Analyzer {
		return Around(contextcheckPass(), func(inner *analysis.Pass) (any, error) {
			if inner.Module == nil || inner.Module.Version != "" {
				return nil, nil
			}
			return contextcheckPass().Run(inner)
		})
	}),
}

var contextcheckPass = sync.OnceValue(func() *analysis.Analyzer { return contextcheck.NewAnalyzer(contextcheck.Configuration{}) })
