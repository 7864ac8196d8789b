package linters

import "github.com/bkielbasa/cyclop/pkg/analyzer"

type cyclopSettings struct {
	MaxComplexity  int
	PackageAverage float64
	SkipTests      bool
}

var cyclopLinter = &Linter{
	Name: "cyclop", Summary: "report functions and packages of high cyclomatic complexity",
	URL:      "https://github.com/bkielbasa/cyclop",
	Measures: true,
	build:    byGlobalFlags(cyclopSettings{MaxComplexity: 10}, analyzer.NewAnalyzer),
}
