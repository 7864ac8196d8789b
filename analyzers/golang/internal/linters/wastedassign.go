package linters

import "github.com/sanposhiho/wastedassign/v2"

var wastedassignLinter = &Linter{
	Name: "wastedassign", Summary: "report assignments whose value is never used",
	URL:      "https://github.com/sanposhiho/wastedassign",
	YieldsTo: []string{"ineffassign", "SA4006"}, subject: `^assigned to (\w+)`,
	build: fixed(just(wastedassign.Analyzer)),
}
