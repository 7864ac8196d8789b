package linters

import "github.com/manuelarte/embeddedstructfieldcheck/analyzer"

type embeddedstructfieldcheckSettings struct{ EmptyLine, ForbidMutex bool }

var embeddedstructfieldcheckLinter = &Linter{
	Name: "embeddedstructfieldcheck", Summary: "report embedded fields that do not stand apart, at the top",
	URL:   "https://github.com/manuelarte/embeddedstructfieldcheck",
	build: byFlags(embeddedstructfieldcheckSettings{EmptyLine: true}, analyzer.NewAnalyzer),
}
