package linters

import (
	"go/token"

	dupl "github.com/golangci/dupl/lib"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

type duplSettings struct{ Threshold int }

var duplLinter = &Linter{
	Name: "dupl", Summary: "report code that a package has twice",
	URL:      "https://github.com/golangci/dupl",
	Measures: true, needs: driver.Needs{Disk: driver.PackageOnDisk},
	build: configured(duplSettings{Threshold: 150}, func(s duplSettings, _ *Env) (*analysis.Analyzer, error) {
		return newPass("dupl", func(p *pass) error {
			issues, err := dupl.Run(p.fileNames(), s.Threshold)
			for _, issue := range issues {
				from, to := issue.From, issue.To
				p.reportAt(token.Position{Filename: from.Filename(), Line: from.LineStart()}, "%d-%d lines are duplicate of `%s:%d-%d`",
					from.LineStart(), from.LineEnd(), p.file(to.Filename()).Path, to.LineStart(), to.LineEnd())
			}
			return err
		}), nil
	}),
}
