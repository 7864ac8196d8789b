package linters

import "github.com/karamaru-alpha/copyloopvar"

type copyloopvarSettings struct{ CheckAlias bool }

var copyloopvarLinter = &Linter{
	Name: "copyloopvar", Summary: "report needless copies of loop variables",
	URL:     "https://github.com/karamaru-alpha/copyloopvar",
	sinceGo: "1.22", subject: `"(\w+)"`,
	build: byGlobalFlags(copyloopvarSettings{}, copyloopvar.NewAnalyzer),
}
