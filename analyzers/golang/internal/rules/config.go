package rules

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/cgocall"
	"honnef.co/go/tools/analysis/facts/directives"
	"honnef.co/go/tools/analysis/facts/generated"
	"honnef.co/go/tools/config"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// ConfigName is the name of staticcheck's configuration files.
const ConfigName = config.ConfigName

// A Config is the rules that run in one folder, and their settings.
type Config struct {
	Key   string        // equal for equal configs
	Suite *driver.Suite // the same throughout a module

	// File is the configuration of golangci-lint that it follows, if any.
	File      *golangci.File
	ModuleDir string

	// Lacking lists the linters that File enables and that do not run here.
	// LackingSettings lists, as "linter.key", the settings that have no effect.
	Lacking, LackingSettings []string

	set         *Set
	rules       []*Rule
	linters     []*linter
	staticcheck config.Config
	moduleKey   string // stands for the linters and the file
}

// With returns the config that results from one more staticcheck.conf.
func (c *Config) With(name string, text []byte) (*Config, error) {
	var file config.Config
	if _, err := toml.Decode(decode.Text(text), &file); err != nil {
		return nil, fmt.Errorf("%s: %w; repair the file or remove it", name, err)
	}
	return c.withStaticcheck(c.staticcheck.Merge(file)), nil
}

func (c *Config) withStaticcheck(settings config.Config) *Config {
	next := *c
	next.staticcheck, next.rules = settings, nil
	for _, rule := range c.set.All {
		on := c.set.isOn(rule)
		if rule.staticcheck != nil {
			on = isChecked(settings.Checks, rule.Name) && !c.set.isDisabled(rule.Name)
		}
		if on {
			next.rules = append(next.rules, rule)
		}
	}
	next.setKey()
	return &next
}

func (c *Config) setKey() {
	key := cache.NewKey("go rules").Add(c.Suite.Key, c.moduleKey, c.staticcheck.String()).Add("unchecked", c.set.choice.Unchecked...)
	for _, rule := range c.rules {
		key.Add(rule.Name, rule.URL)
		rule.Flags.VisitAll(func(f *flag.Flag) { key.Add(f.Name, f.Value.String()) })
	}
	c.Key = key.String()
}

func suiteOf(rules []*Rule, instances []*linter) *driver.Suite {
	needs := map[*analysis.Analyzer]driver.Needs{}
	for _, rule := range rules {
		needs[rule.Analyzer] = rule.needs
	}
	for _, instance := range instances {
		for _, pass := range instance.Passes {
			needs[pass] = instance.Needs
		}
	}
	return driver.SuiteOf(passesOf(rules, instances), func(pass *analysis.Analyzer) driver.Needs {
		return cmp.Or(needs[pass], driver.KnownNeeds(pass))
	})
}

func passesOf(rules []*Rule, instances []*linter) (passes []*analysis.Analyzer) {
	for _, rule := range rules {
		passes = append(passes, rule.Analyzer)
	}
	for _, instance := range instances {
		passes = append(passes, instance.Passes...)
	}
	return passes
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

// Start prepares the config's rules on a package. The helpers that would read
// the disk, where another side may lie, get their results from here.
func (c *Config) Start(pkg *driver.Package) *driver.Run {
	generators := map[string]generated.Generator{}
	for _, source := range pkg.Sources() {
		if generator, ok := generatorOf(source.Text); ok {
			generators[source.Name] = generator
		}
	}
	given := map[*analysis.Analyzer]any{
		config.Analyzer:     &c.staticcheck,
		generated.Analyzer:  generators,
		directives.Analyzer: lintDirectives(pkg),
		linters.Files:       linters.SourcesOf(pkg),
	}
	if pkg.Types.Scope().Lookup("_Cgo_ptr") == nil { // cgo has not run
		given[cgocall.Analyzer] = nil
	}
	return pkg.Start(append(passesOf(c.rules, c.linters), linters.Files), given)
}

func generatorOf(text []byte) (generated.Generator, bool) {
	for line := range bytes.Lines(text) {
		by, ok := bytes.CutPrefix(line, []byte("// Code generated "))
		if !ok || !bytes.HasSuffix(bytes.TrimRight(line, "\r\n"), []byte(" DO NOT EDIT.")) {
			continue
		}
		for name, generator := range map[string]generated.Generator{
			"by goyacc": generated.Goyacc, "by cmd/cgo;": generated.Cgo,
			`by "stringer `: generated.Stringer, "by protoc-gen-go.": generated.ProtocGenGo,
		} {
			if bytes.HasPrefix(by, []byte(name)) {
				return generator, true
			}
		}
		return generated.Unknown, true
	}
	return generated.Unknown, false
}
