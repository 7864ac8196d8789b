package linters

import "github.com/nishanths/predeclared/passes/predeclared"

type predeclaredSettings struct {
	Ignore        []string
	QualifiedName bool `flag:"q"`
}

var predeclaredLinter = &Linter{
	Name: "predeclared", Summary: "report names that hide Go's predeclared ones",
	URL:   "https://github.com/nishanths/predeclared",
	build: byGlobalFlags(predeclaredSettings{}, just(predeclared.Analyzer)),
}
