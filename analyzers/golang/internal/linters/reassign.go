package linters

import (
	"strings"

	reassign "github.com/curioswitch/go-reassign"
	"golang.org/x/tools/go/analysis"
)

type reassignSettings struct{ Patterns []string }

var reassignLinter = &Linter{
	Name: "reassign", Summary: "report assignments to another package's variables",
	URL: "https://github.com/curioswitch/go-reassign",
	build: configured(reassignSettings{Patterns: []string{"EOF", "Err.*"}}, func(s reassignSettings, _ *Env) (*analysis.Analyzer, error) {
		return withFlags(reassign.NewAnalyzer(), struct{ Pattern string }{"^(" + strings.Join(s.Patterns, "|") + ")$"})
	}),
}
