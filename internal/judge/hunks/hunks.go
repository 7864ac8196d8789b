// Package hunks compares texts and maps their lines through the differences.
package hunks

import "sort"

// A Span is the lines from Start to before End, counted from 1. An empty one
// is the place before line Start.
type Span struct{ Start, End int }

// Len returns the number of lines.
func (s Span) Len() int { return s.End - s.Start }

// A Hunk is a run of lines that another run replaces. Either may be empty.
type Hunk struct{ Old, New Span }

// A Diff is the hunks of one file, in order and without context.
type Diff []Hunk

// Map follows an old line. If the line is unchanged it returns the new line
// and -1; otherwise 0 and the index of its hunk.
func (d Diff) Map(old int) (line, hunk int) {
	i := sort.Search(len(d), func(i int) bool { return d[i].Old.End > old })
	switch {
	case i < len(d) && d[i].Old.Start <= old:
		return 0, i
	case i == 0:
		return old, -1
	}
	return old - d[i-1].Old.End + d[i-1].New.End, -1
}

// Reverse returns the diff from the new text to the old.
func (d Diff) Reverse() Diff {
	reversed := make(Diff, len(d))
	for i, h := range d {
		reversed[i] = Hunk{Old: h.New, New: h.Old}
	}
	return reversed
}
