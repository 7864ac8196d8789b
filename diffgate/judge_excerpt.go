package diffgate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/diffgate/diffgate/internal/judge/cause"
	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/clip"
)

// How many rows an excerpt keeps on either side of a place.
const (
	findingRadius = 4
	hunkRadius    = 2
	stepRadius    = 1
)

// The limits that keep a result small.
const (
	maxRowLength = 500

	wholeHunk  = 80 // rows; of a longer cause only some are kept:
	hunkEnd    = 6  // so many at either end,
	namingRows = 8  // and so many that name what the finding names

	mostGapLines = 30
	mostGaps     = 200
	mostFixLines = 200
)

// A cut is the rows of one file's diff, and which of them to keep.
type cut struct {
	file *diff.File
	rows []Row
	keep []bool
	at   map[Side][]int // the row of each line
}

type cuts struct {
	files  *diff.Files
	byFile map[*diff.File]*cut
}

// excerptsAround returns the rows around findings, their traces, causes and fixes, and
// around gaps. It passes over files that are not loaded.
func excerptsAround(files *diff.Files, findings []Finding, gaps []Gap) (excerpts []Excerpt) {
	all := &cuts{files: files, byFile: map[*diff.File]*cut{}}
	for i := range findings {
		all.addFinding(&findings[i])
	}
	for _, gap := range shownGaps(gaps) {
		all.addLines(diff.InHead(gap.Path), gap.Line, min(gap.EndLine, gap.Line+mostGapLines), hunkRadius)
	}
	for _, c := range all.byFile {
		if excerpt := c.excerpt(); len(excerpt.Rows) > 0 {
			excerpts = append(excerpts, excerpt)
		}
	}
	slices.SortFunc(excerpts, func(a, b Excerpt) int { return cmp.Compare(a.Path, b.Path) })
	return excerpts
}

// shownGaps returns the gaps whose lines an excerpt holds.
func shownGaps(gaps []Gap) []Gap { return gaps[:min(len(gaps), mostGaps)] }

func (all *cuts) addFinding(f *Finding) {
	all.addLines(nameOn(f.Side(), f.Path), f.Line, f.Line, findingRadius)
	for _, step := range f.Trace {
		all.addLines(nameOn(f.Side(), step.Path), step.Line, step.Line, stepRadius)
	}
	for _, fix := range f.Fixes {
		for _, edit := range fix.Edits {
			all.addLines(diff.InHead(edit.Path), edit.Line, min(edit.EndLine, edit.Line+mostFixLines), stepRadius)
		}
	}
	if f.Cause == nil || f.Cause.Kind == CauseLine {
		return
	}
	names := cause.Names(all.files.Head(f.Path).Head, blamed(f))
	for _, place := range f.Cause.Places() {
		if c := all.of(all.files.Either(place.Path)); c != nil {
			c.addHunk(place.Line, names)
		}
	}
}

func (all *cuts) addLines(name diff.Name, from, to, radius int) {
	c := all.of(name)
	if c == nil {
		return
	}
	if rowOf := c.at[sideOf(name)]; len(rowOf) > 0 && from >= 1 && from <= len(rowOf)+1 {
		c.add(rowOf[min(from, len(rowOf))-1], rowOf[min(max(to, from), len(rowOf))-1], radius)
	}
}

func (all *cuts) of(name diff.Name) *cut {
	file := all.files.Get(name)
	if file != nil && all.byFile[file] == nil {
		all.byFile[file] = newCut(file)
	}
	return all.byFile[file]
}

// newCut lays out the file's whole diff, without the text.
func newCut(f *diff.File) *cut {
	c := &cut{file: f, at: map[Side][]int{}}
	next := func(side Side) int { return len(c.at[side]) + 1 }
	take := func(side Side) int {
		c.at[side] = append(c.at[side], len(c.rows))
		return len(c.at[side])
	}
	keepUntil := func(end int) {
		for next(SideHead) < end {
			c.rows = append(c.rows, Row{Old: take(SideBase), New: take(SideHead)})
		}
	}
	for _, hunk := range f.Lines {
		keepUntil(hunk.New.Start)
		for next(SideBase) < hunk.Old.End {
			c.rows = append(c.rows, Row{Old: take(SideBase)})
		}
		for next(SideHead) < hunk.New.End {
			c.rows = append(c.rows, Row{New: take(SideHead)})
		}
	}
	keepUntil(f.Head.LineCount() + 1)
	c.keep = make([]bool, len(c.rows))
	return c
}

// add keeps the rows from first to last, and some around them.
func (c *cut) add(first, last, radius int) {
	for i := max(first-radius, 0); i <= min(last+radius, len(c.rows)-1); i++ {
		c.keep[i] = true
	}
}

// addHunk keeps the hunk at a cause's line, or the telling parts of a long one.
func (c *cut) addHunk(line int, names map[string]int) {
	at := 0 // a deleted file is one hunk
	if rowOf := c.at[SideHead]; len(rowOf) > 0 {
		if line < 1 || line > len(rowOf) {
			return
		}
		at = rowOf[line-1]
		c.add(at, at, findingRadius)
	}
	from, to := hunkAt(c.rows, at)
	if to-from <= wholeHunk {
		c.add(from, to-1, hunkRadius)
		return
	}
	c.add(from, from+hunkEnd-hunkRadius-1, hunkRadius)
	c.add(to-hunkEnd+hunkRadius, to-1, hunkRadius)
	// The rarest names tell most: that of the function that was called, not "err".
	// What the hunk redefines tells too, though the finding may not name it.
	uses, removed := map[string][]int{}, map[string]bool{}
	for i := from; i < to; i++ {
		for _, word := range source.Words(c.text(c.rows[i])) {
			removed[word] = removed[word] || c.rows[i].New == 0 && i-from < hunkEnd && source.IsName(word)
			if names[word] > 0 || removed[word] && c.rows[i].New != 0 {
				uses[word] = append(uses[word], i)
			}
		}
	}
	rows := slices.Concat(slices.SortedFunc(maps.Values(uses), func(a, b []int) int { return cmp.Or(len(a)-len(b), slices.Compare(a, b)) })...)
	for _, i := range rows[:min(len(rows), namingRows)] {
		c.add(i, i, hunkRadius)
	}
}

func (c *cut) text(row Row) string {
	if row.New == 0 {
		return clip.To(maxRowLength, c.file.Base.Line(row.Old))
	}
	return clip.To(maxRowLength, c.file.Head.Line(row.New))
}

func (c *cut) excerpt() Excerpt {
	excerpt := Excerpt{Path: c.file.Path()}
	if c.file.BasePath != excerpt.Path {
		excerpt.OldPath = c.file.BasePath
	}
	for i, row := range c.rows {
		if c.keep[i] {
			row.Text, row.Gap = c.text(row), i > 0 && !c.keep[i-1]
			excerpt.Rows = append(excerpt.Rows, row)
		}
	}
	return excerpt
}
