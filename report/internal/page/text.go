package page

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Number returns n with a comma between thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count returns "1 noun" or "n nouns".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Status returns the status of a triage in words.
func Status(status string) string { return strings.ReplaceAll(status, "-", " ") }

// Short abbreviates a commit's id.
func Short(commit string) string { return commit[:runeStart(commit, 8)] }

// runeStart returns the last offset up to at that splits no character.
func runeStart(s string, at int) int {
	if at >= len(s) {
		return len(s)
	}
	for at > 0 && !utf8.RuneStart(s[at]) {
		at--
	}
	return max(at, 0)
}

// text is the template function for [writeText].
func text(s string) template.HTML {
	var b strings.Builder
	writeText(&b, s)
	return template.HTML(b.String())
}

// writeText writes s as the text of an element. It spells out control
// characters, since those can make code read otherwise than it runs.
func writeText(b *strings.Builder, s string) {
	for _, r := range s {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case ' ' <= r && r <= '~' || r == '\t' || r == '\n':
			b.WriteByte(byte(r))
		case r == '\r':
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(b, `<span class="control">U+%04X</span>`, r)
		default:
			b.WriteRune(r)
		}
	}
}
