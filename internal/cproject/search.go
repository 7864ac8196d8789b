package cproject

// A change may lie in a branch that the build does not take, or in a header
// that it does not include. The head is then searched for macros that switch
// that code on (cpp.Unit.Steer), and both sides get a further, speculative
// source with those macros, so that what was there before stays old.
//
// Each configuration is found for one branch. Steering into several at once
// would save runs, but would mix the code of two platforms and find defects
// that neither has.

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/c/directive"
	"github.com/diffgate/diffgate/internal/cache"
)

const (
	maxIncluders      = 6  // that are asked whether they read a header's branch
	maxConfigurations = 16 // for one changed file
)

// A plan is what the head's change needs besides the build's own sources.
type plan struct {
	configurations []configuration
	readers        []string // the IDs of sources that read a changed header's functions

	witnesses map[string]bool // the IDs of sources that read changed lines of a header
	unsettled []string        // the files with changed lines that only some other source may read
}

type configuration struct {
	id   string // of a source
	pins []cpp.Pin
}

// Configurations returns the speculative sources of a side.
func (s *Side) Configurations(ctx context.Context) (sources []*Source) {
	seen := map[string]bool{}
	for _, c := range s.plan(ctx).configurations {
		// A macro that the user has set for an analyzer stays as it is.
		if slices.ContainsFunc(c.pins, func(pin cpp.Pin) bool { return slices.Contains(s.extra, "-U"+pin.Name) }) {
			continue
		}
		for _, source := range s.counterparts(c.id) {
			if pinned := source.with(c.pins); !seen[pinned.ID] {
				seen[pinned.ID], sources = true, append(sources, pinned)
			}
		}
	}
	return sources
}

// CompilableConfigurations returns those that a compiler could read: they have
// macros of their own, and are in the language that their flags are for.
func (s *Side) CompilableConfigurations(ctx context.Context) []*Source {
	if !s.HasDatabase() {
		return nil
	}
	return slices.DeleteFunc(s.Configurations(ctx), func(source *Source) bool {
		return len(source.Pins) == 0 || source.IsCUDA() || slices.ContainsFunc(source.Pins, makesCXX)
	})
}

func makesCXX(pin cpp.Pin) bool { return pin.Name == cpp.CXX }

