package source

import (
	"strings"
	"unicode"
)

// Words returns the runs of letters, digits and underscores in any text.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Tokens returns the tokens of a piece of code, without comments and line ends.
func Tokens(language Language, text string) (tokens []string) {
	s := scanner{text: text, language: language}
	for t := s.next(); t.text != ""; t = s.next() {
		if t.text != "\n" {
			tokens = append(tokens, t.text)
		}
	}
	return tokens
}
