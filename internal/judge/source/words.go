package source

import (
	"strings"
	"unicode"
)

// Words returns the runs of letters, digits and underscores in any text.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
