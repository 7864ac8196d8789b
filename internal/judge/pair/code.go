package pair

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// sameFunction reports whether two scopes are one function, perhaps moved to
// another file or renamed.
func sameFunction(a, b *scope) bool {
	switch sameFile := a.file.other == b.file; {
	case sameFile && a.name == b.name:
		return true
	case a.name == "" || b.name == "" || len(a.namesakes()) > 0 || len(b.namesakes()) > 0:
		return false
	case sameFile || a.name == b.name:
		return bodyLikeness(a, b) >= mostly
	}
	const nearlyAll = 0.8
	return bodyLikeness(a, b) >= nearlyAll
}

// bodyLikeness returns the share of two functions' code that is the same but
// for renaming. Namesakes need only share their tokens, not whole statements.
func bodyLikeness(a, b *scope) float64 {
	likeness, known := a.likeness[b]
	if known {
		return likeness
	}
	pieces := func(s, other *scope) (pieces []string) {
		for _, i := range s.statements[1:] {
			tokens := significant(s.file.Statements[i].Tokens())
			for j, token := range tokens {
				if a.name != b.name && source.IsName(token) && !other.uses(token) && (!s.calls(i, token) || s.file.isRenamed(token)) {
					tokens[j] = ""
				}
			}
			whole := strings.Join(tokens, " ")
			for _, token := range tokens {
				if a.name != b.name {
					token = whole // once for each token, so that long statements weigh more
				}
				pieces = append(pieces, token)
			}
		}
		return pieces
	}
	ours, theirs := pieces(a, b), pieces(b, a)
	likeness = 1
	if total := len(ours) + len(theirs); total > 0 {
		likeness = 2 * float64(common(ours, theirs)) / float64(total)
	}
	if a.likeness == nil {
		a.likeness = map[*scope]float64{}
	}
	a.likeness[b] = likeness
	return likeness
}

// common counts the items that two lists share, in any order.
func common(a, b []string) (n int) {
	left := make(map[string]int, len(a))
	for _, item := range a {
		left[item]++
	}
	for _, item := range b {
		if left[item] > 0 {
			left[item]--
			n++
		}
	}
	return n
}

// areAlike reports whether two lists share most of their items, in any order.
func areAlike(a, b []string) bool {
	return float64(2*common(a, b)) >= alike*float64(max(len(a)+len(b), 1))
}

// significant drops the tokens that say little about a statement.
func significant(tokens []string) []string {
	return slices.DeleteFunc(tokens, func(token string) bool {
		return token == "return" || len(token) == 1 && strings.Contains(`()[]{},.;:"'$`, token)
	})
}

// calls reports whether a statement calls the function of this name.
func (s *scope) calls(statement int, name string) bool {
	return !s.isHeader(statement) && statement >= 0 && slices.Contains(callees(s.file, statement), name)
}

// callees returns the names that a statement calls: in a script, its command.
func callees(file *version, statement int) (names []string) {
	tokens := file.Statements[statement].Tokens()
	for i, token := range tokens {
		isCall := i+1 < len(tokens) && tokens[i+1] == "("
		if file.Language == source.Script || file.Language == source.YAML {
			// Of a command's words, only variables are ever renamed.
			isVariable := i > 0 && (tokens[i-1] == "$" || tokens[i-1] == "{") || i+1 < len(tokens) && tokens[i+1] == "="
			isCall = !isVariable
		}
		if isCall && source.IsName(token) {
			names = append(names, token)
		}
	}
	return names
}

// isRenamed reports whether the change swaps a called name in at least two
// places, as it must to rename a function. In one, it calls another function.
func (v *version) isRenamed(name string) bool {
	if v.isHead {
		return v.change.growth(name) >= 2
	}
	return v.change.growth(name) <= -2
}

// A spot is a statement in its scope.
type spot struct {
	*scope
	statement int
}

func (s *site) spot() spot { return spot{s.scope, s.statement} }

// isRenaming reports whether a name of one statement became a name of the other.
func isRenaming(a spot, from string, b spot, to string) bool {
	if !source.IsName(from) || !source.IsName(to) {
		return false
	}
	if a.calls(a.statement, from) || b.calls(b.statement, to) {
		return !b.uses(from) && !a.uses(to) && a.file.isRenamed(from) && b.file.isRenamed(to)
	}
	return !b.uses(from) && !a.uses(to)
}

// sameButForNames reports whether two statements differ at most by renaming.
func sameButForNames(a, b spot) bool {
	if a.file.code(a.statement) == b.file.code(b.statement) {
		return true
	}
	return slices.EqualFunc(a.file.Statements[a.statement].Tokens(), b.file.Statements[b.statement].Tokens(),
		func(from, to string) bool { return from == to || isRenaming(a, from, b, to) })
}

func sameStatement(b, h *site) bool {
	return b.code() == h.code() || b.statement >= 0 && h.statement >= 0 && sameButForNames(b.spot(), h.spot())
}

// sameGuard reports whether two sites lie under the same condition, or under none.
func sameGuard(b, h *site) bool {
	if b.guard() < 0 || h.guard() < 0 {
		return b.guard() == h.guard()
	}
	return sameButForNames(spot{b.scope, b.guard()}, spot{h.scope, h.guard()})
}

// reachedAlike reports whether two sites are under one condition, which the same
// statement precedes. What follows may differ: extracted code leaves by other exits.
func reachedAlike(b, h *site) bool {
	return b.guard() >= 0 && sameGuard(b, h) && b.file.code(b.guard()-1) == h.file.code(h.guard()-1)
}

// sameDeclaration reports whether two sites declare one thing outside functions.
// Its name says which it is, so it needs no neighbours.
func sameDeclaration(b, h *site) bool {
	declares := func(s *site) bool {
		if s.statement < 0 || s.scope.name != "" || s.file.Language != source.C && s.file.Language != source.Go {
			return false
		}
		tokens := s.tokens()
		declaresNothing := s.file.Statements[s.statement].IsImport() || tokens[0] == "#" && !slices.Contains(tokens, "define")
		return !declaresNothing && slices.ContainsFunc(tokens, source.IsName)
	}
	return b.Message == h.Message && b.code() == h.code() && declares(b) && declares(h) && sameGuard(b, h)
}
