package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxSuggestion keeps a comment with a suggestion within GitHub's limit.
const maxSuggestion = 8000

// Suggestion returns the block with which GitHub offers to replace the lines
// that a comment is on. The text is whole lines, or empty to delete them.
//
// One click commits the text, so unlike a [Block] it cannot be cleaned. Its
// fence is longer than any run of backticks in it, and text that a reviewer
// would not see as it is gets no block at all.
func Suggestion(text string) (block string, ok bool) {
	hidden := func(r rune) bool {
		return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)) || r == utf8.RuneError
	}
	// GitHub takes a block of one empty line for a deletion.
	if len(text) > maxSuggestion || strings.ContainsFunc(text, hidden) || text == "\n" || text != "" && !strings.HasSuffix(text, "\n") {
		return "", false
	}
	fence := ticksAround(text, 3)
	return fence + "suggestion\n" + text + fence + "\n", true
}

var suggestionFence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)^(`{3,})suggestion\r?$") })

// WithoutSuggestion turns the suggestion of a comment into a plain block.
func WithoutSuggestion(comment string) string {
	return suggestionFence().ReplaceAllString(comment, "$1")
}
