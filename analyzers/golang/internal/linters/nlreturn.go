package linters

import "github.com/ssgreg/nlreturn/v2/pkg/nlreturn"

type nlreturnSettings struct{ BlockSize int }

var nlreturnLinter = &Linter{
	Name: "nlreturn", Summary: "report returns and branches with no blank line above",
	URL:   "https://github.com/ssgreg/nlreturn",
	build: byGlobalFlags(nlreturnSettings{BlockSize: 1}, nlreturn.NewAnalyzer),
}
