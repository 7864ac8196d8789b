package linters

import (
	"maps"

	"github.com/ldez/tagliatelle"
	"golang.org/x/tools/go/analysis"
)

type tagliatelleSettings struct {
	Case struct {
		tagliatelle.Base
		Overrides []struct {
			tagliatelle.Base
			Pkg string
		}
	}
}

var tagliatelleLinter = &Linter{
	Name: "tagliatelle", Summary: "check the case of names in struct tags",
	URL: "https://github.com/ldez/tagliatelle",
	build: configured(tagliatelleSettings{}, func(s tagliatelleSettings, _ *Env) (*analysis.Analyzer, error) {
		config := tagliatelle.Config{Base: s.Case.Base}
		config.Rules = map[string]string{"json": "camel", "yaml": "camel", "header": "header"}
		maps.Copy(config.Rules, s.Case.Rules)
		for _, override := range s.Case.Overrides {
			config.Overrides = append(config.Overrides, tagliatelle.Overrides{Base: override.Base, Package: override.Pkg})
		}
		return tagliatelle.New(config), nil
	}),
}
