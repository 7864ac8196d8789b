package linters

import "go.augendre.info/arangolint/pkg/analyzer"

var arangolintLinter = &Linter{
	Name: "arangolint", Summary: "check uses of ArangoDB's client",
	URL:   "https://pkg.go.dev/go.augendre.info/arangolint/pkg/analyzer",
	build: fixed(analyzer.NewAnalyzer),
}
