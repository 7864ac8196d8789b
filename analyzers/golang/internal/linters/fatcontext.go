package linters

import "go.augendre.info/fatcontext/pkg/analyzer"

type fatcontextSettings struct{ CheckStructPointers bool }

var fatcontextLinter = &Linter{
	Name: "fatcontext", Summary: "report contexts that grow with each turn of a loop",
	URL:   "https://pkg.go.dev/go.augendre.info/fatcontext/pkg/analyzer",
	build: byFlags(fatcontextSettings{}, analyzer.NewAnalyzer),
}