// HeaderReaders returns a source for each changed header that defines functions.
func (s *Side) HeaderReaders(ctx context.Context) (sources []*Source) {
	for _, id := range s.plan(ctx).readers {
		for _, source := range s.counterparts(id) {
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// counterparts returns this side's source of an ID of the head. If it has none,
// the file may have been renamed, so those that the head lacks stand for it.
func (s *Side) counterparts(id string) []*Source {
	if source := s.find(id); source != nil {
		return []*Source{source}
	}
	gone := slices.DeleteFunc(slices.Concat(s.Sources, s.Headers), func(source *Source) bool {
		_, kept := s.pass.Head.Lookup(source.Path)
		return kept || !isChanged(s.pass, source.Path)
	})
	if i := slices.IndexFunc(gone, func(source *Source) bool { return path.Base(source.ID) == path.Base(id) }); i >= 0 {
		return gone[i : i+1]
	}
	return gone[:min(len(gone), maxIncluders)]
}

func (s *Source) with(pins []cpp.Pin) *Source {
	var flags []string
	for _, pin := range pins {
		flags = append(flags, pin.Flag())
	}
	pinned := *s
	pinned.Speculative, pinned.Pins, pinned.Flags = true, pins, slices.Concat(s.Flags, flags)
	pinned.CXX = s.CXX || slices.ContainsFunc(pins, makesCXX)
	pinned.ID += " (" + cmp.Or(strings.Join(flags, " "), "without the system's macros") + ")"
	pinned.Key = cache.NewKey("speculative").Add(s.Key, flags...).String()
	pinned.command = cache.NewKey("speculative").Add(s.command, flags...).String()
	pinned.options = cache.NewKey("speculative").Add(s.options, flags...).String()
	return &pinned
}

func (s *Side) plan(ctx context.Context) *plan {
	head := s.project.head(s.pass)
	if head == nil {
		return &plan{}
	}
	p, _ := s.project.plans.Do(head, func() (*plan, error) {
		p := &plan{witnesses: map[string]bool{}}
		for _, name := range head.pass.Changed {
			if _, ok := head.pass.Tree.Lookup(name); ok && (Covers(name) || isIncludable(name)) && head.pass.Tree.HoldsUnits(name) {
				head.planFor(ctx, p, name)
			}
		}
		return p, nil
	})
	return p
}

// planFor finds the configurations that read a changed file. What it cannot
// read or preprocess it passes over: the units fail for the same reason.
func (s *Side) planFor(ctx context.Context, p *plan, name string) {
	file, err := s.parseOwn(name)
	includers := s.includers(name)
	if err != nil || len(includers) == 0 {
		return
	}
	wanted := s.changedBranches(name, file)
	if includers[0].Path == name {
		wanted = slices.DeleteFunc(wanted, file.IsPlain)
	}
	settle := func(reading cpp.Reading) (progressed bool) {
		before := len(wanted)
		wanted = slices.DeleteFunc(wanted, func(branch int) bool { return reading.Took(name, branch) })
		return len(wanted) < before
	}
	for _, source := range includers {
		if len(wanted) == 0 {
			return
		}
		reading, err := s.Compiled(ctx, source)
		if err != nil {
			return
		}
		if !settle(reading) {
			continue
		}
		p.witnesses[source.ID] = true
		if s.editedFunctions()[name] && !IsSource(name) && source.Path != name {
			p.readers = append(p.readers, source.ID)
		}
	}
	if s.project.fixed && len(wanted) > 0 {
		p.unsettled = append(p.unsettled, name)
		return
	}
	unit, err := s.Follow(ctx, includers[0])
	if err != nil {
		return
	}
	way := wayTo(unit, name)
	for found := 0; len(wanted) > 0 && found < maxConfigurations; {
		// The last is the innermost of a nest, and its pins read the branches around it too.
		last := len(wanted) - 1
		pins, ok := unit.Steer(append(slices.Clip(way), cpp.Goal{Path: name, Branch: wanted[last]}))
		if wanted = wanted[:last]; !ok {
			continue
		}
		pinned := *unit
		pinned.Pins = pins
		settle(pinned.Read())
		p.configurations, found = append(p.configurations, configuration{includers[0].ID, pins}), found+1
	}
}

// changedBranches lists, in order, the branches of a file that the change edits.
func (s *Side) changedBranches(name string, file *cpp.File) (branches []int) {
	for _, line := range s.pass.AddedLines(name) {
		branches = append(branches, file.BranchAt(line))
	}
	if _, existed := s.pass.Base.Lookup(name); existed {
		branches = append(branches, slices.DeleteFunc(file.EditedBranches(s.parseBase(name)), file.IsPlain)...)
	}
	if s.editedFunctions()[name] {
		branches = append(branches, cpp.Top)
	}
	slices.Sort(branches)
	return slices.Compact(branches)
}

// includers returns a few of the sources that could read a file: the file
// itself, then those that include it most directly, then the smallest.
func (s *Side) includers(name string) []*Source {
	var sources []*Source
	distance := map[*Source]int{}
	for _, source := range slices.Concat(s.Sources, s.Headers) {
		certain := source.closure.files[:source.closure.certain]
		if i := slices.IndexFunc(certain, func(f *file) bool { return f.path == name }); i >= 0 {
			sources, distance[source] = append(sources, source), min(i, 1)+count(i > len(certain[0].scan.Includes))
		}
	}
	slices.SortStableFunc(sources, func(a, b *Source) int { return cmp.Or(distance[a]-distance[b], cmp.Compare(a.Cost, b.Cost)) })
	return sources[:min(len(sources), maxIncluders)]
}

// wayTo returns the branches around the shortest chain of includes that leads
// to a file, unless the unit reads that file as it is.
func wayTo(unit *cpp.Unit, name string) []cpp.Goal {
	if unit.Read().Took(name, cpp.Top) {
		return nil
	}
	ways := map[*cpp.Header][]cpp.Goal{}
	for queue := slices.Clone(unit.Files); len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		if from.Path == name {
			return ways[from]
		}
		for _, d := range from.Directives {
			include, ok := directive.Header(d.Operand)
			if !ok || !d.IsInclude() {
				continue
			}
			if to := unit.Find(from, include); to != nil && ways[to] == nil {
				ways[to] = append(slices.Clip(ways[from]), cpp.Goal{Path: from.Path, Branch: from.BranchAt(d.Line)})
				queue = append(queue, to)
			}
		}
	}
	return nil
}
