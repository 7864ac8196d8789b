package linters

import (
	"github.com/breml/errchkjson"
	"golang.org/x/tools/go/analysis"
)

type errchkjsonSettings struct{ CheckErrorFreeEncoding, ReportNoExported bool }

var errchkjsonLinter = &Linter{
	Name: "errchkjson", Summary: "check the types and errors of JSON encoding",
	URL: "https://github.com/breml/errchkjson",
	build: configured(errchkjsonSettings{}, func(s errchkjsonSettings, _ *Env) (*analysis.Analyzer, error) {
		return withFlags(errchkjson.NewAnalyzer(), struct{ OmitSafe, ReportNoExported bool }{!s.CheckErrorFreeEncoding, s.ReportNoExported})
	}),
}
