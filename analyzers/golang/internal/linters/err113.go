package linters

import err113 "github.com/Djarvur/go-err113"

var err113Linter = &Linter{
	Name: "err113", Summary: "report errors that are compared with == or made on the spot",
	URL:                "https://github.com/Djarvur/go-err113",
	fixesIgnoreImports: true,
	build:              fixed(err113.NewAnalyzer),
}
