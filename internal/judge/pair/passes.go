package pair

import "slices"

// The passes, in the order in which they run.
//
// A diff can align the wrong look-alikes. So it is trusted at once only where
// the surroundings agree, and elsewhere after better matches had their turn.
// Likewise code that moved intact goes before other code that took its place.
var passes = []pass{
	{"same place and surroundings", placeKeys, samePlaceAndSurroundings},
	{"reordered", functionKeys, reordered},
	{"same place", placeKeys, samePlace},
	{"moved", codeKeys, moved},
	{"rewritten", expressionKeys, rewritten},
	{"extracted or inlined", expressionKeys, extracted},
	{"edited", runKeys, edited},
	{"moved with its function", expressionKeys, movedWithItsFunction},
	{"moved and edited", expressionKeys, movedAndEdited},
	{"drifted", pathEndKeys, drifted},
	{"measured again", measureKeys, measuredAgain},
	{"same block", blockKeys, sameComplaint},
	{"same file", fileKeys, sameComplaint},
}

// samePlaceAndSurroundings finds a statement that the diff maps, among the same code.
func samePlaceAndSurroundings(b, h *site) float64 {
	untouched := len(b.file.statements) == 0
	if untouched || b.scope.name == h.scope.name && sameGuard(b, h) && (samePrevious(b.spot(), h.spot()) || surroundings(b, h, false) >= sharedSurroundings) {
		return placeScore(b, h)
	}
	return 0
}

// reordered finds a statement that moved within its function, or with it.
func reordered(b, h *site) float64 {
	if !sameFunction(b.scope, h.scope) || !sameStatement(b, h) || !sameGuard(b, h) || !sameLiteral(b, h) || namesAnotherThing(b, h) {
		return 0
	}
	around := surroundings(b, h, false)
	if around < sharedSurroundings || b.holdsItsPlace(around) || h.holdsItsPlace(around) {
		return 0
	}
	return around + closeness(b, h)
}

// samePlace finds a statement that the diff maps, unless it shows to be a look-alike.
func samePlace(b, h *site) float64 {
	if !sameFunction(b.scope, h.scope) {
		// A function was split, or renamed and rewritten; or the diff is wrong.
		isDistinctive := len(significant(b.tokens())) >= distinctiveTokens && sameSubject(b, h)
		if b.staysBehind() || h.staysBehind() || !isDistinctive && surroundings(b, h, false) < sharedSurroundings {
			return 0
		}
	}
	return placeScore(b, h)
}

// placeScore chooses among the findings of one line. The message may change
// only where the finding stays on its token.
func placeScore(b, h *site) float64 {
	sameLine := b.lineThere == h.Line
	sameSpot := sameLine && b.Column == h.Column || b.statement >= 0 && b.code() == h.code() && b.token == h.token
	sameMessage := b.Message == h.Message && (sameLine || b.code() == h.code() || b.Column == 0 || h.Column == 0)
	mayChange := sameSpot || b.Column == 0 && h.Column == 0
	if !sameMessage && (!mayChange || !isReworded(b, h)) || namesAnotherThing(b, h) {
		return 0
	}
	return 1 + rank(sameMessage, sameMessage || withoutNumbers(b.Message) == withoutNumbers(h.Message), sameSpot, sameLine)
}

// moved finds a statement that was removed in one place and added in another.
func moved(b, h *site) float64 {
	if b.stays() || h.stays() || !sameStatement(b, h) || namesAnotherThing(b, h) {
		return 0
	}
	isLong := len(b.code()) >= longStatement && b.code() == h.code()
	if sameFunction(b.scope, h.scope) {
		// Any two short statements of one shape look like a renaming.
		isIntact := b.code() == h.code() && sameLiteral(b, h) || relate(b, h).sameExpression(b.expression(), h.expression())
		if around := surroundings(b, h, false); isLong || isIntact && (around >= sharedSurroundings || sameGuard(b, h) && !b.PathEnd) {
			return 1 + around + closeness(b, h)
		}
		return 0
	}
	// Neighbours that stay behind are no sign of a move, however common they are.
	around := surroundings(b, h, true)
	hasMoved := around >= sharedSurroundings || around > 0 && (isLong || reachedAlike(b, h)) || sameDeclaration(b, h)
	if hasMoved && sameWording(b, h) {
		return around + closeness(b, h)
	}
	return 0
}

// rewritten finds the flagged expression in another statement of its function.
func rewritten(b, h *site) float64 {
	if b.PathEnd || b.scope.name == "" || b.stays() || h.stays() || !inOneFunction(b, h) {
		return 0
	}
	if !relate(b, h).sameExpression(b.expression(), h.expression()) || inOtherBranches(b, h) || !sameWording(b, h) || namesAnotherThing(b, h) {
		return 0
	}
	return 1 + surroundings(b, h, false) + closeness(b, h)
}

