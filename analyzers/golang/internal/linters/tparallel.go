package linters

import "github.com/moricho/tparallel"

var tparallelLinter = &Linter{
	Name: "tparallel", Summary: "report uneven use of t.Parallel in tests and subtests",
	URL:   "https://github.com/moricho/tparallel",
	build: fixed(just(tparallel.Analyzer)),
}
