package rules

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/config"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// ConfigName is the name of staticcheck's configuration files.
const ConfigName = config.ConfigName

// A Choice is what the gate's configuration says about rules.
type Choice struct {
	Enable, Disable []string
	Unchecked       []string // functions that errcheck leaves alone
}

// A Set is all the rules that an analyzer knows.
type Set struct {
	All []*Rule

	// Suite holds the producers of facts for any rule that may run, and
	// SuiteKey identifies it.
	Suite    *driver.Suite
	SuiteKey string

	// OwnFacts says that extra passes bring producers of their own, which must
	// see the whole of each dependency.
	OwnFacts bool

	choice Choice
	root   *Config
}

// New returns the rules that are built in, and the extra ones.
func New(choice Choice, extra []*analysis.Analyzer) (*Set, error) {
	if err := analysis.Validate(extra); err != nil {
		return nil, fmt.Errorf("an extra pass is not valid: %w", err)
	}
	s := &Set{All: catalog(choice.Unchecked), choice: choice}
	for _, pass := range extra {
		switch known := s.Find(pass.Name); {
		case known == nil:
			s.All = append(s.All, &Rule{Analyzer: pass})
		case known.Analyzer == pass:
			known.optional = false
		default:
			return nil, fmt.Errorf("two passes are named %s; rename the extra one", pass.Name)
		}
	}
	for _, pattern := range slices.Concat(choice.Enable, choice.Disable) {
		if !slices.ContainsFunc(s.All, func(r *Rule) bool { return matches(pattern, r.Name) }) {
			return nil, fmt.Errorf("go.enable or go.disable: no rule matches %q; diffgate rules lists them", pattern)
		}
	}

	var possible []*analysis.Analyzer // staticcheck.conf can switch on any of staticcheck's
	for _, rule := range s.All {
		if s.isOn(rule) || rule.staticcheck != nil && !anyMatches(choice.Disable, rule.Name) {
			possible = append(possible, rule.Analyzer)
		}
	}
	s.Suite = driver.NewSuite(possible)
	s.SuiteKey = addPasses(cache.NewKey("go suite"), s.Suite.Producers).String()
	builtIn := driver.NewSuite(passesOf(catalog(nil))).Producers
	s.OwnFacts = slices.ContainsFunc(s.Suite.Producers, func(pass *analysis.Analyzer) bool { return !slices.Contains(builtIn, pass) })

	defaults := config.DefaultConfig
	defaults.Checks = nil
	for _, rule := range s.All {
		if rule.staticcheck != nil && s.isOn(rule) {
			defaults.Checks = append(defaults.Checks, rule.Name)
		}
	}
	s.root = s.newConfig(defaults)
	return s, nil
}

func addPasses(key *cache.Key, passes []*analysis.Analyzer) *cache.Key {
	for _, pass := range passes {
		key.Add(pass.Name, pass.URL)
		pass.Flags.VisitAll(func(f *flag.Flag) { key.Add(f.Name, f.Value.String()) })
	}
	return key
}

func (s *Set) isOn(rule *Rule) bool {
	return (!rule.optional || anyMatches(s.choice.Enable, rule.Name)) && !anyMatches(s.choice.Disable, rule.Name)
}

// Find returns the rule of a name, or nil.
func (s *Set) Find(name string) *Rule {
	if i := slices.IndexFunc(s.All, func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return s.All[i]
	}
	return nil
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

// A Config is the rules that run in one folder, and their settings.
type Config struct {
	Key string // equal for equal configs

	set         *Set
	rules       []*Rule
	staticcheck config.Config
}

// Default returns the config of a folder without any staticcheck.conf.
func (s *Set) Default() *Config { return s.root }

// With returns the config that results from one more staticcheck.conf.
func (c *Config) With(name string, text []byte) (*Config, error) {
	var file config.Config
	if _, err := toml.Decode(decode.Text(text), &file); err != nil {
		return nil, fmt.Errorf("%s: %w; repair the file or remove it", name, err)
	}
	return c.set.newConfig(c.staticcheck.Merge(file)), nil
}

func (s *Set) newConfig(settings config.Config) *Config {
	c := &Config{set: s, staticcheck: settings}
	for _, rule := range s.All {
		on := s.isOn(rule)
		if rule.staticcheck != nil {
			on = isChecked(settings.Checks, rule.Name) && !anyMatches(s.choice.Disable, rule.Name)
		}
		if on {
			c.rules = append(c.rules, rule)
		}
	}
	key := cache.NewKey("go rules").Add(s.SuiteKey, settings.String()).Add("unchecked", s.choice.Unchecked...)
	c.Key = addPasses(key, passesOf(c.rules)).String()
	return c
}

// isChecked reads a list of staticcheck's, in which later entries win.
func isChecked(checks []string, name string) bool {
	for _, check := range slices.Backward(checks) {
		if pattern, off := strings.CutPrefix(check, "-"); strings.EqualFold(pattern, name) ||
			(pattern == "all" || strings.HasSuffix(pattern, "*")) && matches(pattern, name) {
			return !off
		}
	}
	return false
}

func passesOf(rules []*Rule) (passes []*analysis.Analyzer) {
	for _, rule := range rules {
		passes = append(passes, rule.Analyzer)
	}
	return passes
}
