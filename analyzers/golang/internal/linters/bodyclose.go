package linters

import "github.com/timakin/bodyclose/passes/bodyclose"

type bodycloseSettings struct{ CheckConsumption bool }

var bodycloseLinter = &Linter{
	Name: "bodyclose", Summary: "report HTTP responses whose body is not closed",
	URL:   "https://github.com/timakin/bodyclose",
	build: byGlobalFlags(bodycloseSettings{}, just(bodyclose.Analyzer)),
}
