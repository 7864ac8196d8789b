package pair

// Under which condition a statement runs.

import (
	"slices"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// A branch is the body of an if, an else, a loop or a case.
type branch struct {
	outer *branch
	label int // the statement that opens it

	// subject is the statement that the label depends on: the switch of a case,
	// the if of an else. Any other label is its own subject.
	subject int

	// above is the case directly before this one, which falls through to it.
	above *branch
}

// branch returns the innermost branch around a statement, or nil at the top of
// its function.
func (s spot) branch() *branch {
	if s.branches != nil {
		return s.branches[s.statement]
	}
	s.branches = map[int]*branch{}
	opened := map[int]*branch{} // by each guard; in a switch, by its latest case
	previous := map[int]int{}   // the latest statement under each guard
	for _, i := range s.statements {
		guard := int(s.file.Statements[i].Guard)
		in := opened[guard]
		own := &branch{outer: in, label: i, subject: i}
		switch first := (spot{s.scope, i}).tokens()[0]; {
		case s.isHeader(i):
			own = nil
		case (first == "case" || first == "default") && in != nil:
			if in.label == i-1 && in.label != guard && s.file.Language == source.C {
				own.above = in
			}
			in = s.branches[guard]
			own.outer, own.subject = in, guard
			opened[guard] = own
		case s.file.code(i) == "else":
			own.subject = previous[guard]
		}
		s.branches[i], opened[i], previous[guard] = in, own, i
	}
	return s.branches[s.statement]
}

// liesUnder reports whether a statement opens one of the branches around this one.
func (s spot) liesUnder(label int) bool {
	for outer := s.branch(); outer != nil; outer = outer.outer {
		if outer.label == label {
			return true
		}
	}
	return false
}

// condition returns the terms that decide whether a branch runs.
func (s *scope) condition(b *branch) []string {
	return termsOf(slices.Concat(spot{s, b.subject}.tokens(), spot{s, b.label}.tokens()))
}

// sameBranch reports whether two statements lie under the same condition, but
// for renaming, or under none.
func sameBranch(a, b spot) bool { return sameOpening(a.scope, a.branch(), b.scope, b.branch()) }

func sameOpening(a *scope, ours *branch, b *scope, theirs *branch) bool {
	if ours == nil || theirs == nil {
		return ours == theirs
	}
	sameLabel := func(label int) bool {
		return slices.ContainsFunc(theirs.labels(), func(other int) bool { return sameButForNames(spot{a, label}, spot{b, other}) })
	}
	return slices.ContainsFunc(ours.labels(), sameLabel) && sameButForNames(spot{a, ours.subject}, spot{b, theirs.subject})
}

// labels returns the last few labels that lead to a branch.
func (b *branch) labels() (labels []int) {
	for ; b != nil && len(labels) < mostAlternatives; b = b.above {
		labels = append(labels, b.label)
	}
	return labels
}

func sameGuard(b, h *site) bool { return sameBranch(b.spot(), h.spot()) }

// inOtherBranches reports whether two sites run for different reasons: the
// condition of neither is, in any spelling, among those of the other.
func inOtherBranches(b, h *site) bool {
	ours, theirs, r := b.spot().branch(), h.spot().branch(), relate(b, h)
	if ours == nil || theirs == nil {
		return false
	}
	for outer := theirs; outer != nil; outer = outer.outer {
		if r.compare(b.scope.condition(ours), h.scope.condition(outer)) != different {
			return false
		}
	}
	for outer := ours.outer; outer != nil; outer = outer.outer {
		if r.compare(b.scope.condition(outer), h.scope.condition(theirs)) != different {
			return false
		}
	}
	return true
}

// reachedAlike reports whether two sites are under one condition, which the same
// statement precedes. What follows may differ: extracted code leaves by other exits.
func reachedAlike(b, h *site) bool {
	ours, theirs := b.spot().branch(), h.spot().branch()
	return ours != nil && sameGuard(b, h) && b.file.code(ours.label-1) == h.file.code(theirs.label-1)
}
