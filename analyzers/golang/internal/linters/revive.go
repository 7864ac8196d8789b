package linters

import (
	"cmp"
	"fmt"
	"go/version"
	"reflect"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"
	"github.com/mgechev/revive/lint"
	"golang.org/x/tools/go/analysis"
)

type reviveSettings struct {
	Confidence                                                float64
	EnableAllRules, EnableDefaultRules, IgnoreGeneratedHeader bool
	Rules                                                     []reviveRuleSettings
	Directives                                                []struct{ Name, Severity string }

	// These change no finding.
	Severity                             string
	MaxOpenFiles, ErrorCode, WarningCode int
}

type reviveRuleSettings struct {
	Name, Severity string
	Arguments      []any
	Disabled       bool
	Exclude        []string
}

var reviveLinter = &Linter{
	Name: "revive", Summary: "check style, as the successor of golint", URL: "https://github.com/mgechev/revive/blob/master/RULES_DESCRIPTIONS.md",
	HasChecks: true, Checks: reviveChecks,
	build: configured(reviveSettings{}, newRevive),
}

func newRevive(s reviveSettings, env *Env) (*analysis.Analyzer, error) {
	config, err := s.config(env)
	if err != nil {
		return nil, err
	}
	if _, err := newReviveRules(config); err != nil {
		return nil, err
	}
	return newPass("revive", func(p *pass) error { return runRevive(p, config, env) }), nil
}

func (s *reviveSettings) config(env *Env) (config lint.Config, err error) {
	config = lint.Config{
		Confidence: cmp.Or(s.Confidence, 0.8), IgnoreGeneratedHeader: s.IgnoreGeneratedHeader,
		Rules: lint.RulesConfig{}, Directives: lint.DirectivesConfig{},
	}
	var implied []lint.Rule
	switch {
	case s.EnableAllRules:
		implied = allReviveRules()
	case s.EnableDefaultRules, reflect.ValueOf(*s).IsZero(): // any setting replaces the default rules
		implied = defaultReviveRules()
	}
	for _, rule := range implied {
		config.Rules[rule.Name()] = lint.RuleConfig{}
	}
	for _, name := range env.Only {
		config.Rules[name] = lint.RuleConfig{}
	}
	known := allReviveRules()
	for _, rule := range s.Rules {
		name := strings.Replace(rule.Name, "blacklist", "blocklist", 1)
		if !rule.Disabled && !slices.ContainsFunc(known, func(r lint.Rule) bool { return r.Name() == name }) {
			env.lacks("rules." + name)
		}
		own := lint.RuleConfig{Arguments: rule.Arguments, Disabled: rule.Disabled, Exclude: rule.Exclude}
		if err := own.Initialize(); err != nil {
			return config, fmt.Errorf("%s: %w", name, err)
		}
		config.Rules[name] = own
	}
	for _, directive := range s.Directives {
		config.Directives[directive.Name] = lint.DirectiveConfig{}
	}
	config.GoVersion, err = goversion.NewVersion(strings.TrimPrefix(version.Lang("go"+env.Go), "go"))
	return config, err
}

// newReviveRules makes rules for one package, since some remember what they have seen.
func newReviveRules(config lint.Config) (rules []lint.Rule, err error) {
	for _, rule := range allReviveRules() {
		own, ok := config.Rules[rule.Name()]
		if !ok || own.Disabled {
			continue
		}
		if configurable, ok := rule.(lint.ConfigurableRule); ok {
			if err := configurable.Configure(own.Arguments); err != nil {
				return nil, fmt.Errorf("%s: %w", rule.Name(), err)
			}
		}
		rules = append(rules, rule)
	}
	return rules, nil
}
