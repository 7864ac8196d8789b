package linters

import (
	"path/filepath"

	"github.com/jgautheron/goconst"
	"golang.org/x/tools/go/analysis"
)

type goconstSettings struct {
	MinLen, MinOccurrences, Min, Max                 int
	MatchConstant, Numbers, IgnoreCalls, IgnoreTests bool
	FindDuplicates, EvalConstExpressions             bool
	IgnoreStringValues, IgnoreFunctions              []string
}

var goconstLinter = &Linter{
	Name: "goconst", Summary: "report repeated strings that could be a constant", URL: "https://github.com/jgautheron/goconst",
	Measures: true, subject: "(?s)^string `(.*)` has \\d+ occurrences",
	build: configured(goconstSettings{MinLen: 3, MinOccurrences: 3, Min: 3, Max: 3, MatchConstant: true, IgnoreCalls: true}, newGoconst),
}

func newGoconst(s goconstSettings, _ *Env) (*analysis.Analyzer, error) {
	config := goconst.Config{
		IgnoreStrings: s.IgnoreStringValues, IgnoreTests: s.IgnoreTests, IgnoreFunctions: s.IgnoreFunctions,
		MinStringLength: s.MinLen, MinOccurrences: s.MinOccurrences, ParseNumbers: s.Numbers, NumberMin: s.Min, NumberMax: s.Max,
		MatchWithConstants: s.MatchConstant, FindDuplicates: s.FindDuplicates, EvalConstExpressions: s.EvalConstExpressions,
		ExcludeTypes: map[goconst.Type]bool{goconst.Call: s.IgnoreCalls},
	}
	return newPass("goconst", func(p *pass) error {
		issues, err := goconst.Run(p.Files, p.Fset, p.TypesInfo, &config)
		for _, issue := range issues {
			switch {
			case issue.OccurrencesCount > 0 && issue.MatchingConst == "":
				p.reportAt(issue.Pos, "string `%s` has %d occurrences, make it a constant", issue.Str, issue.OccurrencesCount)
			case issue.OccurrencesCount > 0:
				p.reportAt(issue.Pos, "string `%s` has %d occurrences, but such constant `%s` already exists", issue.Str, issue.OccurrencesCount, issue.MatchingConst)
			case s.FindDuplicates:
				at := issue.DuplicatePos
				p.reportAt(issue.Pos, "This constant is a duplicate of `%s` at %s:%d:%d", issue.DuplicateConst, filepath.Base(at.Filename), at.Line, at.Column)
			}
		}
		return err
	}), nil
}
