package page

import (
	"slices"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/syntax"
)

const (
	hunkContext = 2

	// briefHunk is how many rows are kept at either end of a long hunk and
	// around its cause, for the findings that a browser does not list at once.
	// Thousands of those may share one hunk.
	briefHunk = 6
)

// causes shows each hunk that is to blame for a finding, but for its own line.
func (r *report) causes(f *diffgate.Finding, brief bool) (panels []panel) {
	if f.Cause == nil {
		return nil
	}
	for i, place := range f.Cause.Places() {
		if place.Path == f.Path && place.Line == f.Line {
			continue
		}
		p := panel{Label: "Caused by", Place: Link{Text: place.Path}} // a deleted file has no address in the head
		switch {
		case !f.Cause.Proven:
			p.Label, p.Remark = "Perhaps from", "a guess"
		case i > 0:
			p.Label = "Also caused by"
		}
		if place.Line > 0 {
			p.Place = r.place(diffgate.SideHead, place.Path, place.Line)
		}
		code := r.listing(diffgate.SideHead, place.Path)
		if code.rows, code.cutAbove, code.cutBelow = r.hunk(place); brief {
			code.rows = shorten(code.rows, place.Line)
		}
		if place.Line == 0 && len(code.rows) > 0 {
			p.Place.Text += " (deleted)"
		}
		p.Code = code.html()
		panels = append(panels, p)
	}
	return panels
}

// hunk returns the changed rows at a place with their context, and whether
// the result lacks some of them at either end.
func (r *report) hunk(place diffgate.Place) (rows []diffgate.Row, cutAbove, cutBelow bool) {
	changed := r.Hunk(place)
	if len(changed) == 0 {
		rows, _ = r.Rows(diffgate.SideHead, place.Path, place.Line, hunkContext)
		return rows, false, false
	}
	rows = r.excerpt(place.Path)
	from := max(slices.Index(rows, changed[0]), 0)
	to := from + len(changed)
	cutAbove, cutBelow = rows[from].Gap, to < len(rows) && rows[to].Gap
	for range hunkContext {
		if from > 0 && !rows[from].Gap {
			from--
		}
		if to < len(rows) && !rows[to].Gap {
			to++
		}
	}
	return rows[from:to], cutAbove, cutBelow
}

func shorten(rows []diffgate.Row, line int) (kept []diffgate.Row) {
	at, skipped := slices.IndexFunc(rows, func(row diffgate.Row) bool { return row.New == line }), false
	for i, row := range rows {
		if i >= briefHunk && i < len(rows)-briefHunk && max(i-at, at-i) > briefHunk {
			skipped = true
			continue
		}
		row.Gap, skipped = row.Gap || skipped, false
		kept = append(kept, row)
	}
	return kept
}

// A fix is a checked repair, as a small diff of each file that it edits.
type fix struct {
	Message string
	Panels  []panel
}

func (r *report) fixes(f *diffgate.Finding) (fixes []fix) {
	for _, repair := range f.Fixes {
		shown, replacements := fix{Message: repair.Message}, r.Preview(repair)
		for len(replacements) > 0 {
			first := replacements[0]
			code := listing{language: syntax.ForPath(first.Path), side: diffgate.SideHead}
			for shift := 0; len(replacements) > 0 && replacements[0].Path == first.Path; replacements = replacements[1:] {
				code.rows = r.appendReplacement(code.rows, replacements[0], shift)
				shift += len(replacements[0].After) - len(replacements[0].Before)
			}
			shown.Panels = append(shown.Panels, panel{Place: r.place(diffgate.SideHead, first.Path, first.Line), Code: code.html()})
		}
		fixes = append(fixes, shown)
	}
	return fixes
}

// appendReplacement appends the rows of a diff from the head, below the line
// above them. Shift is how many lines the file has gained before them.
func (r *report) appendReplacement(rows []diffgate.Row, change diffgate.Replacement, shift int) []diffgate.Row {
	start, lastShown := len(rows), 0
	for _, row := range rows {
		lastShown = max(lastShown, row.Old)
	}
	first := change.Line
	if above, _ := r.Rows(diffgate.SideHead, change.Path, first-1, 0); len(above) > 0 && first-1 > lastShown {
		first--
		rows = append(rows, diffgate.Row{Old: first, New: first + shift, Text: above[0].Text})
	}
	for i, text := range change.Before {
		rows = append(rows, diffgate.Row{Old: change.Line + i, Text: text})
	}
	for i, text := range change.After {
		rows = append(rows, diffgate.Row{New: change.Line + shift + i, Text: text})
	}
	if start < len(rows) {
		rows[start].Gap = first > lastShown+1
	}
	return rows
}
