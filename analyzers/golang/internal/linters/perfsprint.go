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
	URL: "https://github.com/catenacyber/perfsprint",
	build: byFlags(perfsprintSettings{
		IntegerFormat: true, IntConversion: true, BoolFormat: true, HexFormat: true, ErrorFormat: true, Errorf: true,
		StringFormat: true, Sprintf1: true, Strconcat: true, ConcatLoop: true,
	}, newPerfsprint),
}

func newPerfsprint() *analysis.Analyzer {
	pass := analyzer.New()
	// Its remarks on imports belong to its fixes, and are no findings.
	findFlag(pass, "fiximports").Value.Set("false") //nolint:errcheck // a bool takes that
	return pass
}
