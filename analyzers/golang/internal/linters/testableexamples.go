package linters

import "github.com/maratori/testableexamples/pkg/testableexamples"

var testableexamplesLinter = &Linter{
	Name: "testableexamples", Summary: "report examples that name no output",
	URL:   "https://github.com/maratori/testableexamples",
	build: fixed(testableexamples.NewAnalyzer),
}
