package linters

import (
	"go/ast"
	"go/token"

	"github.com/go-critic/go-critic/checkers/rulesdata"
	"github.com/go-critic/go-critic/linter"
	"github.com/quasilyte/go-ruleguard/ruleguard"
	"golang.org/x/tools/go/buildutil"

	"github.com/diffgate/diffgate/internal/cache"
)

// A third of gocritic's checks are patterns for the ruleguard engine. Its own
// loader type-checks parts of the standard library from source for each, which
// takes seconds. The patterns only ask whether types implement these interfaces.
var ruleguardImports = map[string]map[string]string{
	"fmt": {"fmt.go": "package fmt; type Stringer interface{ String() string }"},
	"io": {"io.go": `package io
		type Writer interface{ Write([]byte) (int, error) }
		type ByteWriter interface{ WriteByte(byte) error }
		type StringWriter interface{ WriteString(string) (int, error) }`},
}

func ruleguardChecks() (checks []*linter.CheckerInfo) {
	for _, group := range rulesdata.PrecompiledRules.RuleGroups {
		checks = append(checks, &linter.CheckerInfo{
			Name: group.Name, Tags: group.DocTags, Summary: group.DocSummary, Before: group.DocBefore, After: group.DocAfter,
			EmbeddedRuleguard: true,
		})
	}
	return checks
}

// ruleguardEngines has one for each check, since an engine reports only the
// first pattern that matches a node.
var ruleguardEngines cache.Flights[string, *ruleguard.Engine]

func newRuleguardChecker(ctx *linter.Context, name string) (func(*ast.File) []linter.Warning, error) {
	engine, err := ruleguardEngines.Do(name, func() (*ruleguard.Engine, error) {
		engine := ruleguard.NewEngine()
		engine.BuildContext = buildutil.FakeContext(ruleguardImports)
		load := &ruleguard.LoadContext{Fset: token.NewFileSet(), GroupFilter: func(g *ruleguard.GoRuleGroup) bool { return g.Name == name }}
		return engine, engine.LoadFromIR(load, "rules.go", rulesdata.PrecompiledRules)
	})
	if err != nil {
		return nil, err
	}
	state := ruleguard.NewRunnerState(engine)
	return func(file *ast.File) (warnings []linter.Warning) {
		err := engine.Run(&ruleguard.RunContext{
			Pkg: ctx.Pkg, Types: ctx.TypesInfo, Sizes: ctx.SizesInfo, Fset: ctx.FileSet,
			GoVersion: ruleguard.GoVersion(ctx.GoVersion), TruncateLen: 100, State: state,
			Report: func(data *ruleguard.ReportData) {
				warning := linter.Warning{Pos: data.Node.Pos(), Text: data.Message}
				if fix := data.Suggestion; fix != nil {
					warning.Suggestion = linter.QuickFix{From: fix.From, To: fix.To, Replacement: fix.Replacement}
				}
				warnings = append(warnings, warning)
			},
		}, file)
		if err != nil {
			panic(err) // only an engine without rules fails
		}
		return warnings
	}, nil
}
