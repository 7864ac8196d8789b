package linters

import "gitlab.com/bosi/decorder"

type decorderSettings struct {
	DecOrder                                                                                  []string
	IgnoreUnderscoreVars, DisableDecOrderCheck, DisableInitFuncFirstCheck, DisableDecNumCheck bool
	DisableTypeDecNumCheck, DisableConstDecNumCheck, DisableVarDecNumCheck                    bool
}

var decorderLinter = &Linter{
	Name: "decorder", Summary: "check the order and number of declarations",
	URL: "https://pkg.go.dev/gitlab.com/bosi/decorder",
	build: byGlobalFlags(decorderSettings{
		DisableDecOrderCheck: true, DisableInitFuncFirstCheck: true, DisableDecNumCheck: true,
	}, just(decorder.Analyzer)),
}
