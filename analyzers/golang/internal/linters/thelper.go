package linters

import (
	"errors"

	"github.com/kulti/thelper/pkg/analyzer"
	"golang.org/x/tools/go/analysis"
)

type thelperSettings struct {
	Test, Benchmark, Tb, Fuzz struct{ First, Name, Begin *bool }
}

var thelperLinter = &Linter{
	Name: "thelper", Summary: "report test helpers that lack t.Helper or take t oddly",
	URL: "https://github.com/kulti/thelper",
	build: configured(thelperSettings{}, func(s thelperSettings, _ *Env) (*analysis.Analyzer, error) {
		var checks []string
		for prefix, kind := range map[string]struct{ First, Name, Begin *bool }{"t": s.Test, "b": s.Benchmark, "tb": s.Tb, "f": s.Fuzz} {
			for check, on := range map[string]*bool{"first": kind.First, "name": kind.Name, "begin": kind.Begin} {
				if on == nil || *on {
					checks = append(checks, prefix+"_"+check)
				}
			}
		}
		if len(checks) == 0 {
			return nil, errors.New("every check is off")
		}
		return withFlags(analyzer.NewAnalyzer(), struct{ Checks []string }{checks})
	}),
}
