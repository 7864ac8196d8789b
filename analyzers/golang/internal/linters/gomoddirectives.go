package linters

import (
	"regexp"

	"github.com/ldez/gomoddirectives"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

type gomoddirectivesSettings struct {
	ReplaceAllowList                                      []string
	ReplaceLocal, RetractAllowNoExplanation               bool
	ExcludeForbidden, IgnoreForbidden, ToolForbidden      bool
	ToolchainForbidden, GoDebugForbidden, CheckModulePath bool
	ToolchainPattern, GoVersionPattern                    *regexp.Regexp
}

var gomoddirectivesLinter = &Linter{
	Name: "gomoddirectives", Summary: "report directives that go.mod should not have", URL: "https://github.com/ldez/gomoddirectives",
	needs: driver.Needs{GoMod: true},
	build: configured(gomoddirectivesSettings{}, func(s gomoddirectivesSettings, _ *Env) (*analysis.Analyzer, error) {
		options := gomoddirectives.Options{
			ReplaceAllowList: s.ReplaceAllowList, ReplaceAllowLocal: s.ReplaceLocal, RetractAllowNoExplanation: s.RetractAllowNoExplanation,
			ExcludeForbidden: s.ExcludeForbidden, IgnoreForbidden: s.IgnoreForbidden, ToolForbidden: s.ToolForbidden,
			ToolchainForbidden: s.ToolchainForbidden, GoDebugForbidden: s.GoDebugForbidden, CheckModulePath: s.CheckModulePath,
			ToolchainPattern: s.ToolchainPattern, GoVersionPattern: s.GoVersionPattern,
		}
		return newPass("gomoddirectives", func(p *pass) error {
			goMod, text, err := p.goMod()
			if err != nil {
				return err
			}
			f := &File{File: p.Fset.AddFile(p.Module.GoMod, -1, len(text)), Text: text}
			f.SetLinesForContent(text)
			for _, result := range gomoddirectives.AnalyzeFile(goMod, options) {
				p.Reportf(f.At(result.Start.Line, result.Start.Column), "%s", result.Reason)
			}
			return nil
		}), nil
	}),
}
