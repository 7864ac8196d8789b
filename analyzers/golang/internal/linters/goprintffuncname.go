package linters

import "github.com/golangci/go-printf-func-name/pkg/analyzer"

var goprintffuncnameLinter = &Linter{
	Name: "goprintffuncname", Summary: "report printf wrappers whose names do not end in f",
	URL:   "https://github.com/golangci/go-printf-func-name",
	build: fixed(just(analyzer.Analyzer)),
}
