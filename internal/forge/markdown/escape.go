// Package markdown renders results as GitHub's Markdown.
//
// Messages, paths and source come from the change under review, so all of them
// pass through [Text], [Code] or [Block]. A backslash stops markup, but not
// mentions, issue references, bare links, emoji or mathematics, which GitHub
// finds in the rendered text. Only code is exempt, so a word that could become
// one of those is set as code.
package markdown

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/diffgate/diffgate/internal/text/clip"
)

// maxText bounds any one piece of text, so that one finding always fits a comment.
const maxText = 2000

var activeWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[@#$]|://|www\.|gh-\d|:[\w+-]+:`)
})

// Text returns text as one line that renders literally.
func Text(text string) string {
	words := strings.Fields(printable(clip.To(maxText, text)))
	for i, word := range words {
		if activeWord().MatchString(word) {
			words[i] = Code(word)
		} else {
			words[i] = escapeWord(word, i == 0)
		}
	}
	return strings.Join(words, " ")
}

func escapeWord(word string, startsLine bool) string {
	special := "\\`*_[]<>&|~"
	if startsLine {
		special += "+-=.)" // lists and rules
	}
	var out strings.Builder
	for _, r := range word {
		if strings.ContainsRune(special, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Code returns text as a code span.
func Code(text string) string {
	text = printable(clip.To(maxText, text))
	if text == "" || strings.Contains(text, "`") {
		text = " " + text + " "
	}
	ticks := ticksAround(text, 1)
	return ticks + text + ticks
}

// Block returns lines as a fenced block that ends in a line break.
func Block(language string, lines []string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(printable(clip.To(maxText, strings.ReplaceAll(line, "\t", "    "))) + "\n")
	}
	if strings.ContainsFunc(language, func(r rune) bool { return r < 'a' || r > 'z' }) {
		language = ""
	}
	fence := ticksAround(body.String(), 3)
	return fence + language + "\n" + body.String() + fence + "\n"
}

// Link returns a link around label, which is Markdown, or only the label if
// the address is not a web address.
func Link(label, address string) string {
	address = WebAddress(address)
	if address == "" {
		return label
	}
	return "[" + label + "](" + address + ")"
}

var addressEscaper = strings.NewReplacer(
	"(", "%28", ")", "%29", " ", "%20", "`", "%60", "<", "%3C", ">", "%3E", `\`, "%5C", `"`, "%22", "|", "%7C")

// WebAddress returns an http or https address in a form that is safe in a
// link, and "" for anything else.
func WebAddress(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || len(address) > maxText || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Host == "" {
		return ""
	}
	parsed.User = nil
	return addressEscaper.Replace(parsed.String())
}

// ticksAround returns a run of backticks longer than any in text.
func ticksAround(text string, atLeast int) string {
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		atLeast = max(atLeast, run+1)
	}
	return strings.Repeat("`", atLeast)
}

// printable turns line breaks into spaces and shows the characters that would
// hide or reorder text as U+FFFD.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
