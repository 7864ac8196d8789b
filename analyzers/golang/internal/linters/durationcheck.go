package linters

import "github.com/charithe/durationcheck"

var durationcheckLinter = &Linter{
	Name: "durationcheck", Summary: "report products of two durations",
	URL:   "https://github.com/charithe/durationcheck",
	build: fixed(just(durationcheck.Analyzer)),
}
