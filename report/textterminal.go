package report

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/diffgate/diffgate/diffgate"
)

// A style is the parameters of an ANSI colour sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	red     style = "1;31"
	green   style = "1;32"
	yellow  style = "1;33"
	cyan    style = "1;36"
	removed style = "31"
	added   style = "32"
)

func styleOf(severity diffgate.Severity) style {
	return map[diffgate.Severity]style{diffgate.SeverityError: red, diffgate.SeverityWarning: yellow, diffgate.SeverityNote: cyan}[severity]
}

// A terminal writes styled text. Its writer keeps the first error for Flush.
type terminal struct {
	*bufio.Writer
	result  *diffgate.Result
	color   bool
	hasBody bool
}

func (t *terminal) print(s style, format string, args ...any) {
	text := printable(fmt.Sprintf(format, args...))
	if t.color && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	_, _ = t.WriteString(text)
}

func (t *terminal) line(s style, format string, args ...any) {
	t.print(s, format, args...)
	_ = t.WriteByte('\n')
}

func (t *terminal) blank() {
	t.hasBody = true
	_ = t.WriteByte('\n')
}

func (t *terminal) labelled(s style, label, format string, args ...any) {
	t.print(s, "%s: ", label)
	t.line(plain, format, args...)
}

func (t *terminal) detail(label, format string, args ...any) {
	t.labelled(cyan, "  "+label, format, args...)
}

// printable keeps text from steering the terminal or posing as a line of ours.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case r == '\n':
			out.WriteString("\n    | ")
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// excerpt shows the finding's line and marks its columns.
func (t *terminal) excerpt(f *diffgate.Finding) {
	rows, at := t.result.Rows(f.Side(), f.Path, f.Line, 0)
	if rows == nil {
		return
	}
	text := rows[at].Text
	t.row(rows[at])
	if f.Column < 1 || f.Column > len(text) {
		return
	}
	width := func(text string) int { return runewidth.StringWidth(printable(text)) }
	marked := 1
	if f.EndLine == f.Line && f.EndColumn > f.Column {
		marked = max(width(text[f.Column-1:min(f.EndColumn-1, len(text))]), 1)
	}
	t.print(faint, "%7s | ", "")
	t.line(styleOf(f.Severity), "%s^%s", strings.Repeat(" ", width(text[:f.Column-1])), strings.Repeat("~", marked-1))
}

// hunk shows the changed rows at a cause.
func (t *terminal) hunk(cause *diffgate.Cause) {
	const radius = 4
	rows, at := t.result.Rows(diffgate.SideHead, cause.Path, cause.Line, radius)
	if rows == nil {
		return
	}
	isChanged := func(i int) bool { return i >= 0 && i < len(rows) && (rows[i].Old == 0 || rows[i].New == 0) }
	from, to := at, at+1
	for isChanged(from - 1) {
		from--
	}
	for isChanged(to) && (isChanged(at) || from == at) {
		to++
	}
	for i := from; i < to; i++ {
		if isChanged(i) {
			t.row(rows[i])
		}
	}
}

func (t *terminal) row(row diffgate.Row) {
	switch {
	case row.New == 0:
		t.line(removed, "%7d - %s", row.Old, row.Text)
	case row.Old == 0:
		t.line(added, "%7d + %s", row.New, row.Text)
	default:
		t.print(faint, "%7d | ", row.New)
		t.line(plain, "%s", row.Text)
	}
}
