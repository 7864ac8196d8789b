package linters

import "github.com/ryanrolds/sqlclosecheck/pkg/analyzer"

var sqlclosecheckLinter = &Linter{
	Name: "sqlclosecheck", Summary: "report rows and statements that are not closed",
	URL:   "https://github.com/ryanrolds/sqlclosecheck",
	build: fixed(analyzer.NewDeferOnlyAnalyzer),
}
