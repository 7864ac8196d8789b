package pair

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/diffgate/diffgate/internal/judge/source"
)

var (
	number = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b\d\w*`) })
	quoted = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:^|[\\s(])('[^']*'|\"[^\"]*\"|`[^`]*`|‘[^’]*’)")
	})
	qualifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+\.(\pL)`) })
	// A file or package, which a move renames.
	pathLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S*/\S+|\S+\.\w+:\d+`) })
)

// withoutNumbers hides the sizes and line numbers in a message.
func withoutNumbers(message string) string { return number().ReplaceAllString(message, "#") }

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && r != '%' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// sameWording reports whether two messages say the same of whatever they name.
func sameWording(b, h *site) bool {
	if b.Message == h.Message {
		return true
	}
	wording := func(message string) []string {
		message = withoutNumbers(pathLike().ReplaceAllString(quoted().ReplaceAllString(message, " "), " "))
		return slices.DeleteFunc(words(message), func(word string) bool { return b.scope.uses(word) || h.scope.uses(word) })
	}
	return slices.Equal(wording(b.Message), wording(h.Message))
}

// subject returns the names of the function's that the message is about: those
// that it quotes first or, if it quotes nothing, all.
func (s *site) subject() []string {
	text := s.Message
	if match := quoted().FindStringSubmatch(text); match != nil {
		text = match[1]
	} else {
		text = qualifier().ReplaceAllString(text, "$1")
	}
	return slices.DeleteFunc(words(text), func(word string) bool { return !source.IsName(word) || !s.scope.uses(word) })
}

// holdsQuotedSubject reports whether the message quotes a name of the site's statement.
func (s *site) holdsQuotedSubject() bool {
	match := quoted().FindStringSubmatch(s.Message)
	if match == nil {
		return false
	}
	name := strings.Trim(match[1], "'\"`‘’")
	return source.IsName(name) && slices.Contains(s.tokens(), name)
}

// namesAnotherThing reports whether the messages are about different things,
// such as two variables, rather than one that was renamed.
func namesAnotherThing(b, h *site) bool {
	if b.Message == h.Message {
		return false
	}
	ours, theirs := b.ownSubject(h), h.ownSubject(b)
	return len(ours) > 0 && len(theirs) > 0 && (slices.ContainsFunc(ours, h.scope.uses) || slices.ContainsFunc(theirs, b.scope.uses))
}

// sameSubject reports whether the messages name one thing, perhaps renamed.
func sameSubject(b, h *site) bool {
	return len(b.ownSubject(h)) == len(h.ownSubject(b)) && !namesAnotherThing(b, h)
}

// ownSubject returns the names in this site's subject that the other's message lacks.
func (s *site) ownSubject(other *site) []string {
	theirs := words(other.Message)
	return slices.DeleteFunc(s.subject(), func(name string) bool { return slices.Contains(theirs, name) })
}
