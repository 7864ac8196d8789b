package linters

import "github.com/ldez/usetesting"

type usetestingSettings struct {
	OsCreateTemp, OsMkdirTemp, OsSetenv, OsTempDir, OsChdir bool
	ContextBackground, ContextTodo                          bool
}

var usetestingLinter = &Linter{
	Name: "usetesting", Summary: "report calls in tests for which package testing has its own",
	URL:                "https://github.com/ldez/usetesting",
	fixesIgnoreImports: true,
	build:              byFlags(usetestingSettings{OsCreateTemp: true, OsMkdirTemp: true, OsSetenv: true, OsChdir: true}, usetesting.NewAnalyzer),
}
