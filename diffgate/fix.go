package diffgate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/edit"
)

// A Fix is a repair of a finding. An analyzer suggests it; a result holds it
// only if the tree with it compiled, lost the finding and gained none.
type Fix struct {
	Message string `json:"message"`
	Edits   []Edit `json:"edits"` // they do not overlap
}

// An Edit replaces with Text what lies in Path from Line and Column up to
// EndLine and EndColumn. Columns count bytes, from 1.
type Edit = edit.Edit

// A Replacement is some whole lines of the head and what a fix makes of them.
type Replacement struct {
	Path          string
	Line          int // the first of Before; if there are none, After goes before it
	Before, After []string
}

// Preview returns what a fix does, for a small diff. It returns nil if the
// result does not hold all the lines that the fix edits.
func (r *Result) Preview(fix Fix) (replacements []Replacement) {
	edits := slices.SortedStableFunc(slices.Values(fix.Edits), func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column)
	})
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Path == edits[0].Path && edits[n].Line <= edits[n-1].EndLine {
			n++
		}
		replacement, ok := r.replace(edits[:n])
		if !ok {
			return nil
		}
		replacements, edits = append(replacements, replacement), edits[n:]
	}
	return replacements
}

// replace makes edits that share lines.
func (r *Result) replace(edits []Edit) (_ Replacement, ok bool) {
	first, last := edits[0], edits[len(edits)-1]
	var text string
	starts := map[int]int{}
	for line := first.Line; line <= last.EndLine; line++ {
		starts[line] = len(text)
		rows, at := r.Rows(SideHead, first.Path, line, 0)
		switch {
		case rows != nil:
			text += rows[at].Text + "\n"
		case line < last.EndLine || last.EndColumn > 1: // only the place after the last line has no row
			return Replacement{}, false
		}
	}
	var edited string
	done := 0
	for _, e := range edits {
		from, to := starts[e.Line]+e.Column-1, starts[e.EndLine]+e.EndColumn-1
		if from < done || to < from || to > len(text) {
			return Replacement{}, false
		}
		edited, done = edited+text[done:from]+strings.ReplaceAll(e.Text, "\r\n", "\n"), to
	}
	lines := func(text string) (lines []string) {
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		return lines
	}
	return trimAlike(Replacement{Path: first.Path, Line: first.Line, Before: lines(text), After: lines(edited + text[done:])}), true
}

func trimAlike(r Replacement) Replacement {
	for len(r.Before) > 0 && len(r.After) > 0 && r.Before[len(r.Before)-1] == r.After[len(r.After)-1] {
		r.Before, r.After = r.Before[:len(r.Before)-1], r.After[:len(r.After)-1]
	}
	for len(r.Before) > 0 && len(r.After) > 0 && r.Before[0] == r.After[0] {
		r.Line, r.Before, r.After = r.Line+1, r.Before[1:], r.After[1:]
	}
	return r
}
