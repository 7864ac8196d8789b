package linters

import "github.com/sonatard/noctx"

var noctxLinter = &Linter{
	Name: "noctx", Summary: "report calls that should be given a context",
	URL:   "https://github.com/sonatard/noctx",
	build: fixed(just(noctx.Analyzer)),
}
