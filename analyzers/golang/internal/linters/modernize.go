package linters

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/modernize"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

type modernizeSettings struct{ Disable []string }

// modernizers are those of golangci-lint 2.12. Later ones would fail code that it accepts.
var modernizers = strings.Fields(`any atomictypes fmtappendf forvar mapsloop minmax newexpr omitzero plusbuild rangeint reflecttypefor
	slicesbackward slicescontains slicessort stditerators stringsbuilder stringscut stringscutprefix stringsseq testingcontext
	unsafefuncs waitgroupgo`)

var modernizeLinter = &Linter{
	Name: "modernize", Summary: "report code that newer Go can say more simply",
	URL: "https://pkg.go.dev/golang.org/x/tools/go/analysis/passes/modernize", HasChecks: true,
	Checks: func() []Check { return checksOf(modernizePasses()) },
	needs:  driver.Needs{Trimmable: true},
	build: several(modernizeSettings{}, func(s modernizeSettings, _ *Env) (passes []*analysis.Analyzer, _ error) {
		for _, pass := range modernizePasses() {
			formerName := strings.Replace(pass.Name, "waitgroupgo", "waitgroup", 1)
			if !slices.Contains(s.Disable, pass.Name) && !slices.Contains(s.Disable, formerName) {
				passes = append(passes, asCheck(pass.Name, pass))
			}
		}
		return passes, nil
	}),
}

func modernizePasses() []*analysis.Analyzer {
	all := slices.Concat(modernize.Suite, []*analysis.Analyzer{modernize.FmtAppendfAnalyzer, modernize.OmitZeroAnalyzer})
	return slices.DeleteFunc(all, func(pass *analysis.Analyzer) bool { return !slices.Contains(modernizers, pass.Name) })
}
