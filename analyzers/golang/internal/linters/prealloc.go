package linters

import (
	prealloc "github.com/alexkohler/prealloc/pkg"
	"golang.org/x/tools/go/analysis"
)

type preallocSettings struct{ Simple, RangeLoops, ForLoops bool }

var preallocLinter = &Linter{
	Name: "prealloc", Summary: "report slices that could be made with their capacity",
	URL:     "https://github.com/alexkohler/prealloc",
	subject: `preallocating (\w+)`,
	build: configured(preallocSettings{Simple: true, RangeLoops: true}, func(s preallocSettings, _ *Env) (*analysis.Analyzer, error) {
		return newPass("prealloc", func(p *pass) error {
			prealloc.Check(p.Pass, s.Simple, s.RangeLoops, s.ForLoops)
			return nil
		}), nil
	}),
}
