package linters

import (
	"github.com/butuzov/mirror"
	"golang.org/x/tools/go/analysis"
)

var mirrorLinter = &Linter{
	Name: "mirror", Summary: "report conversions between string and []byte that a twin function spares",
	URL:                "https://github.com/butuzov/mirror",
	fixesIgnoreImports: true,
	build: configured(struct{}{}, func(struct{}, *Env) (*analysis.Analyzer, error) {
		return withFlags(mirror.NewAnalyzer(), struct{ WithTests bool }{true})
	}),
}
