package linters

import (
	"github.com/golangci/gofmt/gofmt"
	"golang.org/x/tools/go/analysis"
)

type gofmtSettings struct {
	Simplify     bool
	RewriteRules []gofmt.RewriteRule
}

var gofmtLinter = &Linter{
	Name: "gofmt", Summary: "report code that gofmt would change", URL: "https://pkg.go.dev/cmd/gofmt",
	build: configured(gofmtSettings{Simplify: true}, func(s gofmtSettings, _ *Env) (*analysis.Analyzer, error) {
		return newFormatter("gofmt", func(_ *pass, f *File, text []byte) ([]byte, error) {
			return gofmt.Source(f.Path, text, gofmt.Options{NeedSimplify: s.Simplify, RewriteRules: s.RewriteRules})
		}), nil
	}),
}
