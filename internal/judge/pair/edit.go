package pair

// Whether one flagged statement is an edit of another.

import (
	"slices"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// statementLikeness returns the share of two flagged statements that is the
// same. Statements that call different functions have nothing in common.
func statementLikeness(b, h *site) float64 {
	if b.statement >= 0 && h.statement >= 0 && !callAlike(b, h) {
		return 0
	}
	ours, theirs := significant(b.tokens()), significant(h.tokens())
	if len(ours) == 0 || len(theirs) == 0 {
		return 0
	}
	if withoutNumbers(b.Message) == withoutNumbers(h.Message) {
		ours, theirs = mapped(ours, withoutNumbers), mapped(theirs, withoutNumbers)
	}
	shared := float64(common(ours, theirs))
	if b.Message == h.Message {
		// The same complaint about code that was wrapped in more, or lifted out.
		shared += weight(hasRewordedString(ours, theirs), rewordedWorth) + weight(b.holdsQuotedSubject() && h.holdsQuotedSubject(), subjectWorth)
		const belowIdentical = 0.95
		return min(shared/float64(min(len(ours), len(theirs))), belowIdentical)
	}
	return 2 * shared / float64(len(ours)+len(theirs))
}

// hasRewordedString reports whether a string literal among one list of tokens
// became another of the second, with most of its words.
func hasRewordedString(ours, theirs []string) bool {
	sentences := func(tokens, others []string) (sentences [][]string) {
		for _, token := range tokens {
			if len(sentences) < mostAlternatives && token[0] == '"' && len(words(token)) >= sentenceWords && !slices.Contains(others, token) {
				sentences = append(sentences, words(token))
			}
		}
		return sentences
	}
	after := sentences(theirs, ours)
	return slices.ContainsFunc(sentences(ours, theirs), func(a []string) bool {
		return slices.ContainsFunc(after, func(b []string) bool { return areAlike(a, b) })
	})
}

func mapped(tokens []string, change func(string) string) []string {
	for i, token := range tokens {
		tokens[i] = change(token)
	}
	return tokens
}

// callAlike reports whether each statement still has the call that the other
// was flagged at.
func callAlike(b, h *site) bool {
	has := func(s, other *site) bool {
		name := s.flaggedCall()
		return name == "" || slices.Contains(other.tokens(), name) || s.file.isRenamed(name) && !other.scope.uses(name)
	}
	return has(b, h) || has(h, b) && h.flaggedCall() != ""
}

// flaggedCall returns the name of the call at the finding's column, or "".
func (s *site) flaggedCall() string {
	tokens := s.tokens()
	for i := max(s.token-1, 0); i < len(tokens); i++ {
		if s.scope.calls(s.statement, tokens[i]) {
			return tokens[i]
		}
		if i > s.token && tokens[i] != "." && !source.IsName(tokens[i]) {
			break
		}
	}
	return ""
}
