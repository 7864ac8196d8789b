package linters

import (
	"github.com/raeperd/recvcheck"
	"golang.org/x/tools/go/analysis"
)

var recvcheckLinter = &Linter{
	Name: "recvcheck", Summary: "report types with both pointer and value receivers",
	URL: "https://github.com/raeperd/recvcheck",
	build: configured(recvcheck.Settings{}, func(s recvcheck.Settings, _ *Env) (*analysis.Analyzer, error) {
		return recvcheck.NewAnalyzer(s), nil
	}),
}
