package rules

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/config"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
)

// Follow returns the config of a module that golangci-lint's file governs.
// The gate's own choice of rules and a team's extra passes come on top.
func (s *Set) Follow(file *golangci.File, module Module) (*Config, error) {
	b := s.newBuilder(module, file)
	b.staticcheck = config.DefaultConfig
	for _, name := range file.Linters {
		if err := b.add(name); err != nil {
			return nil, err
		}
	}
	for _, rule := range s.All {
		present := slices.ContainsFunc(b.rules, func(r *Rule) bool { return r.Name == rule.Name })
		if !present && (rule.extra || anyMatches(s.choice.Enable, rule.Name)) {
			b.rules = append(b.rules, rule)
		}
	}
	b.rules = slices.DeleteFunc(b.rules, func(r *Rule) bool { return s.isDisabled(r.Name) })
	if err := b.addChosenLinters(); err != nil {
		return nil, err
	}
	b.Suite, b.moduleKey = suiteOf(b.rules, b.linters), b.key.String()
	b.setKey()
	return b.Config, nil
}

func (b *builder) add(name string) error {
	if choose := b.standardLinter(name); choose != nil {
		rules, lacking, err := choose(b, name)
		if err != nil {
			return fmt.Errorf("%s: the settings of %s: %w", b.File.Path, name, err)
		}
		if b.runsHere(name, lacking) {
			b.rules = append(b.rules, rules...)
		}
		return nil
	}
	if l := b.set.findLinter(name); l != nil {
		return b.addLinter(l, nil)
	}
	if rule := b.set.find(name); rule != nil && rule.extra { // it stands in for a plugin
		b.rules = append(b.rules, enabledAs(name, rule))
	} else {
		b.Lacking = append(b.Lacking, name)
	}
	return nil
}

// enabledAs returns a rule as it runs for one of the file's linters, where style counts like the rest.
func enabledAs(linter string, rule *Rule) *Rule {
	enabled := *rule
	enabled.advice, enabled.enabledAs = false, linter
	if len(rule.linters) == 0 {
		enabled.linters = []string{linter}
	}
	return &enabled
}

// withSettings returns a rule that runs a variant of its pass, unless a team has set that pass up itself.
func withSettings(rule *Rule, variant *analysis.Analyzer) *Rule {
	if !rule.extra {
		rule.Analyzer = variant
	}
	return rule
}
