package pair

// Whether two statements are the same, but for renaming.

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/source"
)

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
	return share(2*common(a, b), len(a)+len(b)) >= alikeShare
}

// share divides a part by its whole. Of nothing, it is 0.
func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// significant drops the tokens that say little about a statement.
func significant(tokens []string) []string {
	return slices.DeleteFunc(slices.Clone(tokens), func(token string) bool {
		return token == "return" || len(token) == 1 && strings.Contains(`()[]{},.;:"'$`, token)
	})
}

// calls reports whether a statement calls the function of this name.
func (s *scope) calls(statement int, name string) bool {
	return !s.isHeader(statement) && statement >= 0 && slices.Contains(callees(s.file, statement), name)
}

// callees returns the names that a statement calls: in a script, its command.
func callees(file *version, statement int) (names []string) {
	tokens := file.tokens(statement)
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

// isRenaming reports whether a name of one statement became a name of the other.
func isRenaming(a spot, from string, b spot, to string) bool {
	if !source.IsName(from) || !source.IsName(to) || b.uses(from) || a.uses(to) {
		return false
	}
	isCall := a.calls(a.statement, from) || b.calls(b.statement, to)
	return !isCall || a.file.isRenamed(from) && b.file.isRenamed(to)
}

// sameButForNames reports whether two statements differ at most by renaming.
func sameButForNames(a, b spot) bool {
	if a.file.code(a.statement) == b.file.code(b.statement) {
		return true
	}
	return slices.EqualFunc(a.tokens(), b.tokens(),
		func(from, to string) bool { return from == to || isRenaming(a, from, b, to) })
}

func sameStatement(b, h *site) bool {
	return b.code() == h.code() || b.statement >= 0 && h.statement >= 0 && sameButForNames(b.spot(), h.spot())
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