// extracted finds the flagged expression in a caller or callee of its function.
func extracted(b, h *site) float64 {
	ours, theirs := b.expression(), h.expression()
	if b.scope.name == "" || h.scope.name == "" || b.scope.name == h.scope.name || ours.staysBehind() || theirs.staysBehind() {
		return 0
	}
	isSame := func(r relation) bool { return r.sameExpression(ours, theirs) && !r.namesAnotherThing(b, h) }
	if !slices.ContainsFunc(throughCalls(b.scope, h.scope), isSame) || !sameWording(b, h) {
		return 0
	}
	return 1 + surroundings(b, h, true) + closeness(b, h)
}

// edited finds a statement that was changed where it stands.
func edited(b, h *site) float64 {
	wrapped := func(top, function *scope) bool { return top.name == "" && function.isOneSided() }
	isOneFunction := sameFunction(b.scope, h.scope) || wrapped(b.scope, h.scope) || wrapped(h.scope, b.scope)
	if !isOneFunction && (!sameStatement(b, h) || surroundings(b, h, false) < sharedSurroundings) {
		return 0
	}
	return editScore(b, h)
}

// movedWithItsFunction finds a statement that was edited while its function
// moved, so that no run holds both versions.
func movedWithItsFunction(b, h *site) float64 {
	if b.scope.name == "" || !sameFunction(b.scope, h.scope) || !b.scope.isRelocated() && !h.scope.isRelocated() {
		return 0
	}
	if !sameGuard(b, h) && surroundings(b, h, false) < sharedSurroundings {
		return 0
	}
	return editScore(b, h)
}

// movedAndEdited finds a long statement that went to another function with a
// neighbour, and was edited on the way.
func movedAndEdited(b, h *site) float64 {
	if b.PathEnd || b.expression().anchor != h.expression().anchor || sameFunction(b.scope, h.scope) || b.staysBehind() || h.staysBehind() {
		return 0
	}
	if b.scope.name == "" || h.scope.name == "" || b.scope.isHeader(b.statement) || !adapted(b.spot(), h.spot()) {
		return 0
	}
	// A function that is written in another's place has like neighbours by chance.
	replacesIt := b.scope.isOneSided() && h.scope.isOneSided()
	if min(len(b.code()), len(h.code())) < longStatement || replacesIt || surroundings(b, h, true) == 0 {
		return 0
	}
	return editScore(b, h)
}

// editScore weighs the statements' likeness above that of their surroundings.
func editScore(b, h *site) float64 {
	likeness := 1.0
	switch {
	case isAnotherUse(b, h):
		return 0
	case sameStatement(b, h):
	case !sameWording(b, h) || b.staysBehind() || h.staysBehind():
		return 0
	case !b.scope.isHeader(b.statement) || !h.scope.isHeader(h.statement):
		likeness = max(statementLikeness(b, h), weight(keepsItsExpression(b, h), alikeShare))
	}
	if likeness < alikeShare || namesAnotherThing(b, h) {
		return 0
	}
	return 2*likeness + surroundings(b, h, false) + closeness(b, h)
}

// drifted finds a leak that is now reported at another exit of its function.
func drifted(b, h *site) float64 {
	if !inOneFunction(b, h) || !sameWording(b, h) || !sameSubject(b, h) || b.isReleasedIn(h) || h.isReleasedIn(b) {
		return 0
	}
	if inOtherBranches(b, h) && !b.hasBranchIn(h.scope) && !h.hasBranchIn(b.scope) {
		return 0 // one exit went and another came
	}
	return 1 + surroundings(b, h, false)
}

// measuredAgain finds a function, a file or a subject that was over its limit already.
func measuredAgain(b, h *site) float64 {
	// The body may have gone to a new function, and left a wrapper behind.
	tookOver := b.scope.name != "" && h.scope.name != "" && (b.scope.isOneSided() || h.scope.isOneSided()) && bodyLikeness(b.scope, h.scope) >= sharedBody
	isOne := inOneFunction(b, h) && (b.scope.name != "" || sameSubject(b, h)) || tookOver
	if b.Subject != "" && !b.scope.isHeader(b.statement) {
		isOne = b.Subject == h.Subject
	}
	if !isOne {
		return 0
	}
	return 1 + rank(b.scope.name == h.scope.name, sameWording(b, h))
}

// sameComplaint serves the passes whose keys say all about the place.
func sameComplaint(b, h *site) float64 {
	return weight(withoutNumbers(b.Message) == withoutNumbers(h.Message), 1)
}

// closeness breaks ties between pairs that are otherwise about as good.
func closeness(b, h *site) float64 {
	const most = 0.5 // less than what full surroundings add
	return most * rank(b.Message == h.Message, sameGuard(b, h), b.code() == h.code(), b.token == h.token, b.file.other == h.file)
}

// rank returns a score below 1 in which each sign outweighs all that follow it.
func rank(signs ...bool) (score float64) {
	for _, holds := range slices.Backward(signs) {
		score = (score + weight(holds, 1)) / 2
	}
	return score
}

func weight(holds bool, weight float64) float64 {
	if holds {
		return weight
	}
	return 0
}
