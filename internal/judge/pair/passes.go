package pair

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// A diff can align the wrong look-alikes. So it is trusted at once only where
// the surroundings agree, and elsewhere after better matches had their turn.
var passes = []pass{
	{"same place and surroundings", placeKeys, samePlaceAndSurroundings},
	{"reordered", functionKeys, reordered},
	{"same place", placeKeys, samePlace},
	{"moved", codeKeys, moved},
	{"edited", runKeys, edited},
	{"moved with its function", functionKeys, movedWithItsFunction},
	{"drifted", pathEndKeys, drifted},
}

// Thresholds, as shares of statements or tokens.
const (
	mostly = 0.5
	alike  = 0.6
)

// placeKeys are the site's line and its statements, as the head numbers them.
func placeKeys(s *site) []key {
	line := s.lineThere
	if s.file.isHead {
		line = s.Line
	}
	keys := []key{{s.file.inHead(), line, "line"}}
	if line == 0 && s.Line != 0 {
		keys = nil
	}
	// A formatter may join the statements of several lines, or part those of one.
	const mostOnALine = 4
	start, end := s.file.StatementsOn(s.Line)
	for i := max(start, s.statement-mostOnALine); i < min(end, s.statement+mostOnALine); i++ {
		there := i
		if !s.file.isHead {
			there = s.file.follow(i)
		}
		if there >= 0 {
			keys = append(keys, key{s.file.inHead(), there, "statement"})
		}
	}
	return keys
}

// placeScore covers "same place" and "reworded".
func placeScore(b, h *site) float64 {
	sameLine := b.lineThere == h.Line
	sameSpot := sameLine && b.Column == h.Column || b.statement >= 0 && b.code() == h.code() && b.token == h.token
	score := 1 + weight(sameSpot, 2) + weight(sameLine, 1)
	switch {
	case b.Message == h.Message && (sameLine || b.code() == h.code() || b.Column == 0 || h.Column == 0):
		return score + 8
	case (sameSpot || b.Column == 0 && h.Column == 0) && !namesAnotherThing(b, h):
		return score + weight(withoutNumbers(b.Message) == withoutNumbers(h.Message), 4)
	}
	return 0
}

func samePlaceAndSurroundings(b, h *site) float64 {
	untouched := len(b.file.statements) == 0
	followsAlike := b.file.code(b.statement-1) == h.file.code(h.statement-1)
	if untouched || b.scope.name == h.scope.name && sameGuard(b, h) && (followsAlike || surroundings(b, h, false) >= mostly) {
		return placeScore(b, h)
	}
	return 0
}

func samePlace(b, h *site) float64 {
	if !sameGuard(b, h) && (b.isReplaced() || h.isReplaced()) {
		return 0
	}
	if !sameFunction(b.scope, h.scope) {
		// A function was split, or renamed and rewritten; or the diff is wrong.
		const distinctive = 4
		if b.remainsInItsFunction() || h.remainsInItsFunction() ||
			surroundings(b, h, false) < mostly && (len(significant(b.tokens())) < distinctive || !sameSubject(b, h)) {
			return 0
		}
	}
	return placeScore(b, h)
}

// functionKeys bring together the findings of functions of one name, in any file.
func functionKeys(s *site) []key {
	if s.scope.name == "" {
		return []key{{file: s.file.inHead()}, {file: s.file.inHead(), text: s.code()}}
	}
	return []key{{text: s.scope.name}, {file: s.file.inHead(), text: s.scope.name + " " + s.code()}}
}

// reordered finds a statement that moved within its function, or with it.
func reordered(b, h *site) float64 {
	if !sameFunction(b.scope, h.scope) || !sameStatement(b, h) || !sameGuard(b, h) || namesAnotherThing(b, h) || b.isReplaced() || h.isReplaced() {
		return 0
	}
	around := surroundings(b, h, false)
	if around < mostly || b.holdsItsPlace(around) || h.holdsItsPlace(around) {
		return 0
	}
	return around + closeness(b, h)
}

