package linters

import (
	"github.com/bombsimon/wsl/v5"
	"golang.org/x/tools/go/analysis"
)

type wslV5Settings struct {
	Default                                           string
	Enable, Disable                                   []string
	AllowFirstInBlock, AllowWholeBlock                bool
	BranchMaxLines, CaseMaxLines, CuddleMaxStatements int
}

var wslV5Linter = &Linter{
	Name: "wsl_v5", Summary: "wsl, with its newer checks and settings",
	URL: "https://github.com/bombsimon/wsl",
	build: configured(wslV5Settings{AllowFirstInBlock: true, BranchMaxLines: 2, CuddleMaxStatements: 1}, func(s wslV5Settings, _ *Env) (*analysis.Analyzer, error) {
		checks, err := wsl.NewCheckSet(s.Default, s.Enable, s.Disable)
		return wsl.NewAnalyzer(&wsl.Configuration{
			Checks: checks, AllowFirstInBlock: s.AllowFirstInBlock, AllowWholeBlock: s.AllowWholeBlock, IncludeGenerated: true,
			BranchMaxLines: s.BranchMaxLines, CaseMaxLines: s.CaseMaxLines, CuddleMaxStatements: s.CuddleMaxStatements,
		}), err
	}),
}
