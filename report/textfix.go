package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/diffgate/diffgate/diffgate"
)

// Patch writes repaired files as a patch that git apply takes.
func Patch(w io.Writer, files []diffgate.RepairedFile) error {
	for _, file := range files {
		from, to := patchName("a/"+file.Path), patchName("b/"+file.Path)
		if _, err := fmt.Fprintf(w, "diff --git %s %s\n%s", from, to, udiff.Unified(from, to, string(file.Before), string(file.After))); err != nil {
			return err
		}
	}
	return nil
}

// patchName quotes a name as git does, where it could be misread.
func patchName(name string) string {
	var quoted strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	if quoted.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + quoted.String() + `"`
}

// Fixed writes a line for each finding that a repair fixes, labelled with a
// verb such as "fixed", and then what a check says of the rest.
func Fixed(w io.Writer, verb string, repair *diffgate.Repair, options TextOptions) error {
	t := newTerminal(w, repair.Rest, options)
	for i := range repair.Fixed {
		f := &repair.Fixed[i]
		t.labelled(green, verb, "%s: %s [%s]", t.local(f.Position()), f.Message, f.QualifiedRule())
	}
	if len(repair.Fixed) == 0 {
		t.line(plain, "No finding has a fix that could be verified.")
	} else {
		t.line(bold, "%s in %s. With them:", quantity(len(repair.Fixed), "fix"), quantity(len(repair.Files), "file"))
	}
	t.blank()
	if err := t.Flush(); err != nil {
		return err
	}
	return Text(w, repair.Rest, options)
}

// fix shows a verified fix as a small diff.
func (t *terminal) fix(f *diffgate.Finding, fix diffgate.Fix) {
	t.detail("fix", "%s", cmp.Or(fix.Message, "as follows"))
	var rows []diffgate.Row
	path := f.Path
	for _, r := range t.result.Preview(fix) {
		if r.Path != path {
			t.rows(rows)
			t.line(faint, "%7s   in %s", "", t.local(r.Path))
			rows, path = nil, r.Path
		}
		for i, text := range r.Before {
			rows = append(rows, diffgate.Row{Old: r.Line + i, Text: text})
		}
		for i, text := range r.After {
			rows = append(rows, diffgate.Row{New: r.Line + i, Text: text})
		}
	}
	t.rows(rows)
}
