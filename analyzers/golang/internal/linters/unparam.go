package linters

import (
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/buildssa"
	"golang.org/x/tools/go/packages"
	"mvdan.cc/unparam/check"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

type unparamSettings struct{ CheckExported bool }

var unparamLinter = &Linter{
	Name: "unparam", Summary: "report parameters and results that are unused or never vary", URL: "https://github.com/mvdan/unparam",
	Unanimous: true, subject: `^\S+ - (?:result )?(\S+)`,
	needs: driver.Needs{Disk: driver.PackageOnDisk}, // it looks for a function's twins under other build tags
	build: configured(unparamSettings{}, func(s unparamSettings, _ *Env) (*analysis.Analyzer, error) {
		return newPass("unparam", func(p *pass) error {
			var checker check.Checker
			checker.CheckExportedFuncs(s.CheckExported)
			checker.Packages([]*packages.Package{p.loaded()})
			checker.ProgramSSA(p.ResultOf[buildssa.Analyzer].(*buildssa.SSA).Pkg.Prog)
			issues, err := checker.Check()
			for _, issue := range issues {
				p.Reportf(issue.Pos(), "%s", issue.Message())
			}
			return err
		}, buildssa.Analyzer), nil
	}),
}
