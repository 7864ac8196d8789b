package linters

import "github.com/gostaticanalysis/nilerr"

var nilerrLinter = &Linter{
	Name: "nilerr", Summary: "report nil returned for an error that is not nil",
	URL:   "https://github.com/gostaticanalysis/nilerr",
	build: fixed(just(nilerr.Analyzer)),
}
