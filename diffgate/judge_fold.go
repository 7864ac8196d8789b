package diffgate

// Several analyzers may report one defect. It is shown once, under the rule
// that the others yield to, and it is old if any of them knew it before.

import (
	"slices"

	"github.com/diffgate/diffgate/internal/text/sets"
)

// foldDuplicates returns the findings to show: new, fixed, then existing.
func (p *pairing) foldDuplicates() (shown []*defect) {
	for _, side := range sides {
		for inFile := range runsOf(p.defects[side], func(d *defect) string { return d.Path }) {
			var kept []*defect
			for onLine := range runsOf(inFile, func(d *defect) int { return d.Line }) {
				kept = append(kept, p.fold(onLine, func(_, _ *defect) bool { return true })...)
			}
			isFolded := map[*defect]bool{}
			for _, inFunction := range p.pathEndsByFunction(kept) {
				for _, d := range inFunction {
					isFolded[d] = true
				}
				for _, d := range p.fold(inFunction, endOnePath) {
					isFolded[d] = false
				}
			}
			for _, d := range kept {
				if !isFolded[d] && !d.isFailure && (side == SideHead || d.State == StateFixed) {
					shown = append(shown, d)
				}
			}
		}
	}
	order := []State{StateNew, StateFixed, StateExisting}
	slices.SortStableFunc(shown, func(a, b *defect) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return shown
}

// pathEndsByFunction groups those of a file's defects that lie where a path
// ends. Tools differ on that place: one names the last use, another the return.
func (p *pairing) pathEndsByFunction(inFile []*defect) map[int][]*defect {
	groups := map[int][]*defect{}
	for _, d := range inFile {
		if !p.Rules[d.QualifiedRule()].PathEnd {
			continue
		}
		if function := p.files.Source(nameOn(d.side, d.Path)).FunctionAt(d.Line); function != nil {
			groups[function.Start] = append(groups[function.Start], d)
		}
	}
	return groups
}

// endOnePath reports whether two reports on different lines can be of one
// defect. An old leak at one exit must not excuse a new one at another, so
// the subject alone is enough only if both have the same state.
func endOnePath(a, b *defect) bool {
	if a.Subject != b.Subject && a.Subject != "" && b.Subject != "" {
		return false
	}
	return endsAt(a, b) || endsAt(b, a) || a.Subject != "" && a.Subject == b.Subject && a.State == b.State
}

// endsAt reports whether one of the last steps of d's trace is the other's place.
func endsAt(d, other *defect) bool {
	const lastSteps = 3
	return slices.ContainsFunc(d.Trace[max(len(d.Trace)-lastSteps, 0):], func(step Step) bool { return step.Path == other.Path && step.Line == other.Line })
}

// fold merges each defect of a group into the nearest one that it yields to.
func (p *pairing) fold(group []*defect, canBeOne func(a, b *defect) bool) []*defect {
	kept := slices.Clone(group)
	for _, d := range group {
		if len(p.Rules[d.QualifiedRule()].YieldsTo) == 0 {
			continue
		}
		var winner *defect
		distance := func(other *defect) []int {
			return []int{max(other.Line-d.Line, d.Line-other.Line), max(other.Column-d.Column, d.Column-other.Column)}
		}
		for _, other := range kept {
			if other != d && p.foldsInto(d, other) && canBeOne(d, other) && (winner == nil || slices.Compare(distance(other), distance(winner)) < 0) {
				winner = other
			}
		}
		if winner != nil {
			kept = slices.DeleteFunc(kept, func(other *defect) bool { return other == d })
			winner.absorb(d)
		}
	}
	return kept
}

func (d *defect) absorb(other *defect) {
	d.Also = sets.Sorted(slices.Concat(d.Also, other.Also, []string{other.QualifiedRule()}))
	d.reporters = slices.Concat(d.reporters, other.reporters)
	d.Fixes = slices.Concat(d.Fixes, other.Fixes)
	if other.Severity.Rank() > d.Severity.Rank() {
		d.Severity = other.Severity
	}
	switch {
	case other.worse != "" && other.State == StateNew:
		d.State, d.worse = StateNew, other.worse
	case other.State == StateExisting && d.worse == "": // under one name the defect is on both sides
		d.State = StateExisting
	}
}

// foldsInto reports whether d yields to other, or to a rule folded into it
// before. A second finding of d's rule there is a second defect.
func (p *pairing) foldsInto(d, other *defect) bool {
	yieldsTo := p.Rules[d.QualifiedRule()].YieldsTo
	return !slices.Contains(other.Also, d.QualifiedRule()) &&
		(p.yields(d, other) || slices.ContainsFunc(other.Also, func(name string) bool { return slices.Contains(yieldsTo, name) }))
}

// yields reports whether two defects at one place are one, named as the second.
func (p *pairing) yields(d, other *defect) bool {
	return slices.Contains(p.Rules[d.QualifiedRule()].YieldsTo, other.QualifiedRule())
}
