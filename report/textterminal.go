package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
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
	folder  string
	hasBody bool
}

func newTerminal(w io.Writer, result *diffgate.Result, options TextOptions) *terminal {
	return &terminal{Writer: bufio.NewWriter(w), result: result, color: options.Color, folder: options.Folder}
}

// local rewrites a place, which starts with a path, for the reader's folder.
func (t *terminal) local(place string) string {
	if rel, err := filepath.Rel(t.folder, place); err == nil && t.folder != "" && t.folder != "." {
		return rel
	}
	return place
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

// rows shows a small diff, and marks where it is cut.
func (t *terminal) rows(rows []diffgate.Row) {
	const most = 12
	for i, row := range rows {
		if i == most && len(rows) > most+1 {
			t.line(faint, "%7s   … more lines, which --html shows", "")
			return
		}
		if row.Gap && i > 0 {
			t.line(faint, "%7s   …", "")
		}
		t.row(row)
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