// codeKeys bring together statements of one shape, and, so that a crowd of
// them sorts itself out, those of the same code and neighbours.
func codeKeys(s *site) []key {
	shape := s.tokens()
	for i, token := range shape {
		if source.IsName(token) {
			shape[i] = ""
		}
	}
	return []key{
		{text: strings.Join(shape, " ")},
		{at: 1, text: s.code()},
		{at: 2, text: s.file.code(s.statement-1) + s.code() + s.file.code(s.statement+1)},
	}
}

// moved finds a statement that was removed in one place and added in another.
func moved(b, h *site) float64 {
	if b.stays() || h.stays() || !sameStatement(b, h) || namesAnotherThing(b, h) || b.isReplaced() || h.isReplaced() {
		return 0
	}
	// Nobody writes a long statement twice by chance, so it needs less around it.
	const long = 60
	isLong := len(b.code()) >= long && b.code() == h.code()
	if sameFunction(b.scope, h.scope) {
		if around := surroundings(b, h, false); around >= mostly || isLong || sameGuard(b, h) && !b.PathEnd {
			return 1 + around + closeness(b, h)
		}
		return 0
	}
	// Neighbours that stay behind are no sign of a move, however common they are.
	around := surroundings(b, h, true)
	hasMoved := around >= mostly || around > 0 && (isLong || reachedAlike(b, h)) || sameDeclaration(b, h)
	if hasMoved && sameWording(b, h) {
		return around + closeness(b, h)
	}
	return 0
}

// runKeys name the replaced run of statements, or of lines, that the site lies in.
func runKeys(s *site) []key {
	var keys []key
	if _, run := s.file.lines.Map(s.Line); run >= 0 && s.statement < 0 {
		keys = append(keys, key{s.file.inHead(), run, "lines"})
	}
	if _, run := s.file.statements.Map(s.statement + 1); run >= 0 {
		keys = append(keys, key{s.file.inHead(), run, ""}, key{s.file.inHead(), run, "in " + s.scope.name})
	}
	return keys
}

// edited finds a statement that was changed where it stands.
func edited(b, h *site) float64 {
	wrapped := func(top, function *scope) bool { return top.name == "" && len(function.namesakes()) == 0 }
	isOneFunction := sameFunction(b.scope, h.scope) || wrapped(b.scope, h.scope) || wrapped(h.scope, b.scope)
	if !isOneFunction && (!sameStatement(b, h) || surroundings(b, h, false) < mostly) {
		return 0
	}
	return editScore(b, h)
}

// movedWithItsFunction finds a statement that was edited while its function
// moved, so that no run holds both versions.
func movedWithItsFunction(b, h *site) float64 {
	if b.scope.name == "" || !sameFunction(b.scope, h.scope) || !b.scope.isRelocated() {
		return 0
	}
	if !sameGuard(b, h) && surroundings(b, h, false) < mostly || b.code() == h.code() && (b.isReplaced() || h.isReplaced()) {
		return 0
	}
	return editScore(b, h)
}

func editScore(b, h *site) float64 {
	likeness := 1.0
	switch {
	case namesAnotherThing(b, h):
		return 0
	case sameStatement(b, h):
	case !sameWording(b, h):
		return 0
	case !b.scope.isHeader(b.statement) || !h.scope.isHeader(h.statement):
		if likeness = statementLikeness(b, h); likeness < alike {
			return 0
		}
	}
	return 2*likeness + surroundings(b, h, false) + closeness(b, h)
}

func pathEndKeys(s *site) []key {
	if !s.PathEnd {
		return nil
	}
	return append(functionKeys(s), key{file: s.file.inHead(), at: 1})
}

// drifted finds a leak that is now reported at another exit of its function.
func drifted(b, h *site) float64 {
	if !sameFunction(b.scope, h.scope) || !sameWording(b, h) || !sameSubject(b, h) || b.isReleasedIn(h) || h.isReleasedIn(b) {
		return 0
	}
	return 1 + surroundings(b, h, false)
}

// closeness breaks ties between pairs that are otherwise as good.
func closeness(b, h *site) float64 {
	return weight(b.Message == h.Message, 0.2) + weight(sameGuard(b, h), 0.1) +
		weight(slices.Equal(b.tokens(), h.tokens()), 0.1) + weight(b.token == h.token, 0.05) + weight(b.file.other == h.file, 0.02)
}

func weight(holds bool, weight float64) float64 {
	if holds {
		return weight
	}
	return 0
}
