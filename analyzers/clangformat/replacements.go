package clangformat

import (
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// A replacement puts text in place of some bytes of a file.
type replacement struct {
	start, end int
	text       string
}

// The output is XML only in looks: it holds the source's own bytes, in any encoding.
var replacementElement = regexp.MustCompile(`<replacement offset='(\d+)' length='(\d+)'>([^<]*)</replacement>`)

func parseReplacements(output string) (all []replacement) {
	for _, match := range replacementElement.FindAllStringSubmatch(output, -1) {
		start, _ := strconv.Atoi(match[1])
		length, _ := strconv.Atoi(match[2])
		all = append(all, replacement{start, start + length, html.UnescapeString(match[3])})
	}
	return all
}

// findings gives each line one finding, with all the replacements that start in it.
func findings(name, source string, replacements []replacement) (found []diffgate.Finding) {
	at := cursor{source: source, line: 1}
	for _, r := range replacements {
		if r.start < at.offset || r.end > len(source) {
			continue
		}
		// clang-format replaces all the space between two tokens. Its first lines
		// may stay, as when only the next line's indentation is wrong.
		old, text := source[r.start:r.end], unixLines(r.text)
		for line := range strings.Lines(old) {
			if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(text, unixLines(line)) {
				break
			}
			old, text = old[len(line):], text[len(unixLines(line)):]
		}
		if unixLines(old) == text {
			continue // which line ends a file has is git's business
		}
		edit := diffgate.Edit{Path: name, Text: text}
		edit.Line, edit.Column = at.moveTo(r.end - len(old))
		edit.EndLine, edit.EndColumn = at.moveTo(r.end)
		if len(found) == 0 || found[len(found)-1].Line != edit.Line {
			found = append(found, diffgate.Finding{
				Rule: rule.ID, Severity: rule.Severity, Path: name, Line: edit.Line, Column: edit.Column,
				Message: "clang-format would change this line", Fixes: []diffgate.Fix{{Message: "Format the line"}},
			})
		}
		fix := &found[len(found)-1].Fixes[0]
		fix.Edits = append(fix.Edits, edit)
	}
	return found
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// A cursor turns rising offsets into lines and columns.
type cursor struct {
	source                  string
	offset, line, lineStart int
}

func (c *cursor) moveTo(offset int) (line, column int) {
	for ; c.offset < offset; c.offset++ {
		if c.source[c.offset] == '\n' {
			c.line, c.lineStart = c.line+1, c.offset+1
		}
	}
	return c.line, offset - c.lineStart + 1
}
