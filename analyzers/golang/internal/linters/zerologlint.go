package linters

import "github.com/ykadowak/zerologlint"

var zerologlintLinter = &Linter{
	Name: "zerologlint", Summary: "report zerolog events that are never sent",
	URL:   "https://github.com/ykadowak/zerologlint",
	build: fixed(just(zerologlint.Analyzer)),
}
