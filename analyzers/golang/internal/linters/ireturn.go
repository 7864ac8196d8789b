package linters

import (
	"github.com/butuzov/ireturn/analyzer"
	"golang.org/x/tools/go/analysis"
)

type ireturnSettings struct{ Allow, Reject []string }

var ireturnLinter = &Linter{
	Name: "ireturn", Summary: "report functions that return interfaces",
	URL: "https://github.com/butuzov/ireturn",
	build: configured(ireturnSettings{}, func(s ireturnSettings, _ *Env) (*analysis.Analyzer, error) {
		return afresh(func() (*analysis.Analyzer, error) {
			return withFlags(analyzer.NewAnalyzer(), struct {
				Allow, Reject []string
				NoNolint      bool // the gate reads those comments
			}{s.Allow, s.Reject, true})
		})
	}),
}
