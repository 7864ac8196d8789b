package builtin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

// A Request is what decides the analyzers of a run.
type Request struct {
	Config    *config.Config
	Analyzers []string // from the command line; they replace those of Config
	Variants  []string // none means all

	// What a team's own binary adds.
	Own    []*diffgate.Analyzer
	Passes []*analysis.Analyzer
}

// A Selection is the analyzers of a run.
type Selection struct {
	Analyzers []*diffgate.Analyzer

	setups map[*diffgate.Analyzer]*Setup // of the built-in ones
}

// Choose makes the analyzers of a run: once for each variant that changes
// their settings, or else once.
func Choose(r Request, head *diffgate.Tree) (*Selection, error) {
	variants, label, err := r.chooseVariants()
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(slices.Clone(head.Files()), func(f diffgate.File) bool { return !head.HoldsUnits(f.Path) })
	setups := []*Setup{r.newSetup("", head, files)}
	for _, variant := range variants {
		setups = append(setups, r.newSetup(variant, head, files))
	}
	others, err := toolAnalyzers(setups[0])
	if err != nil {
		return nil, err
	}
	for _, own := range r.Own {
		others = append(others, new(*own))
	}
	asked, err := r.asked(others)
	if err != nil {
		return nil, err
	}

	s := &Selection{setups: map[*diffgate.Analyzer]*Setup{}}
	for _, d := range All {
		for _, setup := range setups {
			setup.Asked = asked
			if r.applies(d, setup.Variant) && (slices.Contains(asked, d.Name) || asked == nil && d.IsDefault(setup)) {
				analyzer := d.New(setup)
				analyzer.Variant = cmp.Or(setup.Variant, label)
				s.Analyzers, s.setups[analyzer] = append(s.Analyzers, analyzer), setup
			}
		}
	}
	for _, other := range others {
		if asked == nil || slices.Contains(asked, other.Name) {
			other.Variant = cmp.Or(other.Variant, label)
			s.Analyzers = append(s.Analyzers, other)
		}
	}
	return s, nil
}

// Every returns the named analyzers, or all, for their rules alone.
func Every(r Request) (analyzers []*diffgate.Analyzer, err error) {
	r.Config = cmp.Or(r.Config, &config.Config{})
	asked, err := r.asked(r.Own)
	for _, d := range All {
		analyzers = append(analyzers, d.New(r.newSetup("", nil, nil)))
	}
	return slices.DeleteFunc(append(analyzers, r.Own...), func(analyzer *diffgate.Analyzer) bool {
		return asked != nil && !slices.Contains(asked, analyzer.Name)
	}), err
}

// RunsPrograms reports whether listing an analyzer's rules starts a program.
func RunsPrograms(analyzer *diffgate.Analyzer) bool {
	d := Find(analyzer.Name)
	return d != nil && d.Programs != nil
}

func (r *Request) newSetup(variant string, head *diffgate.Tree, files []diffgate.File) *Setup {
	return &Setup{
		Variant: variant, Sections: r.Config.Variants[variant].Over(r.Config.Sections), Rules: r.Config.Rules,
		Passes: r.Passes, Head: head, Files: files, HasVariants: len(r.Variants)+len(r.Config.Variants) > 0,
	}
}

// applies reports whether an analyzer runs in a variant, or for "" with the
// file's own settings.
func (r *Request) applies(d *Descriptor, variant string) bool {
	isVaried := slices.ContainsFunc(slices.Collect(maps.Values(r.Config.Variants)), d.isVariedBy)
	if !isVaried || variant == "" {
		return !isVaried && variant == ""
	}
	// A variant that names no section is the file's own settings.
	own := r.Config.Variants[variant]
	return d.isVariedBy(own) || own.IsEmpty()
}

// chooseVariants returns the variants to run or, if the jobs of a matrix differ
// only in what is installed, the label of this one.
func (r *Request) chooseVariants() (variants []string, label string, err error) {
	known := slices.Sorted(maps.Keys(r.Config.Variants))
	switch {
	case len(r.Variants) == 0:
		return known, "", nil
	case len(known) == 0 && len(r.Variants) == 1:
		return nil, r.Variants[0], nil
	}
	for _, name := range r.Variants {
		if !slices.Contains(known, name) {
			return nil, "", config.Unknown("variant", name, known)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(r.Variants))), "", nil
}

// asked returns the names of the wanted analyzers, or nil for the default set.
func (r *Request) asked(others []*diffgate.Analyzer) (names []string, err error) {
	var known []string
	for _, d := range All {
		known = append(known, d.Name)
	}
	for _, other := range others {
		known = append(known, other.Name)
	}
	lists := r.Analyzers
	if len(lists) == 0 {
		lists = r.Config.Analyzers
	}
	for _, name := range strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(known, name) {
			return nil, config.Unknown("analyzer", name, known)
		}
		names = append(names, name)
	}
	return names, nil
}
