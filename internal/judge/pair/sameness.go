package pair

// Whether two flagged expressions are one.

import (
	"slices"
	"strings"
)

// sameExpression reports whether two expressions do the same to the same values.
func (r relation) sameExpression(a, b *expression) bool {
	// Where one side has it outside a call, the argument was at fault.
	if a.pointedAt != nil && b.pointedAt == nil && a.anchor != b.anchor {
		a = a.pointedAt
	} else if b.pointedAt != nil && a.pointedAt == nil && a.anchor != b.anchor {
		b = b.pointedAt
	}
	return r.sameOperation(a, b) && r.compareOperands(a, b) == same
}

// sameOperation reports whether two expressions do the same, to whatever operands.
func (r relation) sameOperation(a, b *expression) bool {
	isSharedFormat := func(term string) bool {
		return term[0] == '"' && strings.Contains(term, "%") && slices.Contains(b.terms, term)
	}
	switch {
	case a.isWritten != b.isWritten || a.anchor == "" || b.anchor == "":
		return false
	case a.anchor == b.anchor || slices.ContainsFunc(a.terms, isSharedFormat):
		return true
	case a.isCall() != b.isCall() || !isRenaming(a.spot, a.anchor, b.spot, b.anchor):
		return false
	}
	// A renamed variable needs something else to know it by.
	return a.isCall() || r.overlap(a.terms, b.terms) && sameBranch(a.spot, b.spot)
}

func (e *expression) isCall() bool { return e.calls(e.statement, e.anchor) }

func (r relation) compareOperands(a, b *expression) verdict {
	if a.anchor == b.anchor {
		return r.compare(a.terms, b.terms)
	}
	return r.compare(without(a.terms, []string{a.anchor}), without(b.terms, []string{b.anchor}))
}

// isAnotherUse reports whether two statements that look alike work on other
// values altogether, or on other values for another reason.
func isAnotherUse(b, h *site) bool {
	if b.statement < 0 || h.statement < 0 {
		return false
	}
	ours, theirs, r := b.expression(), h.expression(), relate(b, h)
	switch {
	case r.compareOperands(ours, theirs) != different:
		return false
	case inOtherBranches(b, h):
		return true
	case ours.anchor != theirs.anchor:
		return ours.pointedAt != nil && theirs.pointedAt != nil && r.compare(ours.pointedAt.terms, theirs.pointedAt.terms) == different
	}
	// Each has an argument that the other could have used, and they share none.
	return slices.ContainsFunc(ours.arguments, r.base.isKept) && slices.ContainsFunc(theirs.arguments, r.head.isKept) &&
		!r.overlap(ours.arguments, theirs.arguments) && !hasRewordedString(ours.terms, theirs.terms)
}

// keepsItsExpression reports whether one site's expression is the other's, or
// that with further operands.
func keepsItsExpression(b, h *site) bool {
	if text := b.quotedText(); text != "" {
		return text == h.quotedText()
	}
	ours, theirs, r := b.expression(), h.expression(), relate(b, h)
	return !b.PathEnd && r.sameOperation(ours, theirs) && r.compareOperands(ours, theirs) != different
}
