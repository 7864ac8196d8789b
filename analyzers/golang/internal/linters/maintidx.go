package linters

import "github.com/yagipy/maintidx"

type maintidxSettings struct{ Under int }

var maintidxLinter = &Linter{
	Name: "maintidx", Summary: "report functions with a low maintainability index",
	URL:      "https://github.com/yagipy/maintidx",
	Measures: true,
	build:    byGlobalFlags(maintidxSettings{Under: 20}, just(maintidx.Analyzer)),
}
