// Package excerpt cuts out of a change's diff the rows that the outputs show.
package excerpt

import (
	"cmp"
	"slices"
	"sort"

	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/text/clip"
)

// How many rows an excerpt keeps on either side of a place.
const (
	findingRadius = 4
	stepRadius    = 1
	causeRadius   = 22 // at most: it ends two rows past the hunk

	maxRowLength = 500
)

// Around returns the rows around findings, their traces and their causes.
func Around(files *diff.Files, findings []model.Finding) (excerpts []model.Excerpt) {
	type radii map[model.Side]map[int]int // by line
	wanted := map[*diff.File]radii{}
	want := func(side model.Side, name string, line, radius int) {
		f := files.Get(diff.Name{Side: side, Path: name})
		if f == nil || line <= 0 {
			return
		}
		if wanted[f] == nil {
			wanted[f] = radii{model.SideBase: {}, model.SideHead: {}}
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
			want(model.SideHead, f.Cause.Path, f.Cause.Line, hunkRadius(files.Head(f.Cause.Path), f.Cause))
		}
	}
	for f, radius := range wanted {
		rows := rowsOf(f)
		keep := make([]bool, len(rows))
		for i, row := range rows {
			if r := max(radius[model.SideBase][row.Old], radius[model.SideHead][row.New]); r > 0 {
				for j := max(i-r, 0); j <= min(i+r, len(rows)-1); j++ {
					keep[j] = true
				}
			}
		}
		excerpts = append(excerpts, excerptOf(f, rows, keep))
	}
	slices.SortFunc(excerpts, func(a, b model.Excerpt) int { return cmp.Compare(a.Path, b.Path) })
	return excerpts
}

// hunkRadius returns how many rows around a cause hold its hunk.
func hunkRadius(f *diff.File, cause *model.Cause) int {
	if f == nil || len(f.Lines) == 0 || cause.Kind == model.CauseLine {
		return findingRadius
	}
	hunk := f.Lines[max(sort.Search(len(f.Lines), func(i int) bool { return f.Lines[i].New.Start > cause.Line })-1, 0)]
	return min(max(hunk.Old.Len()+hunk.New.Len()+2, findingRadius), causeRadius)
}

// rowsOf returns the file's whole diff, without the text.
func rowsOf(f *diff.File) (rows []model.Row) {
	before, after := 1, 1
	keepUntil := func(end int) {
		for ; after < end; before, after = before+1, after+1 {
			rows = append(rows, model.Row{Old: before, New: after})
		}
	}
	for _, hunk := range f.Lines {
		keepUntil(hunk.New.Start)
		for ; before < hunk.Old.End; before++ {
			rows = append(rows, model.Row{Old: before})
		}
		for ; after < hunk.New.End; after++ {
			rows = append(rows, model.Row{New: after})
		}
	}
	keepUntil(f.Head.LineCount() + 1)
	return rows
}

func excerptOf(f *diff.File, rows []model.Row, keep []bool) model.Excerpt {
	excerpt := model.Excerpt{Path: f.Path(), Rows: []model.Row{}}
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
		row.Text, row.Gap = clip.To(maxRowLength, row.Text), i > 0 && !keep[i-1]
		excerpt.Rows = append(excerpt.Rows, row)
	}
	return excerpt
}
