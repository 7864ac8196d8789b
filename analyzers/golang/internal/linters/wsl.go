package linters

import (
	"github.com/bombsimon/wsl/v4"
	"golang.org/x/tools/go/analysis"
)

type wslSettings struct {
	StrictAppend, AllowAssignAndCall, AllowAssignAndAnything, AllowMultilineAssign bool
	AllowTrailingComment, AllowSeparatedLeadingComment                             bool
	AllowCuddleDeclarations, AllowCuddleUsedInBlock                                bool
	ForceErrCuddling, ForceShortDeclCuddling                                       bool
	ForceCaseTrailingWhitespace                                                    int
	AllowCuddleWithCalls, AllowCuddleWithRhs, ErrorVariableNames                   []string
}

var wslLinter = &Linter{
	Name: "wsl", Summary: "check blank lines between statements",
	URL: "https://github.com/bombsimon/wsl",
	build: configured(wslSettings{
		StrictAppend: true, AllowAssignAndCall: true, AllowMultilineAssign: true, ErrorVariableNames: []string{"err"},
		AllowCuddleWithCalls: []string{"Lock", "RLock"}, AllowCuddleWithRhs: []string{"Unlock", "RUnlock"},
	}, func(s wslSettings, _ *Env) (*analysis.Analyzer, error) {
		return wsl.NewAnalyzer(&wsl.Configuration{
			StrictAppend: s.StrictAppend, AllowAssignAndCallCuddle: s.AllowAssignAndCall, AllowAssignAndAnythingCuddle: s.AllowAssignAndAnything,
			AllowMultiLineAssignCuddle: s.AllowMultilineAssign, ForceCaseTrailingWhitespaceLimit: s.ForceCaseTrailingWhitespace,
			AllowTrailingComment: s.AllowTrailingComment, AllowSeparatedLeadingComment: s.AllowSeparatedLeadingComment,
			AllowCuddleDeclaration: s.AllowCuddleDeclarations, AllowCuddleUsedInBlock: s.AllowCuddleUsedInBlock,
			AllowCuddleWithCalls: s.AllowCuddleWithCalls, AllowCuddleWithRHS: s.AllowCuddleWithRhs, ErrorVariableNames: s.ErrorVariableNames,
			ForceCuddleErrCheckAndAssign: s.ForceErrCuddling, ForceExclusiveShortDeclarations: s.ForceShortDeclCuddling, IncludeGenerated: true,
		}), nil
	}),
}
