package linters

import (
	"github.com/4meepo/tagalign"
	"golang.org/x/tools/go/analysis"
)

type tagalignSettings struct {
	Align, Sort, Strict bool
	Order               []string
}

var tagalignLinter = &Linter{
	Name: "tagalign", Summary: "report struct tags that are not aligned and sorted",
	URL: "https://github.com/4meepo/tagalign",
	build: configured(tagalignSettings{Align: true, Sort: true}, func(s tagalignSettings, _ *Env) (*analysis.Analyzer, error) {
		options := []tagalign.Option{tagalign.WithAlign(s.Align)}
		if s.Sort || len(s.Order) > 0 {
			options = append(options, tagalign.WithSort(s.Order...))
		}
		if s.Strict && s.Align && s.Sort {
			options = append(options, tagalign.WithStrictStyle())
		}
		return tagalign.NewAnalyzer(options...), nil
	}),
}
