package linters

import (
	"strings"

	"github.com/tetafro/godot"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

var godotLinter = &Linter{
	Name: "godot", Summary: "report comments that do not end in a full stop",
	URL:   "https://github.com/tetafro/godot",
	needs: driver.Needs{Disk: driver.PackageOnDisk},
	build: configured(godot.Settings{Scope: godot.DeclScope, Period: true}, func(s godot.Settings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("godot", func(p *pass, f *File) error {
			issues, err := godot.Run(f.Syntax, p.Fset, s)
			for _, issue := range issues {
				line := issue.Pos.Line
				p.Report(analysis.Diagnostic{
					Pos: f.At(line, issue.Pos.Column), Message: issue.Message,
					SuggestedFixes: replacement("Mend the comment", f.At(line, 1), f.At(line, len(f.LineText(line))+1), strings.TrimSuffix(issue.Replacement, "\r")),
				})
			}
			return err
		}), nil
	}),
}
