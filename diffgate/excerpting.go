package diffgate

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// How many rows an excerpt keeps on either side of a place.
const (
	findingRadius = 4
	stepRadius    = 1
	causeRadius   = 22 // at most: it ends two rows past the hunk

	maxRowLength = 500
)

// excerpts cuts out of the diff the rows that the outputs show.
func (p *pairing) excerpts(findings []Finding) (excerpts []Excerpt) {
	type radii map[Side]map[int]int // by line
	wanted := map[*file]radii{}
	want := func(side Side, name string, line, radius int) {
		f := p.files.get(side, name)
		if f == nil || line <= 0 {
			return
		}
		if wanted[f] == nil {
			wanted[f] = radii{SideBase: {}, SideHead: {}}
		}
		wanted[f][side][line] = max(wanted[f][side][line], radius)
	}
	for i := range findings {
		f := &findings[i]
		want(f.Side(), f.Path, f.Line, findingRadius)
		for _, step := range f.Trace {
			want(f.Side(), step.Path, step.Line, stepRadius)
		}
		if f.Cause != nil {
			want(SideHead, f.Cause.Path, f.Cause.Line, p.files.get(SideHead, f.Cause.Path).hunkRadius(f.Cause))
		}
	}
	for f, radius := range wanted {
		rows := f.rows()
		keep := make([]bool, len(rows))
		for i, row := range rows {
			if r := max(radius[SideBase][row.Old], radius[SideHead][row.New]); r > 0 {
				for j := max(i-r, 0); j <= min(i+r, len(rows)-1); j++ {
					keep[j] = true
				}
			}
		}
		excerpts = append(excerpts, f.excerpt(rows, keep))
	}
	slices.SortFunc(excerpts, func(a, b Excerpt) int { return cmp.Compare(a.Path, b.Path) })
	return excerpts
}

// hunkRadius returns how many rows around a cause hold its hunk.
func (f *file) hunkRadius(cause *Cause) int {
	if f == nil || len(f.Lines) == 0 || cause.Kind == CauseLine {
		return findingRadius
	}
	hunk := f.Lines[max(sort.Search(len(f.Lines), func(i int) bool { return f.Lines[i].New.Start > cause.Line })-1, 0)]
	return min(max(hunk.Old.Len()+hunk.New.Len()+2, findingRadius), causeRadius)
}

// rows returns the file's whole diff, without the text.
func (f *file) rows() (rows []Row) {
	before, after := 1, 1
	keepUntil := func(end int) {
		for ; after < end; before, after = before+1, after+1 {
			rows = append(rows, Row{Old: before, New: after})
		}
	}
	for _, hunk := range f.Lines {
		keepUntil(hunk.New.Start)
		for ; before < hunk.Old.End; before++ {
			rows = append(rows, Row{Old: before})
		}
		for ; after < hunk.New.End; after++ {
			rows = append(rows, Row{New: after})
		}
	}
	keepUntil(f.Head.LineCount() + 1)
	return rows
}

func (f *file) excerpt(rows []Row, keep []bool) Excerpt {
	excerpt := Excerpt{Path: f.path(), Rows: []Row{}}
	if f.BasePath != excerpt.Path {
		excerpt.OldPath = f.BasePath
	}
	for i, row := range rows {
		if !keep[i] {
			continue
		}
		if row.Text = f.Head.Line(row.New); row.New == 0 {
			row.Text = f.Base.Line(row.Old)
		}
		row.Text, row.Gap = shorten(row.Text, maxRowLength), i > 0 && !keep[i-1]
		excerpt.Rows = append(excerpt.Rows, row)
	}
	return excerpt
}

func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
