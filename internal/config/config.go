// Package config reads .diffgate.yml.
package config

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/analyzers/clangtidy"
	"github.com/diffgate/diffgate/analyzers/codechecker"
	"github.com/diffgate/diffgate/analyzers/command"
	"github.com/diffgate/diffgate/analyzers/compiler"
	"github.com/diffgate/diffgate/analyzers/cppcheck"
	"github.com/diffgate/diffgate/analyzers/golang"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
)

// FileNames are the names under which the file is looked for in the root.
var FileNames = []string{".diffgate.yml", ".diffgate.yaml"}

// Config is the whole file. The tag "values" lists what a key may hold.
type Config struct {
	Analyzers []string `yaml:"analyzers,omitempty,flow"`
	FailOn    string   `yaml:"fail-on,omitempty" values:"error,warning,note,never"`
	OnFailure string   `yaml:"on-failure,omitempty" values:"new,any"`
	Exclude   []Glob   `yaml:"exclude,omitempty"`
	Include   []string `yaml:"include,omitempty" values:"generated,vendored"`
	Rules     []Rule   `yaml:"rules,omitempty"`

	Timeout   Duration `yaml:"timeout,omitempty"`
	CacheSize Size     `yaml:"cache-size,omitempty"`

	Sections `yaml:",inline"`
	Tools    map[string]command.Options `yaml:"tools,omitempty"`

	// Variants holds, for each variant, the sections that it names, laid over
	// the file's own.
	Variants map[string]Sections `yaml:"variants,omitempty"`
}

// Sections are the analyzers' settings. An absent section is nil.
type Sections struct {
	Go *golang.Options `yaml:"go,omitempty"`
	C  *C              `yaml:"c,omitempty"`
	CI *ci.Options     `yaml:"ci,omitempty"`
}

// C is the settings of the analyzers of C and C++.
type C struct {
	cproject.Options `yaml:",inline"`

	Cppcheck    *cppcheck.Options    `yaml:"cppcheck,omitempty"`
	CodeChecker *codechecker.Options `yaml:"codechecker,omitempty"`
	ClangTidy   *clangtidy.Options   `yaml:"clang-tidy,omitempty"`
	Compiler    *compiler.Options    `yaml:"compiler,omitempty"`
}

// A Rule sets the severity of some rules in some files.
type Rule struct {
	Match    Glob   `yaml:"match" required:"true"`
	Paths    []Glob `yaml:"paths,omitempty"`
	Severity string `yaml:"severity" required:"true" values:"error,warning,note,off"`
}

// Policy returns the settings that decide which findings count.
func (c *Config) Policy() diffgate.Policy {
	policy := diffgate.Policy{
		FailOn:           diffgate.FailOn(c.FailOn),
		FailOnAnyFailure: c.OnFailure == "any",
		Exclude:          patterns(c.Exclude),
		ReportGenerated:  slices.Contains(c.Include, "generated"),
		ReportVendored:   slices.Contains(c.Include, "vendored"),
	}
	for _, rule := range c.Rules {
		policy.Overrides = append(policy.Overrides,
			diffgate.Override{Match: string(rule.Match), Paths: patterns(rule.Paths), Severity: diffgate.Severity(rule.Severity)})
	}
	return policy
}

// TimeLimit returns the time that a tool gets for one unit, or 0 for the default.
func (c *Config) TimeLimit() time.Duration { return time.Duration(c.Timeout) }

// VariantNames returns the names of the variants, sorted.
func (c *Config) VariantNames() []string { return slices.Sorted(maps.Keys(c.Variants)) }

// Unknown returns the error for a name that is not among the known ones.
func Unknown(what, name string, known []string) error {
	return fmt.Errorf("unknown %s %q: %s", what, name, suggest(name, known))
}
