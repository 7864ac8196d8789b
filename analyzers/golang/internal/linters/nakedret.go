package linters

import (
	"github.com/alexkohler/nakedret/v2"
	"golang.org/x/tools/go/analysis"
)

type nakedretSettings struct{ MaxFuncLines uint }

var nakedretLinter = &Linter{
	Name: "nakedret", Summary: "report bare returns in long functions",
	URL: "https://github.com/alexkohler/nakedret",
	build: configured(nakedretSettings{MaxFuncLines: 30}, func(s nakedretSettings, _ *Env) (*analysis.Analyzer, error) {
		return nakedret.NakedReturnAnalyzer(&nakedret.NakedReturnRunner{MaxLength: s.MaxFuncLines}), nil
	}),
}
