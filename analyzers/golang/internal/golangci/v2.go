package golangci

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// v2File holds the keys that decide what is found. Those for output, caps and
// "new-from" are left out: the gate does that work itself.
type v2File struct {
	Linters struct {
		Default         string
		Enable, Disable []string
		Settings        map[string]Settings
		Exclusions      struct {
			Generated          string
			Presets            []string
			Rules              []ruleSection
			Paths, PathsExcept []string
		}
	}
	Formatters struct {
		Enable     []string
		Settings   map[string]Settings
		Exclusions struct{ Paths []string }
	}
	Severity struct {
		Default string
		Rules   []ruleSection
	}
}

func (f *File) readV2(document Settings) error {
	var v v2File
	if _, err := document.Decode(&v); err != nil {
		return err
	}
	linters, exclusions := &v.Linters, &v.Linters.Exclusions
	if err := cmp.Or(
		oneOf("linters.default", linters.Default, "standard", "none", "all", "fast"),
		oneOf("linters.exclusions.generated", exclusions.Generated, "strict", "lax", "disable"),
	); err != nil {
		return err
	}
	if i := slices.IndexFunc(linters.Enable, IsFormatter); i >= 0 {
		return fmt.Errorf("%s is a formatter, and belongs under formatters.enable", linters.Enable[i])
	}
	defaults := map[string][]string{"": standard, "standard": standard, "all": slices.Concat(fast, slow), "fast": fast}[linters.Default]
	if linters.Default == "all" {
		defaults = slices.AppendSeq(defaults, maps.Keys(linters.Settings["custom"]))
	}
	f.choose(slices.Concat(defaults, linters.Enable, v.Formatters.Enable), linters.Disable)
	f.addSettings(linters.Settings)
	f.addSettings(v.Formatters.Settings)

	c := &compiler{}
	f.generated = cmp.Or(exclusions.Generated, "strict")
	f.paths = c.patterns("linters.exclusions.paths", exclusions.Paths)
	f.pathsExcept = c.patterns("linters.exclusions.paths-except", exclusions.PathsExcept)
	f.exclusions = c.rules("linters.exclusions.rules", exclusions.Rules, 2)
	for _, pattern := range c.patterns("formatters.exclusions.paths", v.Formatters.Exclusions.Paths) {
		f.exclusions = append(f.exclusions, rule{linters: formatters, path: pattern})
	}
	for _, name := range exclusions.Presets {
		if err := oneOf("a preset of exclusions", name, "comments", "std-error-handling", "common-false-positives", "legacy"); err != nil {
			return err
		}
	}
	f.addPresets(func(p preset) bool { return slices.Contains(exclusions.Presets, p.group) })
	f.severities = append(c.rules("severity.rules", v.Severity.Rules, 1), rule{severity: v.Severity.Default})
	return c.err
}

func (f *File) addSettings(byLinter map[string]Settings) {
	for name, settings := range byLinter {
		f.Settings[strings.ToLower(name)] = settings
	}
}
