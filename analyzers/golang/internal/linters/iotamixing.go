package linters

import (
	"github.com/AdminBenni/iota-mixing/pkg/analyzer"
	"github.com/AdminBenni/iota-mixing/pkg/analyzer/flags"
	"golang.org/x/tools/go/analysis"
)

type iotamixingSettings struct{ ReportIndividual bool }

var iotamixingLinter = &Linter{
	Name: "iotamixing", Summary: "report constant blocks that mix iota with other values",
	URL: "https://github.com/AdminBenni/iota-mixing",
	build: byGlobalFlags(iotamixingSettings{}, func() *analysis.Analyzer {
		pass := analyzer.GetIotaMixingAnalyzer()
		flags.SetupFlags(&pass.Flags)
		return pass
	}),
}
