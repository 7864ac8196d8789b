package linters

import "4d63.com/gochecknoglobals/checknoglobals"

var gochecknoglobalsLinter = &Linter{
	Name: "gochecknoglobals", Summary: "report package variables",
	URL:   "https://pkg.go.dev/4d63.com/gochecknoglobals/checknoglobals",
	build: fixed(checknoglobals.Analyzer),
}
