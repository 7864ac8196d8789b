package linters

import "github.com/Antonboom/testifylint/analyzer"

type testifylintSettings struct {
	EnableAll, DisableAll bool
	Enable, Disable       []string
	BoolCompare           struct{ IgnoreCustomTypes bool }
	ExpectedActual        struct{ Pattern string }
	Formatter             testifylintFormatter
	GoRequire             struct{ IgnoreHTTPHandlers bool }
	RequireError          struct{ FnPattern string }
	SuiteExtraAssertCall  struct{ Mode string }
}

var testifylintLinter = &Linter{
	Name: "testifylint", Summary: "check uses of testify",
	URL:                "https://github.com/Antonboom/testifylint",
	HasChecks:          true,
	fixesIgnoreImports: true,
	build:              byFlags(testifylintSettings{Formatter: testifylintFormatter{CheckFormatString: true}}, analyzer.New),
}

// RequireStringMsg is off in golangci-lint, whatever its manual says.
type testifylintFormatter struct{ CheckFormatString, RequireFFuncs, RequireStringMsg bool }
