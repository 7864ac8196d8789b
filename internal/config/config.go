// Package config reads .diffgate.yml. It knows the gate's own keys; those of
// the analyzers are declared to it as a [Schema].
package config

import (
	"slices"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

// FileNames are the names under which the file is looked for in the root.
var FileNames = []string{".diffgate.yml", ".diffgate.yaml"}

// Config is the whole file.
type Config struct {
	General
	Sections Sections

	// Variants holds, for each variant, the sections that it names, laid over
	// the file's own.
	Variants map[string]Sections
}

// General is the keys of the gate itself.
type General struct {
	// Analyzers are those to run. By default the repository's files decide.
	Analyzers []string `yaml:"analyzers,omitempty,flow"`

	// FailOn is the lowest severity of a new finding that fails the gate.
	FailOn string `yaml:"fail-on,omitempty" values:"error,warning,note,never"`

	// OnFailure says whether an old limit of an analyzer's parser blocks.
	OnFailure string `yaml:"on-failure,omitempty" values:"new,any"`

	// OnGap says which changed lines that were not analysed block.
	OnGap string `yaml:"on-gap,omitempty" values:"auto,any,never"`

	// Exclude names files that hold no units and no findings.
	Exclude []Glob `yaml:"exclude,omitempty"`

	// Include brings back the findings in files that are left out by default.
	Include []string `yaml:"include,omitempty" values:"generated,vendored"`

	// Rules set severities by rule and path. Later entries win.
	Rules []Rule `yaml:"rules,omitempty"`

	// Timeout is the time that a tool gets for one unit.
	Timeout Duration `yaml:"timeout,omitempty"`

	// ProofTime is the time that a failing run may spend on proving causes and
	// checking fixes, or "off".
	ProofTime Budget `yaml:"proof-time,omitempty"`

	// CacheSize is the size of the cache.
	CacheSize Size `yaml:"cache-size,omitempty"`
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
		OnGap:            diffgate.OnGap(c.OnGap),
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
