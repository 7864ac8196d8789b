package pair

// What became of a finding's code on the other side, whether or not a finding
// is there. Code that stays has not moved.

import "slices"

// counterpart returns the same statement on the other side, in the same function.
func (s spot) counterpart() (spot, bool) {
	there := s.file.follow(s.statement)
	if s.statement < 0 || there < 0 {
		return spot{}, false
	}
	other := spot{s.file.other.scopeOf(there), there}
	return other, sameFunction(s.scope, other.scope)
}

func (s spot) stays() bool {
	_, ok := s.counterpart()
	return ok
}

func (s *site) stays() bool {
	if s.statement < 0 {
		return s.lineThere > 0
	}
	return s.spot().stays()
}

// holdsItsPlace reports whether the diff's counterpart of the site fits it at
// least as well as a rival whose surroundings score this much.
func (s *site) holdsItsPlace(rival float64) bool {
	if s.statement < 0 {
		return s.stays()
	}
	other, ok := s.spot().counterpart()
	return ok && sharedNeighbours(s.spot(), other, false) >= rival
}

// staysBehind reports whether the function of the same name on the other side
// holds the statement as often, wherever the diff put it.
func (s spot) staysBehind() bool {
	code := s.file.code(s.statement)
	return s.stays() || slices.ContainsFunc(s.namesakes(), func(other *scope) bool { return other.count(code) >= max(s.count(code), 1) })
}

func (s *site) staysBehind() bool { return s.statement >= 0 && s.spot().staysBehind() }

// isRelocated reports whether the diff finds most of a function elsewhere or
// nowhere.
func (s *scope) isRelocated() bool {
	if s.relocated == nil {
		staying := 0
		for _, i := range s.statements {
			if (spot{s, i}).stays() {
				staying++
			}
		}
		s.relocated = new(share(staying, len(s.statements)) < stayingShare)
	}
	return *s.relocated
}

// near returns the scope's statements or, of a very long one, those around the
// place that corresponds to a spot on the other side.
func (s *scope) near(other spot) []int {
	return around(s.statements, other.placeIn(s), statementReach)
}

// placeIn returns the statement of another version of the spot's function at
// which the spot would stand: its counterpart, or the end of what replaced it.
func (s spot) placeIn(other *scope) int {
	if len(other.statements) == 0 {
		return 0
	}
	first, last := other.statements[0], other.statements[len(other.statements)-1]
	if other.file == s.file.other {
		line, run := s.file.statements.Map(s.statement + 1)
		if run >= 0 {
			line = max(s.file.statements[run].New.End-1, s.file.statements[run].New.Start)
		}
		if line-1 >= first && line-1 <= last {
			return line - 1
		}
	}
	// The function moved. Exits gather at its end, so count from there.
	return max(last-(s.statements[len(s.statements)-1]-s.statement), first)
}
