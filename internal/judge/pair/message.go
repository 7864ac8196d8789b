package pair

// Whether two messages make one complaint about one thing.

import (
	"cmp"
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
func withoutNumbers(message string) string {
	if !strings.ContainsAny(message, "0123456789") {
		return message
	}
	return number().ReplaceAllString(message, "#")
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && r != '%' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// sameWording reports whether two messages say the same of whatever they name.
func sameWording(b, h *site) bool {
	if b.Message == h.Message || b.Possible != h.Possible { // a suspicion has other words
		return true
	}
	return slices.Equal(wording(b.Message, b, h), wording(h.Message, b, h))
}

// isReworded reports whether two messages make one complaint with other
// details. A rule may have several complaints, as a leak and a use after free.
func isReworded(b, h *site) bool {
	ourStart, _, _ := strings.Cut(b.Message, ": ")
	theirStart, _, _ := strings.Cut(h.Message, ": ")
	return sameWording(b, h) || areAlike(wording(b.Message, b, h), wording(h.Message, b, h)) ||
		slices.Equal(wording(ourStart, b, h), wording(theirStart, b, h))
}

// wording returns the words of a message that are neither quoted nor names.
func wording(message string, b, h *site) []string {
	message = withoutNumbers(pathLike().ReplaceAllString(quoted().ReplaceAllString(message, " "), " "))
	return slices.DeleteFunc(words(message), func(word string) bool { return b.scope.hasName(word) || h.scope.hasName(word) })
}

// holdsQuotedSubject reports whether the message quotes a name of the site's statement.
func (s *site) holdsQuotedSubject() bool {
	name := s.quote()
	return source.IsName(name) && slices.Contains(s.tokens(), name)
}

// quotedText returns what the message quotes, if that stands at the finding's
// column and is no code: a word in a comment or a string.
func (s *site) quotedText() string {
	text, line := s.quote(), s.file.Line(s.Line)
	if s.Column < 1 || s.Column > len(line) || !strings.HasPrefix(line[s.Column-1:], text) || s.statement >= 0 && strings.HasPrefix(text, s.tokens()[s.token]) {
		return ""
	}
	return text
}

// quote returns the first thing that the message quotes, or "".
func (s *site) quote() string {
	if match := quoted().FindStringSubmatch(s.Message); match != nil {
		return strings.Trim(match[1], "'\"`‘’")
	}
	return ""
}

// subject returns the names of the function's that the finding is about: those
// that the analyzer gives, else those that the message quotes first, else all
// that it holds.
func (s *site) subject() []string {
	if s.subjectNames == nil {
		text := cmp.Or(s.Subject, s.quote(), qualifier().ReplaceAllString(s.Message, "$1"))
		s.subjectNames = slices.DeleteFunc(words(text), func(word string) bool { return !s.scope.hasName(word) })
	}
	return s.subjectNames
}

// ownSubject returns the names in this site's subject that the other does not mention.
func (s *site) ownSubject(other *site) []string {
	theirs := words(cmp.Or(other.Subject, other.Message))
	return without(s.subject(), theirs)
}

// namesAnotherThing reports whether the findings are about different things,
// such as two variables, rather than one that has another name now.
func namesAnotherThing(b, h *site) bool { return relate(b, h).namesAnotherThing(b, h) }

func (r relation) namesAnotherThing(b, h *site) bool {
	if b.Message == h.Message && b.Subject == h.Subject {
		return false
	}
	if ours, theirs := b.quotedText(), h.quotedText(); ours != "" && theirs != "" {
		return ours != theirs
	}
	ours, theirs := b.ownSubject(h), h.ownSubject(b)
	if len(ours) == 0 || len(theirs) == 0 {
		return false
	}
	if slices.ContainsFunc(ours, r.base.isKept) || slices.ContainsFunc(theirs, r.head.isKept) {
		return r.compare(ours, theirs) == different
	}
	// One name went and another came. It is a rename unless they stand for
	// values that have nothing in common.
	return r.compare(ours, theirs) == different && !r.overlap(ours, theirs)
}

// sameSubject reports whether the findings are about one thing, perhaps renamed.
func sameSubject(b, h *site) bool {
	return (len(b.ownSubject(h)) == 0) == (len(h.ownSubject(b)) == 0) && !namesAnotherThing(b, h)
}
