package page

import (
	"html/template"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/syntax"
)

// longestLine is the number of bytes shown of one line.
const longestLine = 500

// A listing is rows of a diff with remarks on some of them. It is written
// without templates, which would take most of the time of a large report.
type listing struct {
	language *syntax.Language
	side     diffgate.Side // on which the marks' lines are counted
	rows     []diffgate.Row
	marks    []mark         // by line
	gaps     []diffgate.Gap // of the file, by line

	cutAbove, cutBelow bool // rows that belong here were left out
}

const cutMark = `<div class="gap">lines left out</div>`

// A mark singles out a line.
type mark struct {
	line     int
	class    string        // of the row
	from, to int           // the bytes to underline; to is 0 for the word at from, and from is -1 for none
	note     template.HTML // shown below the row
}

func lineOf(row diffgate.Row, side diffgate.Side) int {
	if side == diffgate.SideBase {
		return row.Old
	}
	return row.New
}

func (l *listing) html() template.HTML {
	if len(l.rows) == 0 {
		return ""
	}
	var (
		b          strings.Builder
		tokens     []syntax.Token
		base, head syntax.Scanner // a comment may be open on one side only
		marks      = l.marks
	)
	b.WriteString(`<div class="code">`)
	for i, row := range l.rows {
		source := row.Text[:runeStart(row.Text, longestLine)]
		if i == 0 || row.Gap {
			base, head = l.language.Scanner(source), l.language.Scanner(source)
		}
		if i > 0 && row.Gap || i == 0 && l.cutAbove {
			b.WriteString(cutMark)
		}
		if row.New == 0 {
			tokens = base.Line(tokens[:0], source)
		} else if tokens = head.Line(tokens[:0], source); row.Old != 0 {
			base = head
		}
		if len(source) < len(row.Text) {
			tokens = append(tokens, syntax.Token{Class: syntax.Comment, Text: "…"})
		}
		n := 0
		for n < len(marks) && marks[n].line == lineOf(row, l.side) {
			n++
		}
		unread := gapAt(l.gaps, row.New)
		writeRow(&b, row, tokens, marks[:n], unread != nil)
		marks = marks[n:]
		if unread != nil && (i+1 == len(l.rows) || gapAt(l.gaps, l.rows[i+1].New) != unread) {
			b.WriteString(`<p class="why">Not analysed: `)
			writeText(&b, unread.Reason)
			b.WriteString(`</p>`)
		}
	}
	if l.cutBelow {
		b.WriteString(cutMark)
	}
	b.WriteString(`</div>`)
	return template.HTML(b.String())
}

func writeRow(b *strings.Builder, row diffgate.Row, tokens []syntax.Token, marks []mark, unread bool) {
	class, element := "row", "code"
	switch {
	case row.Old == 0:
		class, element = "row added", "ins"
	case row.New == 0:
		class, element = "row removed", "del"
	}
	if unread {
		class += " unread"
	}
	from, to := 0, 0
	if len(marks) > 0 {
		class += " " + marks[0].class
		from, to = marks[0].span(row.Text)
	}
	b.WriteString(`<div class="` + class + `"><i>` + lineNumber(row.Old) + `</i><i>` + lineNumber(row.New) + `</i><` + element + `>`)
	writeTokens(b, tokens, 0, from)
	if from < to {
		b.WriteString("<mark>")
		writeTokens(b, tokens, from, to)
		b.WriteString("</mark>")
	}
	writeTokens(b, tokens, to, len(row.Text)+len("…"))
	b.WriteString("</" + element + "></div>")
	for _, m := range marks {
		b.WriteString(string(m.note))
	}
}

func lineNumber(line int) string {
	if line == 0 {
		return ""
	}
	return strconv.Itoa(line)
}

// span returns the part of a line that m underlines.
func (m mark) span(line string) (from, to int) {
	if m.from < 0 || m.from >= min(len(line), longestLine) {
		return 0, 0
	}
	from, to = runeStart(line, m.from), m.to
	if to <= from {
		to = from + max(1, syntax.WordSize(line[from:]))
	}
	return from, runeStart(line, min(to, longestLine))
}

// writeTokens writes the bytes from up to to of the line that tokens make.
func writeTokens(b *strings.Builder, tokens []syntax.Token, from, to int) {
	for _, token := range tokens {
		if start, end := max(from, 0), min(to, len(token.Text)); start < end {
			if token.Class == syntax.Plain {
				writeText(b, token.Text[start:end])
			} else {
				b.WriteString(`<b class="` + string(token.Class) + `">`)
				writeText(b, token.Text[start:end])
				b.WriteString("</b>")
			}
		}
		from, to = from-len(token.Text), to-len(token.Text)
	}
}

// example colours a rule's example.
func example(language, source string) template.HTML {
	var b strings.Builder
	scanner := syntax.Named(language).Scanner("")
	for line := range strings.Lines(strings.Trim(source, "\n")) {
		if len(line) > longestLine {
			writeText(&b, line)
			continue
		}
		writeTokens(&b, scanner.Line(nil, line), 0, len(line))
	}
	return template.HTML(b.String())
}
