// Package edit changes the bytes of a file: it puts fixes in and takes hunks
// back. Every byte that an edit does not name stays as it is, so line ends, a
// byte order mark and the encoding are kept.
package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/hunks"
)

// An Edit replaces the text from one place of the head up to another.
// Lines and columns count from 1, and columns count bytes of the file as it is
// stored. A line is removed by an edit that ends in column 1 of the next.
type Edit struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"` // exclusive
	Text      string `json:"text"`       // its line feeds become the file's own line ends
}

// Apply returns a file with some edits made. An edit that is given twice, as
// when two fixes add one import, is made once.
func Apply(data []byte, edits []Edit) ([]byte, error) {
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("its columns cannot be counted in bytes")
	}
	starts := lineStarts(data)
	offset := func(line, column int) int {
		switch {
		case line < 1 || line > len(starts) || column < 1:
			return -1
		case line < len(starts) && starts[line-1]+column-1 > starts[line], starts[line-1]+column-1 > len(data):
			return -1
		}
		return starts[line-1] + column - 1
	}
	var edited []byte
	done := 0
	for _, e := range inOrder(edits) {
		from, to := offset(e.Line, e.Column), offset(e.EndLine, e.EndColumn)
		if from < done || to < from {
			return nil, fmt.Errorf("the edit at line %d lies outside the file or overlaps another", e.Line)
		}
		text := strings.ReplaceAll(e.Text, "\r\n", "\n")
		if endsInCRLF(data, from) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		edited, done = append(append(edited, data[done:from]...), text...), to
	}
	return append(edited, data[done:]...), nil
}

// lineStarts includes the place after the last line, where text can be appended.
func lineStarts(data []byte) []int {
	starts := []int{0}
	for line := range bytes.Lines(data) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}

// endsInCRLF looks at the line of an offset or, if that has no end, the one before.
func endsInCRLF(data []byte, offset int) bool {
	end := bytes.LastIndexByte(data, '\n')
	if i := bytes.IndexByte(data[offset:], '\n'); i >= 0 {
		end = offset + i
	}
	return end > 0 && data[end-1] == '\r'
}

func inOrder(edits []Edit) []Edit {
	seen := map[Edit]bool{}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool {
		isRepeated := seen[e]
		seen[e] = true
		return isRepeated
	})
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, a.EndLine-b.EndLine, a.EndColumn-b.EndColumn)
	})
	return edits
}

// Conflict reports whether two edits of different fixes cannot both be made.
// Those that merely touch conflict too, since their order would be a guess.
func Conflict(a, b Edit) bool {
	endsBefore := func(a, b Edit) bool { return cmp.Or(a.EndLine-b.Line, a.EndColumn-b.Column) < 0 }
	return a != b && a.Path == b.Path && !endsBefore(a, b) && !endsBefore(b, a)
}

// TakeBack returns the head's file with some hunks, in order, as the base has
// them. It reports false if the hunks do not fit the lines of these bytes, as
// for a file in UTF-16.
func TakeBack(base, head []byte, chosen []hunks.Hunk) (_ []byte, fits bool) {
	before, after := slices.Collect(bytes.Lines(base)), slices.Collect(bytes.Lines(head))
	var lines [][]byte
	done := 0
	for _, hunk := range chosen {
		if hunk.Old.End-1 > len(before) || hunk.New.End-1 > len(after) {
			return nil, false
		}
		lines = append(append(lines, after[done:hunk.New.Start-1]...), before[hunk.Old.Start-1:hunk.Old.End-1]...)
		done = hunk.New.End - 1
	}
	var data []byte
	for _, line := range append(lines, after[done:]...) {
		if len(data) > 0 && data[len(data)-1] != '\n' {
			data = append(data, '\n') // it was a last line
		}
		data = append(data, line...)
	}
	return data, bytes.IndexByte(data, 0) < 0
}
