package linters

import "github.com/gostaticanalysis/forcetypeassert"

var forcetypeassertLinter = &Linter{
	Name: "forcetypeassert", Summary: "report type assertions that may panic",
	URL:   "https://github.com/gostaticanalysis/forcetypeassert",
	build: fixed(just(forcetypeassert.Analyzer)),
}
