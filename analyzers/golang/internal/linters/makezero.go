package linters

import "github.com/ashanbrown/makezero/v2/pkg/analyzer"

type makezeroSettings struct{ Always bool }

var makezeroLinter = &Linter{
	Name: "makezero", Summary: "report appends to a slice that was made with a length",
	URL:   "https://github.com/ashanbrown/makezero",
	build: byFlags(makezeroSettings{}, analyzer.NewAnalyzer),
}
