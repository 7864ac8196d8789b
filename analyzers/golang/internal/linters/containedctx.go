package linters

import "github.com/sivchari/containedctx"

var containedctxLinter = &Linter{
	Name: "containedctx", Summary: "report structs that hold a context",
	URL:   "https://github.com/sivchari/containedctx",
	build: fixed(just(containedctx.Analyzer)),
}
