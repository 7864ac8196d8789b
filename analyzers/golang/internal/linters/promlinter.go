package linters

import (
	"github.com/yeya24/promlinter"
	"golang.org/x/tools/go/analysis"
)

type promlinterSettings struct {
	Strict          bool
	DisabledLinters []string
}

var promlinterLinter = &Linter{
	Name: "promlinter", Summary: "check the names of Prometheus's metrics",
	URL:     "https://github.com/yeya24/promlinter",
	subject: `^Metric: (\S+)`,
	build: configured(promlinterSettings{}, func(s promlinterSettings, _ *Env) (*analysis.Analyzer, error) {
		return newPass("promlinter", func(p *pass) error {
			for _, issue := range promlinter.RunLint(p.Fset, p.Files, promlinter.Setting{Strict: s.Strict, DisabledLintFuncs: s.DisabledLinters}) {
				p.reportAt(issue.Pos, "Metric: %s Error: %s", issue.Metric, issue.Text)
			}
			return nil
		}), nil
	}),
}
