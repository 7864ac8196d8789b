package pair

// Whether two pieces of code stand for the same values, though one of them has
// renamed a variable, given a value a name, or passed it to a helper.
//
// Only names and literals count, in any order. A name that both sides have is
// taken at its word. One that the other side lacks is replaced by its
// definition, and if it has none, it is taken to have been renamed.

import (
	"slices"
)

// A relation holds two scopes against each other.
type relation struct{ base, head view }

// A view is one scope of a relation.
type view struct {
	own, other *scope
	bound      values // the arguments, if own is a helper that other calls
}

// values are the terms that names stand for.
type values map[string][]string

func relate(b, h *site) relation { return relateScopes(b.scope, h.scope) }

func relateScopes(a, b *scope) relation {
	return relation{view{own: a, other: b}, view{own: b, other: a}}
}

// isKept reports whether the other side has a name too, which thus was not renamed.
func (v view) isKept(name string) bool {
	return v.other.uses(name) || slices.ContainsFunc(v.own.namesakes(), func(s *scope) bool { return s.uses(name) })
}

// A verdict says how two lists of terms compare.
type verdict int

const (
	different verdict = iota
	extended          // one has further terms
	same
)

// compare compares terms of the base with terms of the head.
func (r relation) compare(ours, theirs []string) verdict {
	ourSure, ourAll := r.base.resolve(ours, theirs)
	theirSure, theirAll := r.head.resolve(theirs, ours)
	ours, theirs = without(ourSure, theirAll), without(theirSure, ourAll)
	ourExtra, theirExtra := r.base.hasExtra(ours, r.head, theirs), r.head.hasExtra(theirs, r.base, ours)
	switch {
	case !ourExtra && !theirExtra:
		return same
	case len(ours) == 0 || len(theirs) == 0:
		return extended
	}
	return different
}

// overlap reports whether terms of the base and of the head share any value.
func (r relation) overlap(ours, theirs []string) bool {
	_, ourAll := r.base.resolve(ours, theirs)
	_, theirAll := r.head.resolve(theirs, ours)
	return common(ourAll, theirAll) > 0
}

// hasExtra reports whether some term that only this side has cannot be a new
// spelling of what only the other has.
func (v view) hasExtra(ours []string, other view, theirs []string) bool {
	// A name from elsewhere, as from a header, may be any constant.
	hasConstant := slices.ContainsFunc(theirs, func(term string) bool {
		return !isLiteral(term) && !other.isKept(term) && !other.own.declares(term) && !other.own.callsAnywhere(term)
	})
	return slices.ContainsFunc(ours, func(term string) bool { return isLiteral(term) && !hasConstant || v.isKept(term) })
}

// resolve replaces the names that the other side lacks by what they stand for.
// All includes the names themselves and, of a variable that takes several
// values, all of those, of which the other side may have any.
func (v view) resolve(terms, others []string) (sure, all []string) {
	var add func(terms []string, depth int, isSure bool)
	add = func(terms []string, depth int, isSure bool) {
		for _, term := range terms {
			if argument, ok := v.bound[term]; ok {
				sure, all = append(sure, argument...), append(all, argument...)
				continue
			}
			if slices.Contains(all, term) {
				continue
			}
			all = append(all, term)
			var definitions []value
			if depth < definitionDepth && !v.isKept(term) && !slices.Contains(others, term) {
				definitions = v.own.definitionsOf(term)
			}
			for _, d := range definitions {
				add(termsOf(d.terms), depth+1, isSure && len(definitions) == 1 && !d.isElement)
			}
			if isSure && len(definitions) == 0 {
				sure = append(sure, term)
			}
		}
	}
	add(terms, 0, true)
	return sure, all
}
