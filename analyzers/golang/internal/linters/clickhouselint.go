package linters

import (
	"github.com/ClickHouse/clickhouse-go-linter/passes/chbatchclose"
	"github.com/ClickHouse/clickhouse-go-linter/passes/chrowserr"
	"golang.org/x/tools/go/analysis"
)

var clickhouselintLinter = &Linter{
	Name: "clickhouselint", Summary: "check uses of ClickHouse's client",
	URL:       "https://github.com/ClickHouse/clickhouse-go-linter",
	HasChecks: true,
	build: several(struct{}{}, func(struct{}, *Env) ([]*analysis.Analyzer, error) {
		batches, rows := chbatchclose.NewAnalyzer(), chrowserr.NewAnalyzer()
		return []*analysis.Analyzer{asCheck(batches.Name, batches), asCheck(rows.Name, rows)}, nil
	}),
}
