package linters

import (
	"go-simpler.org/musttag"
	"golang.org/x/tools/go/analysis"
)

type musttagSettings struct{ Functions []musttag.Func }

var musttagLinter = &Linter{
	Name: "musttag", Summary: "report encoded structs whose fields lack tags",
	URL: "https://pkg.go.dev/go-simpler.org/musttag",
	build: configured(musttagSettings{}, func(s musttagSettings, _ *Env) (*analysis.Analyzer, error) {
		return musttag.New(s.Functions...), nil
	}),
}
