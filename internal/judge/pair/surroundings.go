package pair

// Whether two findings have the same code around them.

import (
	"slices"
	"strings"
)

// neighbours returns the statements of the scope before and after one of them.
func (s spot) neighbours() (before, after []int) {
	at, found := slices.BinarySearch(s.statements, s.statement)
	if !found {
		return nil, nil
	}
	rest := s.statements[at+1:]
	if s.name != "" && len(rest) > 0 && s.file.code(rest[len(rest)-1]) == "}" {
		rest = rest[:len(rest)-1] // every function ends
	}
	return s.statements[max(at-neighbourReach, 0):at], rest[:min(neighbourReach, len(rest))]
}

func surroundings(b, h *site, onlyMoved bool) float64 {
	if b.statement < 0 || h.statement < 0 {
		return lineSurroundings(b, h)
	}
	return sharedNeighbours(b.spot(), h.spot(), onlyMoved)
}

// sharedNeighbours returns the share of the statements around two spots that
// are the same. With onlyMoved, those that stay where they are do not count.
func sharedNeighbours(a, b spot, onlyMoved bool) float64 {
	renamable := sameFunction(a.scope, b.scope)
	same := func(ours, theirs int) bool {
		x, y := spot{a.scope, ours}, spot{b.scope, theirs}
		if onlyMoved {
			return !x.staysBehind() && !y.staysBehind() && adapted(x, y)
		}
		return a.file.code(ours) == b.file.code(theirs) || renamable && sameButForNames(x, y)
	}
	shared := 0
	count := func(ours, theirs []int) {
		theirs = slices.Clone(theirs)
		for _, statement := range ours {
			if i := slices.IndexFunc(theirs, func(other int) bool { return same(statement, other) }); i >= 0 {
				theirs = slices.Delete(theirs, i, i+1)
				shared++
			}
		}
	}
	ourBefore, ourAfter := a.neighbours()
	theirBefore, theirAfter := b.neighbours()
	count(ourBefore, theirBefore)
	count(ourAfter, theirAfter)
	ours, theirs := len(ourBefore)+len(ourAfter), len(theirBefore)+len(theirAfter)
	if ours+theirs == 0 {
		return 1
	}
	// The shorter side sets the measure, since an extracted function keeps few
	// neighbours. Of two full matches, the longer is a little better.
	const little = 0.001
	return share(shared, min(ours, theirs)) + little*float64(shared)
}

// adapted reports whether a statement is another one, fitted to a new function:
// it makes the same calls, with mostly the same tokens.
func adapted(a, b spot) bool {
	if a.file.code(a.statement) == b.file.code(b.statement) {
		return true
	}
	ours, theirs := significant(a.tokens()), significant(b.tokens())
	sameCallee := func(from, to string) bool {
		return from == to || !a.isHeader(a.statement) && isRenaming(a, from, b, to)
	}
	return areAlike(ours, theirs) && slices.EqualFunc(callees(a.file, a.statement), callees(b.file, b.statement), sameCallee)
}

// lineSurroundings serves findings on comments and blank lines.
func lineSurroundings(b, h *site) float64 {
	around := func(s *site) (lines []string) {
		for line := s.Line - neighbourReach; line <= s.Line+neighbourReach; line++ {
			if text := strings.TrimSpace(s.file.Line(line)); line != s.Line && text != "" {
				lines = append(lines, text)
			}
		}
		return lines
	}
	ours, theirs := around(b), around(h)
	return share(common(ours, theirs), min(len(ours), len(theirs)))
}
