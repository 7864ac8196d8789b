package linters

import "github.com/ldez/exptostd"

var exptostdLinter = &Linter{
	Name: "exptostd", Summary: "report uses of x/exp that the standard library covers",
	URL:   "https://github.com/ldez/exptostd",
	build: fixed(exptostd.NewAnalyzer),
}
