package linters

import "github.com/AlwxSin/noinlineerr"

var noinlineerrLinter = &Linter{
	Name: "noinlineerr", Summary: "report errors assigned in the head of an if",
	URL:   "https://github.com/AlwxSin/noinlineerr",
	build: fixed(noinlineerr.NewAnalyzer),
}
