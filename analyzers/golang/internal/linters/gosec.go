package linters

import (
	"errors"
	"fmt"
	"go/token"
	"io"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/securego/gosec/v2"
	"github.com/securego/gosec/v2/analyzers"
	"github.com/securego/gosec/v2/issue"
	"github.com/securego/gosec/v2/rules"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/buildssa"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

type gosecSettings struct {
	Includes, Excludes   []string
	Severity, Confidence string
	Config               map[string]any // by rule, and "global"
	Concurrency          int            // the gate's pool decides
}

var gosecLinter = &Linter{
	Name: "gosec", Summary: "check for security problems", URL: "https://github.com/securego/gosec/blob/master/RULES.md",
	HasChecks: true, Checks: gosecChecks,
	needs: driver.Needs{Disk: driver.PackageOnDisk},
	build: configured(gosecSettings{}, newGosec),
}

func gosecChecks() (checks []Check) {
	for id, rule := range rules.Generate(false).Rules {
		checks = append(checks, Check{Name: id, Summary: rule.Description})
	}
	for id, rule := range analyzers.Generate(false).Analyzers {
		checks = append(checks, Check{Name: id, Summary: rule.Description})
	}
	slices.SortFunc(checks, func(a, b Check) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(checks, func(a, b Check) bool { return a.Name == b.Name })
}

func newGosec(s gosecSettings, env *Env) (*analysis.Analyzer, error) {
	scores := map[string]issue.Score{"": issue.Low, "low": issue.Low, "medium": issue.Medium, "high": issue.High}
	severity, knownSeverity := scores[strings.ToLower(s.Severity)]
	confidence, knownConfidence := scores[strings.ToLower(s.Confidence)]
	if !knownSeverity || !knownConfidence {
		return nil, errors.New("severity and confidence must be low, medium or high")
	}
	isOff := func(id string) bool {
		return len(s.Includes) > 0 && !slices.Contains(s.Includes, id) || slices.Contains(s.Excludes, id) ||
			id == "G407" || // golangci-lint never runs it
			id == "G601" && env.atLeast("1.22") // each turn of a loop has its own variable
	}
	return newPass("gosec", func(p *pass) error {
		issues, err := runGosec(p, s.config(), isOff)
		for _, found := range issues {
			if found.Severity >= severity && found.Confidence >= confidence {
				first, _, _ := strings.Cut(found.Line, "-")
				line, _ := strconv.Atoi(first)
				column, _ := strconv.Atoi(found.Col)
				p.reportAt(token.Position{Filename: found.File, Line: line, Column: column}, "%s: %s", found.RuleID, found.What)
			}
		}
		return err
	}, buildssa.Analyzer), nil
}

func (s *gosecSettings) config() gosec.Config {
	config := gosec.NewConfig()
	for key, value := range s.Config {
		if globals, ok := value.(map[string]any); ok && strings.EqualFold(key, gosec.Globals) {
			for option, value := range globals {
				if value != false { // "#nosec": false is no alternative tag
					config.SetGlobal(gosec.GlobalOption(strings.ToLower(option)), fmt.Sprint(value))
				}
			}
		} else {
			config.Set(strings.ToUpper(key), value)
		}
	}
	return config
}

// fixGosecVersion keeps gosec from asking the go command, once, about whatever
// module lies in the working folder. At this version all of its rules apply.
var fixGosecVersion = sync.OnceValue(func() error {
	const name = "GOSECGOVERSION"
	if err := os.Setenv(name, "1.21"); err != nil {
		return err
	}
	gosec.GoVersion()
	return os.Unsetenv(name)
})

func runGosec(p *pass, config gosec.Config, isOff func(id string) bool) (_ []*issue.Issue, crash error) {
	if err := fixGosecVersion(); err != nil {
		return nil, err
	}
	scanner := gosec.NewAnalyzer(config, true, false, false, 1, log.New(io.Discard, "", 0))
	scanner.LoadRules(rules.Generate(false, isOff).RulesInfo())
	definitions, suppressed := analyzers.Generate(false, isOff).AnalyzersInfo()
	for id, definition := range definitions {
		create := definition.Create
		// They run one at a time, but in other goroutines, where a panic would end the process.
		definition.Create = func(id, description string) *analysis.Analyzer {
			pass := create(id, description)
			return Around(pass, func(inner *analysis.Pass) (any, error) {
				defer func() {
					if cause := recover(); cause != nil {
						crash = fmt.Errorf("%s crashed: %v; gosec's setting excludes switches it off", id, cause)
					}
				}()
				return pass.Run(inner)
			})
		}
		definitions[id] = definition
	}
	scanner.LoadAnalyzers(definitions, suppressed)
	scanner.CheckRules(p.loaded())
	scanner.CheckAnalyzersWithSSA(p.loaded(), p.ResultOf[buildssa.Analyzer].(*buildssa.SSA))
	issues, _, _ := scanner.Report()
	return issues, crash
}
