package builtin

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

var goAnalyzer = &Descriptor{
	Name:     "go",
	Settings: []config.Section{config.SectionOf[golang.Options]("go")},
	IsDefault: func(s *Setup) bool {
		return s.Sections.Has("go") || len(goRulesGivenASeverity(s)) > 0 || slices.ContainsFunc(s.Files, isGo)
	},
	New: func(s *Setup) *diffgate.Analyzer {
		options := config.Get[golang.Options](s.Sections, "go")
		options.AlsoEnable = goRulesGivenASeverity(s)
		return golang.New(options, s.Passes...)
	},
	Diagnose: diagnoseGolangci,
}

// diagnoseGolangci says how much of each .golangci.yml is covered.
func diagnoseGolangci(_ context.Context, s *Setup, work diffgate.Work, _ error) (checks []Check) {
	command := config.Get[golang.Options](s.Sections, "go").GolangciCommand
	for _, c := range golang.GolangciCoverageOf(work.Units) {
		say := func(status Status, format string, args ...any) {
			checks = append(checks, Check{Status: status, Text: c.File + ": " + fmt.Sprintf(format, args...)})
		}
		say(OK, "%d of %d linters and formatters run in process: %s", len(c.Linters), len(c.Linters)+len(c.Lacking), strings.Join(c.Linters, ", "))
		if lacking := strings.Join(c.Lacking, ", "); lacking != "" && command != "" {
			say(OK, "%s runs %s", command, lacking)
		} else if lacking != "" {
			say(Warning, "not run: %s; go.golangci-command has golangci-lint run them", lacking)
		}
		if len(c.LackingSettings) > 0 {
			say(Warning, "settings that have no effect: %s", strings.Join(c.LackingSettings, ", "))
		}
	}
	return checks
}

func isGo(file diffgate.File) bool {
	return path.Base(file.Path) == "go.mod" || path.Ext(file.Path) == ".go"
}

// goRulesGivenASeverity lists the rules that the key "rules" names, which
// switches the optional ones on.
func goRulesGivenASeverity(s *Setup) (names []string) {
	for _, rule := range s.Rules {
		if name, ok := strings.CutPrefix(string(rule.Match), "go/"); ok && rule.Severity != "off" && !rule.Match.IsPattern() {
			names = append(names, name)
		}
	}
	return names
}
