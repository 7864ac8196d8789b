// Package coverage measures how much of a change the analyzers really read.
//
// Each added line of code starts out unread. Every unit that holds its file
// then gives a [Reading], and the line is analysed if any of them read it. For
// a line that none did, the most telling reason is kept: that an analyzer gave
// up on code that is built here, then why a configuration leaves it out, and
// last why no unit holds the file at all.
package coverage

import (
	"slices"
	"sort"
)

// A File is a changed file with lines of code that the change adds.
type File struct {
	Path  string
	Lines []int // in order

	// Reason and Remedy are those of the lines that no unit speaks of.
	Reason, Remedy string

	// Hidden says that findings in the file are dropped, so that reading it
	// counts for nothing.
	Hidden bool
}

// A Reading is what one unit did with a changed file.
type Reading struct {
	Path   string
	Unread []Gap // the first that holds a line says why
}

// Missed returns the gap that holds a line, or nil if the line was read.
func (r *Reading) Missed(line int) *Gap {
	for i := range r.Unread {
		if gap := &r.Unread[i]; gap.Line <= line && line <= max(gap.EndLine, gap.Line) {
			return gap
		}
	}
	return nil
}

// Touching returns those gaps that hold one of a file's added lines.
func (f *File) Touching(gaps []Gap) []Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(gap Gap) bool {
		i := sort.SearchInts(f.Lines, gap.Line)
		return gap.Path != "" && gap.Path != f.Path || i == len(f.Lines) || f.Lines[i] > max(gap.EndLine, gap.Line)
	})
}

// Measure returns the coverage of some files, which are sorted by path.
// Its gaps block where a unit that gave up says so; see [Apply].
func Measure(files []File, readings []Reading) *Coverage {
	byPath := map[string][]*Reading{}
	for i := range readings {
		byPath[readings[i].Path] = append(byPath[readings[i].Path], &readings[i])
	}
	total := &Coverage{Gaps: []Gap{}}
	for _, file := range files {
		isOpen := false // whether the last added line ended a gap
		for _, line := range file.Lines {
			total.Changed++
			gap, isMissed := file.whyUnread(line, byPath[file.Path])
			last := len(total.Gaps) - 1
			switch {
			case !isMissed:
				total.Analyzed++
			case isOpen && continues(&total.Gaps[last], &gap):
				total.Gaps[last].EndLine = line
			default:
				total.Gaps = append(total.Gaps, gap)
			}
			isOpen = isMissed
		}
	}
	return total
}

func (f *File) whyUnread(line int, readings []*Reading) (gap Gap, isMissed bool) {
	gap = Gap{Path: f.Path, Line: line, EndLine: line, Reason: f.Reason, Remedy: f.Remedy}
	if f.Hidden {
		return gap, true
	}
	for i, reading := range readings {
		missed := reading.Missed(line)
		if missed == nil {
			return gap, false
		}
		if i == 0 || missed.Blocking && !gap.Blocking {
			gap.Reason, gap.Remedy, gap.Blocking = missed.Reason, missed.Remedy, missed.Blocking
		}
	}
	return gap, true
}

// continues reports whether a line belongs to the gap before it. A few blank,
// comment or old lines between them do not make two gaps of one.
func continues(gap, next *Gap) bool {
	const mostBetween = 3
	return next.Line-gap.EndLine-1 <= mostBetween && gap.Reason == next.Reason && gap.Blocking == next.Blocking
}

// Apply makes the gaps block as the user wants.
func Apply(onGap OnGap, gaps []Gap) {
	for i := range gaps {
		gaps[i].Blocking = onGap == OnGapAny || gaps[i].Blocking && onGap != OnGapNever
	}
}
