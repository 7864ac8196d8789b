package linters

import "4d63.com/gocheckcompilerdirectives/checkcompilerdirectives"

var gocheckcompilerdirectivesLinter = &Linter{
	Name: "gocheckcompilerdirectives", Summary: "report misspelt //go: directives",
	URL:   "https://pkg.go.dev/4d63.com/gocheckcompilerdirectives/checkcompilerdirectives",
	build: fixed(checkcompilerdirectives.Analyzer),
}
