package source

import "strings"

// CodeLines reports, by line number, which lines of a text hold more than
// space and comments.
func CodeLines(name, text string) []bool {
	isCode := make([]bool, strings.Count(text, "\n")+2)
	s := scanner{text: text, language: LanguageOf(name)}
	line, counted := 1, 0
	for t := s.next(); t.text != ""; t = s.next() {
		line += strings.Count(text[counted:t.offset], "\n")
		counted = t.offset
		// A string may span lines.
		at := line
		for part := range strings.Lines(text[t.offset:s.at]) {
			isCode[at] = isCode[at] || strings.TrimSpace(part) != ""
			at++
		}
	}
	return isCode
}
