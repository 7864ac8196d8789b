package linters

import (
	"github.com/alingse/asasalint"
	"golang.org/x/tools/go/analysis"
)

type asasalintSettings struct {
	Exclude                          []string
	UseBuiltinExclusions, IgnoreTest bool
}

var asasalintLinter = &Linter{
	Name: "asasalint", Summary: "report a []any passed as one argument of ...any",
	URL: "https://github.com/alingse/asasalint",
	build: configured(asasalintSettings{UseBuiltinExclusions: true}, func(s asasalintSettings, _ *Env) (*analysis.Analyzer, error) {
		return asasalint.NewAnalyzer(asasalint.LinterSetting{Exclude: s.Exclude, NoBuiltinExclusions: !s.UseBuiltinExclusions, IgnoreTest: s.IgnoreTest})
	}),
}
