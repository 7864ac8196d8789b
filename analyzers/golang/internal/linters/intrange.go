package linters

import "github.com/ckaznocha/intrange"

var intrangeLinter = &Linter{
	Name: "intrange", Summary: "report loops that could range over an integer",
	URL:     "https://github.com/ckaznocha/intrange",
	sinceGo: "1.22",
	build:   fixed(just(intrange.Analyzer)),
}
