package linters

import (
	"cmp"

	"github.com/daixiang0/gci/pkg/config"
	"github.com/daixiang0/gci/pkg/gci"
	"github.com/daixiang0/gci/pkg/log"
	"golang.org/x/tools/go/analysis"
)

type gciSettings struct {
	Sections                                                    []string
	NoInlineComments, NoPrefixComments, CustomOrder, NoLexOrder bool
}

var gciLinter = &Linter{
	Name: "gci", Summary: "report imports that are not in their sections, in order", URL: "https://github.com/daixiang0/gci",
	YieldsTo: []string{"gofmt", "gofumpt", "goimports"},
	build: configured(gciSettings{Sections: []string{"standard", "default"}}, func(s gciSettings, env *Env) (*analysis.Analyzer, error) {
		parsed, err := config.YamlConfig{
			SectionStrings: s.Sections, ModPath: cmp.Or(env.Module, "."), // without one it reads the working folder's go.mod
			Cfg: config.BoolConfig{
				NoInlineComments: s.NoInlineComments, NoPrefixComments: s.NoPrefixComments, CustomOrder: s.CustomOrder, NoLexOrder: s.NoLexOrder,
			},
		}.Parse()
		return newFormatter("gci", func(_ *pass, f *File, text []byte) ([]byte, error) {
			log.InitLogger()
			_, formatted, err := gci.LoadFormat(text, f.Path, *parsed)
			return formatted, err
		}), err
	}),
}
