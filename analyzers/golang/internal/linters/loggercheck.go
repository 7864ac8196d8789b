package linters

import (
	"github.com/timonwong/loggercheck"
	"golang.org/x/tools/go/analysis"
)

type loggercheckSettings struct {
	Kitlog, Klog, Logr, Slog, Zap  bool
	RequireStringKey, NoPrintfLike bool
	Rules                          []string
}

var loggercheckLinter = &Linter{
	Name: "loggercheck", Summary: "check the keys and values that loggers are given",
	URL: "https://github.com/timonwong/loggercheck",
	build: configured(loggercheckSettings{Kitlog: true, Klog: true, Logr: true, Slog: true, Zap: true}, func(s loggercheckSettings, _ *Env) (*analysis.Analyzer, error) {
		var off []string
		for name, on := range map[string]bool{"kitlog": s.Kitlog, "klog": s.Klog, "logr": s.Logr, "slog": s.Slog, "zap": s.Zap} {
			if !on {
				off = append(off, name)
			}
		}
		return loggercheck.NewAnalyzer(loggercheck.WithDisable(off), loggercheck.WithRules(s.Rules),
			loggercheck.WithRequireStringKey(s.RequireStringKey), loggercheck.WithNoPrintfLike(s.NoPrintfLike)), nil
	}),
}
