package pair

// Whether a finding's code was repaired, and its look-alike is another defect.
//
// A repair leaves a rival: a statement that the change wrote, that uses the
// flagged callee, array or arguments, and that the rule does not report. If the rival fits
// the old statement better than the look-alike does, the rival is its successor.
// Read backwards, the same finds sound code that the change broke.

import (
	"cmp"
	"slices"
	"strings"
)

// isRepaired reports whether either site's code is on the other side, without
// the defect.
func isRepaired(b, h *site) bool {
	switch {
	case b.statement < 0 || h.statement < 0 || b.Measures:
		return false
	case b.PathEnd && (isExit(b.file, b.statement) || isExit(h.file, h.statement)):
		return !sameGuard(b, h) && sameFunction(b.scope, h.scope) && (b.exitIsClosedIn(h) || h.exitIsClosedIn(b))
	case b.code() == h.code() && sameFunction(b.scope, h.scope) && sameGuard(b, h) && samePrevious(b.spot(), h.spot()):
		return false // nothing can fit better
	}
	return b.prefersARivalTo(h) || h.prefersARivalTo(b)
}

// A rival is an expression that may succeed a flagged one.
type rival struct {
	*expression
	fit fit
}

func (s *site) prefersARivalTo(other *site) bool {
	there := other.scope
	if namesakes := s.scope.namesakes(); len(namesakes) == 1 {
		there = namesakes[0]
	}
	ours := s.expression()
	if len(s.file.statements) == 0 || ours.isHeader(ours.statement) {
		return false
	}
	own := fitOf(ours, other.expression())
	beatsOther := func(r rival) bool {
		switch {
		case other.scope != there: // in another function, where names mean little
			return r.anchor == ours.anchor && r.fit.lostWords == 0
		case other.spot().liesUnder(r.statement):
			return false // it tests the values that the other goes on to use
		case own.sameExpression && (r.anchor != ours.anchor || r.usesResultOf(other.spot())):
			return false // it is what was left when the expression was taken out
		}
		return r.fit.compare(own) > 0
	}
	// A rival may succeed another statement, which was sound all along.
	isTaken := func(r rival) bool {
		claim := fitOf(r.expression, ours)
		return slices.ContainsFunc(s.scope.rivalsOf(r.expression, s.Rule), func(other rival) bool {
			return other.fit.compare(claim) >= 0 || sameButForNames(r.spot, other.spot)
		})
	}
	rivals := remember(&s.rivals, there, func() []rival { return there.rivalsOf(ours, s.Rule) })
	return slices.ContainsFunc(rivals, func(r rival) bool { return beatsOther(r) && !isTaken(r) })
}

// rivalsOf returns the scope's nearest rivals to an expression of the other side.
func (s *scope) rivalsOf(e *expression, rule string) (rivals []rival) {
	tried := map[int]bool{}
	for _, term := range append([]string{e.anchor}, firstFew(e.arguments)...) {
		fresh := remember(&s.fresh, term, func() []int {
			return slices.DeleteFunc(slices.Clone(s.holding(term)), func(i int) bool { return s.isHeader(i) || spot{s, i}.staysBehind() })
		})
		for _, i := range around(fresh, e.placeIn(s), rivalReach) {
			if tried[i] || s.file.flagged[flag{rule, i}] {
				continue
			}
			tried[i] = true
			tokens := spot{s, i}.whole()
			at := slices.Index(tokens, e.anchor)
			if at < 0 {
				at = slices.Index(tokens, term)
			}
			successor := spot{s, i}.expressionOf(tokens, at)
			rivals = append(rivals, rival{successor, fitOf(e, successor)})
		}
	}
	return rivals
}

// usesResultOf reports whether the statement reads a variable that only another sets.
func (s spot) usesResultOf(other spot) bool {
	return slices.ContainsFunc(termsOf(s.whole()), func(name string) bool {
		values := s.definitionsOf(name)
		return len(values) == 1 && values[0].spot == other
	})
}

func samePrevious(a, b spot) bool { return a.file.code(a.statement-1) == b.file.code(b.statement-1) }

// A fit says how well a statement succeeds another, the weightiest sign first.
type fit struct {
	lostWords      int  // not counting the anchor, numbers and verbs, which are what a repair changes
	keepsShape     bool // it is the old statement with more in and around it
	sameBranch     bool
	sameExpression bool
	samePrevious   bool
}

func (f fit) compare(other fit) int {
	signs := func(f fit) float64 { return rank(f.keepsShape, f.sameBranch, f.sameExpression, f.samePrevious) }
	return cmp.Or(other.lostWords-f.lostWords, cmp.Compare(signs(f), signs(other)))
}

func fitOf(old, successor *expression) fit {
	r := relateScopes(old.scope, successor.scope)
	ours := termsOf(old.whole())
	_, theirs := r.head.resolve(termsOf(successor.whole()), ours)
	return fit{
		lostWords:      len(without(plainWords(ours), append(plainWords(theirs), old.anchor))),
		keepsShape:     isSubsequence(slices.DeleteFunc(significant(old.tokens()), isLiteral), successor.tokens()),
		sameBranch:     sameBranch(old.spot, successor.spot),
		sameExpression: r.sameExpression(old, successor),
		samePrevious:   samePrevious(old.spot, successor.spot),
	}
}

// plainWords returns the names and the words of strings, without numbers and
// the verbs of formats.
func plainWords(terms []string) []string {
	return slices.DeleteFunc(words(strings.Join(terms, " ")), func(word string) bool { return word[0] == '%' || isLiteral(word) })
}

// isSubsequence reports whether all the items occur among the others, in order.
func isSubsequence(items, others []string) bool {
	for _, other := range others {
		if len(items) > 0 && items[0] == other {
			items = items[1:]
		}
	}
	return len(items) == 0
}
