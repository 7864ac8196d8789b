package linters

import "github.com/golangci/asciicheck"

var asciicheckLinter = &Linter{
	Name: "asciicheck", Summary: "report names that are not ASCII",
	URL:   "https://github.com/golangci/asciicheck",
	build: fixed(asciicheck.NewAnalyzer),
}
