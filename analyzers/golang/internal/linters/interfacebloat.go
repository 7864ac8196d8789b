package linters

import "github.com/sashamelentyev/interfacebloat/pkg/analyzer"

type interfacebloatSettings struct{ Max int }

var interfacebloatLinter = &Linter{
	Name: "interfacebloat", Summary: "report interfaces with many methods",
	URL:      "https://github.com/sashamelentyev/interfacebloat",
	Measures: true,
	build:    byFlags(interfacebloatSettings{Max: 10}, analyzer.New),
}
