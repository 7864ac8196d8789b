package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/config"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
	"github.com/diffgate/diffgate/diffgate"
)

// A Choice is what the gate's configuration says about rules.
type Choice struct {
	Enable, Disable []string
	Unchecked       []string                     // functions that errcheck leaves alone
	Settings        map[string]golangci.Settings // by linter

	// Delegate leaves to golangci-lint itself the linters that lack a setting here.
	Delegate bool
}

// A Set is all the rules that an analyzer knows, besides those of package linters.
type Set struct {
	All []*Rule

	choice Choice
	root   func() *Config
}

// New returns the rules that are built in, and the extra ones.
func New(choice Choice, extra []*analysis.Analyzer) (*Set, error) {
	if err := analysis.Validate(extra); err != nil {
		return nil, fmt.Errorf("an extra pass is not valid: %w", err)
	}
	s := &Set{All: catalog(choice.Unchecked), choice: choice}
	for _, pass := range extra {
		rule := s.find(pass.Name)
		if rule == nil {
			rule = &Rule{upstream: pass}
			s.All = append(s.All, rule)
		} else if rule.upstream != pass {
			return nil, fmt.Errorf("two passes are named %s; rename the extra one", pass.Name)
		}
		rule.Analyzer, rule.extra, rule.optional, rule.needs.Disk = pass, true, false, driver.TreeOnDisk
	}
	s.root = sync.OnceValue(func() *Config { return s.newDefault(nil, "") })
	return s, s.validate()
}

func (s *Set) validate() error {
	for _, pattern := range slices.Concat(s.choice.Enable, s.choice.Disable) {
		if !slices.ContainsFunc(s.All, func(r *Rule) bool { return matches(pattern, r.Name) }) && !s.isLinterRule(pattern) {
			return fmt.Errorf("go.enable or go.disable: no rule matches %q; diffgate rules lists them", pattern)
		}
	}
	for name := range s.choice.Settings {
		if s.findLinter(name) == nil {
			return fmt.Errorf("go.settings: %q is not among the linters that take settings there; diffgate explain go/NAME lists a linter's", name)
		}
	}
	return nil
}

func (s *Set) isOn(rule *Rule) bool {
	return (!rule.optional || anyMatches(s.choice.Enable, rule.Name)) && !s.isDisabled(rule.Name)
}

func (s *Set) isDisabled(name string) bool { return anyMatches(s.choice.Disable, name) }

func (s *Set) find(name string) *Rule {
	if i := slices.IndexFunc(s.All, func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return s.All[i]
	}
	return nil
}

// Describe documents a rule.
func (s *Set) Describe(id string) diffgate.Rule {
	if rule := s.find(id); rule != nil {
		return rule.Describe()
	}
	name, check, _ := strings.Cut(id, "/")
	if linter := s.findLinter(name); linter != nil {
		return describeLinter(linter, findCheck(linter, check))
	}
	return diffgate.Rule{ID: id}
}

// DescribeAll documents every rule.
func (s *Set) DescribeAll() (all []diffgate.Rule) {
	for _, rule := range s.All {
		all = append(all, rule.Describe())
	}
	for _, linter := range linters.All {
		if s.findLinter(linter.Name) == nil {
			continue
		}
		for _, check := range append([]linters.Check{{}}, checksOf(linter)...) {
			all = append(all, describeLinter(linter, check))
		}
	}
	return all
}

// Default returns the config without linters and without any staticcheck.conf.
func (s *Set) Default() *Config { return s.root() }

// For returns the config of a module that follows no .golangci.yml.
func (s *Set) For(module Module) (*Config, error) {
	builder := s.newBuilder(module, nil)
	if err := builder.addChosenLinters(); err != nil {
		return nil, err
	}
	if len(builder.linters) == 0 {
		return s.Default(), nil
	}
	c := s.newDefault(builder.linters, builder.key.String())
	c.LackingSettings = builder.LackingSettings
	return c, nil
}

func (s *Set) newDefault(instances []*linter, key string) *Config {
	c := &Config{set: s, linters: instances, moduleKey: key}
	var possible []*Rule // staticcheck.conf can switch on any of staticcheck's
	defaults := config.DefaultConfig
	defaults.Checks = nil
	for _, rule := range s.All {
		if s.isOn(rule) || rule.staticcheck != nil && !s.isDisabled(rule.Name) {
			possible = append(possible, rule)
		}
		if s.isOn(rule) && rule.staticcheck != nil {
			defaults.Checks = append(defaults.Checks, rule.Name)
		}
	}
	c.Suite = suiteOf(possible, instances)
	return c.withStaticcheck(defaults)
}

// matches follows staticcheck: case does not count, "all" matches any name,
// and "S*" matches S1000 but not SA1000.
func matches(pattern, name string) bool {
	pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	prefix, open := strings.CutSuffix(pattern, "*")
	digit := strings.IndexFunc(name, unicode.IsDigit)
	switch {
	case pattern == "all" || pattern == "*":
		return true
	case !open:
		return pattern == name
	case digit > 0 && !strings.ContainsFunc(prefix, unicode.IsDigit):
		return name[:digit] == prefix
	}
	return digit > 0 && strings.HasPrefix(name, prefix)
}

func anyMatches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
}
