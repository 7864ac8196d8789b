package linters

import (
	"strconv"

	"github.com/kunwardeep/paralleltest/pkg/paralleltest"
	"golang.org/x/tools/go/analysis"
)

type paralleltestSettings struct {
	IgnoreMissing                       bool `flag:"i"`
	IgnoreMissingSubtests, CheckCleanup bool
}

var paralleltestLinter = &Linter{
	Name: "paralleltest", Summary: "report tests that do not call t.Parallel",
	URL: "https://github.com/kunwardeep/paralleltest",
	build: configured(paralleltestSettings{}, func(s paralleltestSettings, env *Env) (*analysis.Analyzer, error) {
		pass := paralleltest.NewAnalyzer()
		if err := setFlag(pass, flagValue{"ignoreloopVar", strconv.FormatBool(env.atLeast("1.22"))}); err != nil {
			return nil, err
		}
		return withFlags(pass, s)
	}),
}
