package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// A linter is one of package linters, set up for a module. Its rules are named
// "misspell", or "gosec/G304" where it has many checks.
type linter struct {
	*linters.Instance
	only []string // the checks that are wanted, where not all are
}

// findLinter returns nil also where a team's extra pass has taken the name.
func (s *Set) findLinter(name string) *linters.Linter {
	if s.find(name) != nil {
		return nil
	}
	return linters.Find(name)
}

func (s *Set) isLinterRule(id string) bool {
	name, check, hasCheck := strings.Cut(id, "/")
	l := s.findLinter(name)
	if l == nil || !hasCheck {
		return l != nil
	}
	return l.HasChecks && (l.Checks == nil || findCheck(l, check).Summary != "")
}

var checkLists cache.Flights[*linters.Linter, []linters.Check]

func checksOf(l *linters.Linter) []linters.Check {
	if l.Checks == nil {
		return nil
	}
	checks, _ := checkLists.Do(l, func() ([]linters.Check, error) { return l.Checks(), nil })
	return checks
}

// findCheck returns a check with a name alone if the linter does not list it.
func findCheck(l *linters.Linter, name string) linters.Check {
	if i := slices.IndexFunc(checksOf(l), func(c linters.Check) bool { return c.Name == name }); i >= 0 {
		return checksOf(l)[i]
	}
	return linters.Check{Name: name}
}

// describeLinter documents a check or, given an empty one, the linter as a whole.
func describeLinter(l *linters.Linter, check linters.Check) diffgate.Rule {
	rule := diffgate.Rule{
		ID: path.Join(l.Name, check.Name), Severity: diffgate.SeverityWarning, Summary: cmp.Or(check.Summary, l.Summary), URL: l.URL,
		Help: fmt.Sprintf("It runs where a .golangci.yml enables %s, or go.enable names it.", l.Name),
		Bad:  strings.TrimSpace(check.Bad), Good: strings.TrimSpace(check.Good),
		Optional: true, Measures: l.Measures || check.Measures, Unanimous: l.Unanimous,
	}
	if keys := l.Settings(); len(keys) > 0 {
		rule.Help += "\n\nIts settings are golangci-lint's, in that file or under go.settings: " + strings.Join(keys, ", ") + "."
	}
	if rule.Bad != "" {
		rule.Language = "go"
	}
	for _, other := range l.YieldsTo {
		rule.YieldsTo = append(rule.YieldsTo, "go/"+other)
	}
	return rule
}

// A Module is where a config holds.
type Module struct {
	Path, Dir string
	Go        string                            // the version, such as 1.24
	Read      func(path string) ([]byte, error) // a file of the repository that a setting names
}

// A builder puts a module's config together.
type builder struct {
	*Config
	env linters.Env
	key *cache.Key
}

func (s *Set) newBuilder(module Module, file *golangci.File) *builder {
	b := &builder{Config: &Config{set: s, File: file, ModuleDir: module.Dir}}
	b.env = linters.Env{Module: module.Path, ModuleDir: module.Dir, Go: module.Go, Base: ".", ConfigDir: "."}
	b.key = cache.NewKey("go linters").Add(module.Path, module.Dir, module.Go, fmt.Sprint(s.choice))
	if file != nil {
		b.env.Go, b.env.Base, b.env.ConfigDir = cmp.Or(file.Go, module.Go), file.Base(module.Dir), path.Dir(file.Path)
		b.key.Add(file.Path, file.Hash)
	}
	b.env.Read = func(name string) ([]byte, error) {
		text, err := module.Read(name)
		b.key.Add(name, string(text))
		return text, err
	}
	return b
}

// addChosenLinters adds those that the gate's configuration names, whole or by
// some checks. No pattern enables one: "all" would bring a hundred.
func (b *builder) addChosenLinters() error {
	for _, l := range linters.All {
		var only []string
		for _, id := range b.set.choice.Enable {
			if name, check, _ := strings.Cut(id, "/"); name == l.Name {
				only = append(only, check)
			}
		}
		if len(only) == 0 || b.set.findLinter(l.Name) == nil || b.File != nil && b.File.Enables(l.Name) {
			continue
		}
		if slices.Contains(only, "") {
			only = nil
		}
		if err := b.addLinter(l, only); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addLinter(l *linters.Linter, only []string) error {
	if b.set.isDisabled(l.Name) {
		return nil
	}
	settings, ok := b.set.choice.Settings[l.Name]
	source := "go.settings"
	if !ok && b.File != nil {
		settings, source = b.File.Settings[l.Name], b.File.Path
	}
	env := b.env
	env.Only = only
	instance, err := l.New(settings, env)
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	if b.runsHere(l.Name, instance.Lacking) {
		b.linters = append(b.linters, &linter{instance, only})
	}
	return nil
}

// runsHere notes the settings that a linter lacks, and reports whether it is to run without them.
func (b *builder) runsHere(name string, lacking []string) bool {
	if len(lacking) > 0 && b.set.choice.Delegate && b.File != nil && b.File.Enables(name) {
		b.Lacking = append(b.Lacking, name)
		return false
	}
	for _, key := range slices.Sorted(slices.Values(lacking)) {
		b.LackingSettings = append(b.LackingSettings, name+"."+key)
	}
	return true
}
