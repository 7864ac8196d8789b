package linters

import (
	"github.com/MirrexOne/unqueryvet"
	"github.com/MirrexOne/unqueryvet/pkg/config"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
)

type unqueryvetSettings struct {
	CheckN1, CheckTxLeaks bool
	CheckSQLInjection     bool              `key:"check-sql-injection"`
	Upstream              golangci.Settings `key:",remain"` // which have the names of its own
}

var unqueryvetLinter = &Linter{
	Name: "unqueryvet", Summary: "report SELECT * and other wasteful SQL",
	URL: "https://github.com/MirrexOne/unqueryvet",
	build: configured(unqueryvetSettings{}, func(s unqueryvetSettings, env *Env) (*analysis.Analyzer, error) {
		settings := config.DefaultSettings()
		settings.N1DetectionEnabled, settings.SQLInjectionDetectionEnabled, settings.TxLeakDetectionEnabled = s.CheckN1, s.CheckSQLInjection, s.CheckTxLeaks
		unknown, err := s.Upstream.Decode(&settings)
		for _, key := range unknown {
			env.lacks(key)
		}
		return unqueryvet.NewWithConfig(&settings), err
	}),
}
