package linters

import (
	"go/version"

	"golang.org/x/tools/go/analysis"
	"mvdan.cc/gofumpt/format"
)

type gofumptSettings struct {
	ModulePath string
	ExtraRules bool
}

var gofumptLinter = &Linter{
	Name: "gofumpt", Summary: "report code that gofumpt, a stricter gofmt, would change", URL: "https://github.com/mvdan/gofumpt",
	YieldsTo: []string{"gofmt"},
	build: configured(gofumptSettings{}, func(s gofumptSettings, env *Env) (*analysis.Analyzer, error) {
		options := format.Options{LangVersion: version.Lang("go" + env.Go), ModulePath: s.ModulePath, ExtraRules: s.ExtraRules}
		return newFormatter("gofumpt", func(_ *pass, _ *File, text []byte) ([]byte, error) { return format.Source(text, options) }), nil
	}),
}
