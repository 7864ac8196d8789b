package linters

import "github.com/maratori/testpackage/pkg/testpackage"

type testpackageSettings struct {
	SkipRegexp    string
	AllowPackages []string
}

var testpackageLinter = &Linter{
	Name: "testpackage", Summary: "report tests that are not in a _test package",
	URL:   "https://github.com/maratori/testpackage",
	build: byFlags(testpackageSettings{}, testpackage.NewAnalyzer),
}
