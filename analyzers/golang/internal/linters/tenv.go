package linters

import "github.com/sivchari/tenv"

type tenvSettings struct{ All bool }

var tenvLinter = &Linter{
	Name: "tenv", Summary: "report os.Setenv in tests; usetesting has replaced it", URL: "https://github.com/sivchari/tenv",
	YieldsTo: []string{"usetesting"},
	build:    byGlobalFlags(tenvSettings{}, just(tenv.Analyzer)),
}
