package pair

// Whether a leak is the old one. Analyzers report it at an exit, and some only
// at the first, so it drifts when exits come and go. It is another leak if the
// old exit has stopped leaking.

import (
	"regexp"
	"slices"
	"sync"
)

// allocation returns the call whose result a finding at a path's end is about.
func (s *site) allocation() (_ value, found bool) {
	if !s.PathEnd || s.statement < 0 {
		return value{}, false
	}
	for _, name := range s.subject() {
		for _, d := range firstFew(s.scope.defined()[name]) {
			if at := slices.IndexFunc(d.terms, func(token string) bool { return s.scope.calls(d.statement, token) }); at >= 0 {
				d.terms = d.terms[at:] // without a cast
				return d, true
			}
		}
	}
	return value{}, false
}

// exitIsClosedIn reports whether the function of another finding has this
// one's branch too, but no longer leaks there.
func (s *site) exitIsClosedIn(other *site) bool {
	ours, there := s.spot().branch(), other.scope
	if ours == nil || !isExit(s.file, s.statement) || there.count(s.file.code(ours.label)) < s.scope.count(s.file.code(ours.label)) {
		return false
	}
	closed := false
	for _, i := range there.near(s.spot()) {
		if i == other.statement || !sameBranch(s.spot(), spot{there, i}) {
			continue
		}
		origin, found := other.allocation()
		if isExit(there.file, i) && (!found || origin.statement < i) && !s.isReleasedBefore(i, other) {
			return false
		}
		closed = true
	}
	// A branch that encloses the other finding leaks still.
	for outer := other.spot().branch(); outer != nil; outer = outer.outer {
		closed = closed && !sameOpening(s.scope, ours, there, outer)
	}
	return closed
}

// hasBranchIn reports whether a scope has the site's condition.
func (s *site) hasBranchIn(other *scope) bool {
	return slices.ContainsFunc(other.near(s.spot()), func(i int) bool { return sameBranch(s.spot(), spot{other, i}) })
}

var releasing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)free|close|release|destroy|delete|unlock|unref|unmap|cancel|stop|clean|fini|dispose|drop|put$|va_end|^defer$`)
})

// isReleasedIn reports whether the function of another finding releases, on
// the way to this one's exit, the thing that leaks here.
func (s *site) isReleasedIn(other *site) bool {
	if s.statement < 0 {
		return false
	}
	ours, theirs := s.spot().branch(), other.spot().branch()
	if ours != nil && theirs != nil && relate(s, other).compare(s.scope.condition(ours), other.scope.condition(theirs)) == same {
		return false // it is that very exit
	}
	return s.isReleasedBefore(s.spot().placeIn(other.scope), other)
}

func (s *site) isReleasedBefore(exit int, other *site) bool {
	there, names := other.scope, other.subject()
	if isJump(there.file, exit) && !isJump(s.file, s.statement) {
		return true // to a label that cleans up
	}
	for _, i := range around(there.statements, exit, statementReach) {
		code, tokens := there.file.code(i), there.file.tokens(i)
		onAnotherPath := i+1 < exit && isExit(there.file, i+1)
		if i > exit || onAnotherPath || (spot{there, i}).stays() || there.count(code) <= s.scope.count(code) && s.scope.isRelocated() {
			continue
		}
		mentions := len(names) == 0 || common(names, tokens) > 0
		handsOver := len(tokens) > 1 && slices.Contains(names, tokens[len(tokens)-1]) &&
			(tokens[len(tokens)-2] == "=" || tokens[0] == "return" && i == exit)
		if handsOver || mentions && slices.ContainsFunc(append(callees(there.file, i), tokens[0]), releasing().MatchString) {
			return true
		}
	}
	return false
}

func isJump(file *version, statement int) bool {
	return statement < len(file.Statements) && file.tokens(statement)[0] == "goto"
}

func isExit(file *version, statement int) bool {
	return isJump(file, statement) || file.tokens(statement)[0] == "return"
}
