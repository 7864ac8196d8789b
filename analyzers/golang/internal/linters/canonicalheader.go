package linters

import "github.com/lasiar/canonicalheader"

var canonicalheaderLinter = &Linter{
	Name: "canonicalheader", Summary: "report HTTP header names that are not canonical",
	URL:   "https://github.com/lasiar/canonicalheader",
	build: fixed(just(canonicalheader.Analyzer)),
}
