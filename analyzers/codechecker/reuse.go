package codechecker

import (
	"context"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
)

// An outcome holds as long as the source's outline stays the same and, under
// CTU, those of the sources that it really imported and the answers to "who
// defines this name?". The imports are known only after a run, so the cache has
// two steps: the source's own key leads to the lists of imports that runs have
// seen, and each list, taken with today's contents, makes the key of an outcome.

const (
	storedImports  = cache.Table[[][]string]("codechecker imports")
	storedOutcomes = cache.Table[diffgate.Outcome]("codechecker outcomes")

	importListsKept = 8
)

// A shelf is where the outcome of a source with certain imports is kept.
type shelf struct {
	key      string
	outlines []*cproject.Outline // of the source and its imports; none if one of them has none
}

// shelf reports false if the unit can no longer import all of paths.
func (r *runner) shelf(ctx context.Context, j *job, paths []string) (s shelf, ok bool) {
	var imports []*cproject.Source
	for _, path := range paths {
		i := slices.IndexFunc(j.reach, func(s *cproject.Source) bool { return s.Path == path })
		if i < 0 {
			return s, false
		}
		imports = append(imports, j.reach[i])
	}
	sources := append([]*cproject.Source{j.source}, imports...)
	key := cache.NewKey("codechecker outcome").Add(j.key)
	for _, source := range sources {
		key.Add("source", r.fineKey(ctx, source))
		s.outlines = append(s.outlines, r.outline(ctx, source))
	}
	if slices.Contains(s.outlines, nil) {
		s.outlines = nil
		for _, source := range sources {
			key.Add("exactly", source.Key)
		}
	}
	switch {
	case j.graph == nil:
	case j.graph.opaque:
		for _, source := range j.graph.offered {
			key.Add("may import", source.Key)
		}
	default:
		key.Add("definitions", j.graph.frontier(j.source, imports)...)
	}
	s.key = key.String()
	return s, true
}

// pack numbers a line by the first outline that has it, and its ordinal there.
func (s *shelf) pack(path string, line int) (int, bool) {
	for i, outline := range s.outlines {
		if ordinal, ok := outline.Ordinal(path, line); ok {
			return ordinal*len(s.outlines) + i, true
		}
	}
	return line, s.outlines == nil
}

func (s *shelf) unpack(path string, packed int) (int, bool) {
	if s.outlines == nil {
		return packed, true
	}
	return s.outlines[packed%len(s.outlines)].Line(path, packed/len(s.outlines))
}

func (r *runner) load(s shelf) (diffgate.Outcome, bool) {
	outcome, ok := storedOutcomes.Load(r.pass, s.key)
	if !ok {
		return outcome, false
	}
	return cproject.MapLines(outcome, s.unpack)
}

// reuse reports the units whose outcome is known, and returns the others.
func (r *runner) reuse(ctx context.Context, units []*diffgate.Unit) (rest []*diffgate.Unit) {
	for _, unit := range units {
		lists, _ := storedImports.Load(r.pass, jobOf(unit).key)
		reused := slices.ContainsFunc(lists, func(imports []string) bool {
			shelf, ok := r.shelf(ctx, jobOf(unit), imports)
			if !ok {
				return false
			}
			outcome, ok := r.load(shelf)
			if ok {
				r.pass.Logf("codechecker: %s (%s): neither its code nor what it imported has changed", unit.ID, r.pass.Side)
				outcome.Reused = true
				r.report(unit, outcome)
			}
			return ok
		})
		if !reused {
			rest = append(rest, unit)
		}
	}
	return rest
}

func (r *runner) remember(ctx context.Context, j *job, imports []string, outcome diffgate.Outcome) {
	shelf, ok := r.shelf(ctx, j, imports)
	if !ok {
		r.pass.Logf("codechecker: %s imported from beyond its reach: %s", j.source.ID, strings.Join(imports, " "))
		return
	}
	// Clang does not always find the same; what any run found is kept.
	if earlier, ok := r.load(shelf); ok {
		outcome.Findings = slices.Concat(outcome.Findings, slices.DeleteFunc(earlier.Findings, func(old diffgate.Finding) bool {
			return slices.ContainsFunc(outcome.Findings, func(f diffgate.Finding) bool { return compareFindings(f, old) == 0 })
		}))
	}
	packed, ok := cproject.MapLines(outcome, shelf.pack)
	if !ok {
		r.pass.Logf("codechecker: a finding of %s lies outside its outline", j.source.ID)
		return
	}
	lists, _ := storedImports.Load(r.pass, j.key)
	others := slices.DeleteFunc(lists, func(list []string) bool { return slices.Equal(list, imports) })
	storedOutcomes.Store(r.pass, shelf.key, packed)
	storedImports.Store(r.pass, j.key, append([][]string{imports}, others[:min(len(others), importListsKept-1)]...))
}
