package pipeline

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// Scalar returns a scalar's value with the place in the file of each byte.
//
// The parser gives only where a scalar starts. But folding and indentation
// touch nothing except white space, so the other characters of the value are
// those of the file, in order, apart from escapes.
func (d *Document) Scalar(node *yaml.Node) text.Text {
	var b text.Builder
	at := d.contentStart(node)
	for value := node.Value; value != ""; {
		_, size := utf8.DecodeRuneInString(value)
		char := value[:size]
		value = value[size:]
		if isSpace(char[0]) {
			b.Put(char, max(at-1, 0))
			continue
		}
		at = d.skipSpace(at, node.Style&yaml.DoubleQuotedStyle != 0)
		b.Put(char, at)
		switch rest := d.source[at:]; {
		case node.Style&yaml.DoubleQuotedStyle != 0 && strings.HasPrefix(rest, `\`):
			size = escapeLength(rest)
		case node.Style&yaml.SingleQuotedStyle != 0 && char == "'":
			size = 2
		}
		at = min(at+size, len(d.source))
	}
	return b.Text()
}

// contentStart skips a scalar's anchor, tag, opening quote or block header.
func (d *Document) contentStart(node *yaml.Node) int {
	at := d.lines.Offset(node.Line, node.Column)
	skipTo := func(stops string) {
		for at < len(d.source) && !strings.Contains(stops, d.source[at:at+1]) {
			at++
		}
	}
	for at < len(d.source) && strings.Contains("&!#", d.source[at:at+1]) {
		switch d.source[at] {
		case '#':
			skipTo("\n")
		case '&':
			skipTo(" \t\n:?%@`") // the parser also ends an anchor's name at these
		default:
			skipTo(" \t\n")
		}
		at = d.skipSpace(at, false)
	}
	switch {
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		skipTo("\n")
		at++
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		at++
	}
	return min(at, len(d.source))
}

func (d *Document) skipSpace(at int, escapes bool) int {
	for at < len(d.source) {
		rest := d.source[at:]
		switch {
		case isSpace(rest[0]):
			at++
		case escapes && len(rest) > 1 && rest[0] == '\\' && strings.Contains("nt \t\n", rest[1:2]):
			at += 2
		default:
			return at
		}
	}
	return at
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func escapeLength(escape string) int {
	switch {
	case strings.HasPrefix(escape, `\x`):
		return 4
	case strings.HasPrefix(escape, `\u`):
		return 6
	case strings.HasPrefix(escape, `\U`):
		return 10
	}
	return 2
}

// indentOf returns what stands before each line of a literal block, and nil
// for any other scalar.
func (d *Document) indentOf(node *yaml.Node) *string {
	if node.Style&yaml.LiteralStyle == 0 {
		return nil
	}
	start := d.contentStart(node)
	code := d.skipSpace(start, false)
	return new(d.source[start+strings.LastIndexByte(d.source[start:code], '\n')+1 : code])
}

// lineByLine joins scalars into one script.
func (d *Document) lineByLine(nodes []*yaml.Node) text.Text {
	var b text.Builder
	for _, node := range nodes {
		if node.Kind == yaml.ScalarNode && node.Value != "" && node.Tag != "!!null" {
			line := d.Scalar(node)
			b.Copy(line, 0, len(line.Value))
			b.Put("\n", line.Origin(len(line.Value)))
		}
	}
	return b.Text()
}

// fill puts a hole in the place of everything between open and close.
func fill(t text.Text, open, closing string) text.Text {
	value := []byte(t.Value)
	for at := 0; ; {
		start, end := Enclosed(t.Value, at, open, closing)
		if start < 0 {
			return t.Overwrite(string(value))
		}
		for i := start; i < end; i++ {
			value[i] = shell.Hole[0]
		}
		at = end
	}
}

// Enclosed returns the bounds of the first expression from an offset on, with
// its delimiters, or -1. A delimiter in a quoted string does not end it.
func Enclosed(value string, from int, open, closing string) (start, end int) {
	i := strings.Index(value[from:], open)
	if i < 0 {
		return -1, -1
	}
	start, quoted := from+i, false
	for at := start + len(open); at < len(value); at++ {
		quoted = quoted != (value[at] == '\'')
		if !quoted && strings.HasPrefix(value[at:], closing) {
			return start, at + len(closing)
		}
	}
	return -1, -1
}

// undouble turns "$$" into "$", as services do that expand variables first.
func undouble(t text.Text) text.Text {
	var b text.Builder
	for i := 0; i < len(t.Value); i++ {
		b.Copy(t, i, i+1)
		if strings.HasPrefix(t.Value[i:], "$$") {
			i++
		}
	}
	return b.Text()
}
