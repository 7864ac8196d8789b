package linters

import (
	"github.com/ultraware/whitespace"
	"golang.org/x/tools/go/analysis"
)

var whitespaceLinter = &Linter{
	Name: "whitespace", Summary: "report blank lines at the start and end of blocks",
	URL: "https://github.com/ultraware/whitespace",
	build: configured(whitespace.Settings{}, func(s whitespace.Settings, _ *Env) (*analysis.Analyzer, error) {
		return whitespace.NewAnalyzer(&s), nil
	}),
}
