package linters

import "github.com/macabu/inamedparam"

type inamedparamSettings struct{ SkipSingleParam bool }

var inamedparamLinter = &Linter{
	Name: "inamedparam", Summary: "report unnamed parameters of an interface's methods",
	URL:   "https://github.com/macabu/inamedparam",
	build: byGlobalFlags(inamedparamSettings{}, just(inamedparam.Analyzer)),
}
