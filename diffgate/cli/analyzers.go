package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/analyzers/clangtidy"
	"github.com/diffgate/diffgate/analyzers/codechecker"
	"github.com/diffgate/diffgate/analyzers/command"
	"github.com/diffgate/diffgate/analyzers/compiler"
	"github.com/diffgate/diffgate/analyzers/cppcheck"
	"github.com/diffgate/diffgate/analyzers/golang"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/config"
)

// A wiring is the settings from which the analyzers of one variant are made.
type wiring struct {
	config.Sections
	variant string
	named   config.Sections // the sections that the variant itself names
	passes  []*analysis.Analyzer
	files   []diffgate.File
	project *cproject.Project
}

// A builtin is an analyzer that comes with diffgate.
type builtin struct {
	name      string
	isVaried  func(config.Sections) bool // by a variant that names these sections
	isDefault func(*wiring) bool
	make      func(*wiring) *diffgate.Analyzer
}

var builtins = []builtin{
	{"go", hasGo, func(w *wiring) bool { return w.Go != nil || slices.ContainsFunc(w.files, isGo) },
		func(w *wiring) *diffgate.Analyzer { return golang.New(orZero(w.Go), w.passes...) }},
	{"cppcheck", hasC, func(w *wiring) bool { return w.c().Cppcheck != nil || cproject.Present(w.files) },
		func(w *wiring) *diffgate.Analyzer { return cppcheck.New(w.project, orZero(w.c().Cppcheck)) }},
	{"codechecker", hasC, func(w *wiring) bool { return w.c().CodeChecker != nil },
		func(w *wiring) *diffgate.Analyzer { return codechecker.New(w.project, orZero(w.c().CodeChecker)) }},
	{"clang-tidy", hasC, func(w *wiring) bool { return w.c().ClangTidy != nil },
		func(w *wiring) *diffgate.Analyzer { return clangtidy.New(w.project, orZero(w.c().ClangTidy)) }},
	{"compiler", hasC, func(w *wiring) bool { return w.c().Compiler != nil },
		func(w *wiring) *diffgate.Analyzer { return compiler.New(w.project, orZero(w.c().Compiler)) }},
	// Only reading a file tells a script, which this analyzer does anyway.
	{"ci", hasCI, func(*wiring) bool { return true },
		func(w *wiring) *diffgate.Analyzer { return ci.New(orZero(w.CI)) }},
}

func hasGo(s config.Sections) bool { return s.Go != nil }
func hasC(s config.Sections) bool  { return s.C != nil }
func hasCI(s config.Sections) bool { return s.CI != nil }

func isGo(file diffgate.File) bool {
	return path.Base(file.Path) == "go.mod" || path.Ext(file.Path) == ".go"
}

func (w *wiring) c() config.C { return orZero(w.C) }

func orZero[T any](section *T) T { return *cmp.Or(section, new(T)) }

func (a *app) newWiring(c *config.Config, variant string, files []diffgate.File) *wiring {
	named := c.Variants[variant]
	w := &wiring{variant: variant, named: named, passes: a.Passes, files: files}
	w.Sections = config.Sections{Go: cmp.Or(named.Go, c.Go), C: cmp.Or(named.C, c.C), CI: cmp.Or(named.CI, c.CI)}
	w.project = cproject.New(w.c().Options)
	// Giving an optional rule a severity switches it on.
	for _, rule := range c.Rules {
		if name, ok := strings.CutPrefix(string(rule.Match), "go/"); ok && rule.Severity != "off" && !strings.ContainsAny(name, "*?[{") {
			options := orZero(w.Go)
			options.Enable = append(slices.Clip(options.Enable), name)
			w.Go = &options
		}
	}
	return w
}

// chooseAnalyzers makes the analyzers of a run: once for each variant that
// changes their settings, or else once.
func (a *app) chooseAnalyzers(s *setup, head *diffgate.Tree) ([]*diffgate.Analyzer, error) {
	variants, label, err := s.chooseVariants()
	if err != nil {
		return nil, err
	}
	others, err := a.otherAnalyzers(s.config)
	if err != nil {
		return nil, err
	}
	wanted, err := s.wantedNames(others)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(slices.Clone(head.Files()), func(f diffgate.File) bool { return !head.HoldsUnits(f.Path) })
	s.wirings = []*wiring{a.newWiring(s.config, "", files)}
	for _, variant := range variants {
		s.wirings = append(s.wirings, a.newWiring(s.config, variant, files))
	}
	var chosen []*diffgate.Analyzer
	for _, b := range builtins {
		for _, w := range s.wirings {
			isCovered := slices.ContainsFunc(slices.Collect(maps.Values(s.config.Variants)), b.isVaried)
			// A variant that names no section is the file's own settings.
			applies := isCovered && w.variant != "" && (b.isVaried(w.named) || w.named == config.Sections{}) || !isCovered && w.variant == ""
			if applies && (slices.Contains(wanted, b.name) || wanted == nil && b.isDefault(w)) {
				analyzer := b.make(w)
				analyzer.Variant = cmp.Or(w.variant, label)
				chosen = append(chosen, analyzer)
			}
		}
	}
	for _, other := range others {
		if wanted == nil || slices.Contains(wanted, other.Name) {
			other.Variant = cmp.Or(other.Variant, label)
			chosen = append(chosen, other)
		}
	}
	return chosen, nil
}

// chooseVariants returns the variants to run or, if the jobs of a matrix differ
// only in what is installed, the label of this one.
func (s *setup) chooseVariants() (variants []string, label string, err error) {
	known := s.config.VariantNames()
	switch {
	case len(s.variants) == 0:
		return known, "", nil
	case len(known) == 0 && len(s.variants) == 1:
		return nil, s.variants[0], nil
	}
	for _, name := range s.variants {
		if !slices.Contains(known, name) {
			return nil, "", config.Unknown("variant", name, known)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(s.variants))), "", nil
}

// otherAnalyzers returns those that the configuration or the binary's own main defines.
func (a *app) otherAnalyzers(c *config.Config) (others []*diffgate.Analyzer, err error) {
	for _, name := range slices.Sorted(maps.Keys(c.Tools)) {
		if slices.ContainsFunc(builtins, func(b builtin) bool { return b.name == name }) {
			return nil, fmt.Errorf("tools.%s has the name of a built-in analyzer: rename it", name)
		}
		tool, err := command.New(name, c.Tools[name])
		if err != nil {
			return nil, err
		}
		others = append(others, tool)
	}
	for _, own := range a.Analyzers {
		others = append(others, new(*own))
	}
	return others, nil
}

// wantedNames returns nil if the default set is wanted.
func (s *setup) wantedNames(others []*diffgate.Analyzer) (wanted []string, err error) {
	var known []string
	for _, b := range builtins {
		known = append(known, b.name)
	}
	for _, other := range others {
		known = append(known, other.Name)
	}
	asked := s.analyzers
	if len(asked) == 0 {
		asked = s.config.Analyzers
	}
	for _, name := range strings.FieldsFunc(strings.Join(asked, ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(known, name) {
			return nil, config.Unknown("analyzer", name, known)
		}
		wanted = append(wanted, name)
	}
	return wanted, nil
}
