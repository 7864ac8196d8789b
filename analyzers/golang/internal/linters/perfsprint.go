package linters

import (
	"github.com/catenacyber/perfsprint/analyzer"
	"golang.org/x/tools/go/analysis"
)

type perfsprintSettings struct {
	IntegerFormat, IntConversion, BoolFormat, HexFormat bool
	ErrorFormat, ErrError, Errorf                       bool
	StringFormat, Sprintf1, Strconcat                   bool
	ConcatLoop, LoopOtherOps                            bool
}

var perfsprintLinter = &Linter{
	Name: "perfsprint", Summary: "report calls of Sprintf that something faster can replace",
	URL:                "https://github.com/catenacyber/perfsprint",
	fixesIgnoreImports: true,
	build: byFlags(perfsprintSettings{
		IntegerFormat: true, IntConversion: true, BoolFormat: true, HexFormat: true, ErrorFormat: true, Errorf: true,
		StringFormat: true, Sprintf1: true, Strconcat: true, ConcatLoop: true,
	}, newPerfsprint),
}

func newPerfsprint() *analysis.Analyzer {
	pass := analyzer.New()
	_ = setFlag(pass, flagValue{"fiximports", "false"}) // each would be a finding of its own
	return pass
}
