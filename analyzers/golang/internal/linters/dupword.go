package linters

import "github.com/Abirdcfly/dupword"

type dupwordSettings struct {
	Keywords     []string `flag:"keyword"`
	Ignore       []string
	CommentsOnly bool
}

var dupwordLinter = &Linter{
	Name: "dupword", Summary: "report a word that is written twice",
	URL:   "https://github.com/Abirdcfly/dupword",
	build: byFlags(dupwordSettings{}, dupword.NewAnalyzer),
}
