package linters

import (
	"cmp"
	"fmt"

	"github.com/ashanbrown/forbidigo/v2/forbidigo"
	"golang.org/x/tools/go/analysis"
)

type forbidigoSettings struct {
	Forbid                             []forbidigoPattern
	ExcludeGodocExamples, AnalyzeTypes bool
}

// A forbidigoPattern has P, and may be a bare string, in version 1.
type forbidigoPattern struct{ Pattern, P, Pkg, Msg string }

func (f *forbidigoPattern) UnmarshalText(text []byte) error {
	f.P = string(text)
	return nil
}

var forbidigoLinter = &Linter{
	Name: "forbidigo", Summary: "report uses of forbidden names", URL: "https://github.com/ashanbrown/forbidigo",
	subject: "^use of `(.*?)`",
	build:   configured(forbidigoSettings{ExcludeGodocExamples: true}, newForbidigo),
}

func newForbidigo(s forbidigoSettings, _ *Env) (*analysis.Analyzer, error) {
	var patterns []string
	for _, f := range s.Forbid {
		patterns = append(patterns, fmt.Sprintf("{p: %q, pkg: %q, msg: %q}", cmp.Or(f.Pattern, f.P), f.Pkg, f.Msg))
	}
	linter, err := forbidigo.NewLinter(patterns, forbidigo.OptionExcludeGodocExamples(s.ExcludeGodocExamples),
		forbidigo.OptionAnalyzeTypes(s.AnalyzeTypes), forbidigo.OptionIgnorePermitDirectives(true))
	return newPass("forbidigo", func(p *pass) error {
		config := forbidigo.RunConfig{Fset: p.Fset}
		if s.AnalyzeTypes {
			config.TypesInfo = p.TypesInfo
		}
		for _, file := range p.Files {
			issues, err := linter.RunWithConfig(config, file)
			if err != nil {
				return err
			}
			for _, issue := range issues {
				p.Reportf(issue.Pos(), "%s", issue.Details())
			}
		}
		return nil
	}), err
}
