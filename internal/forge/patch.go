package forge

import (
	"fmt"
	"slices"
	"strings"
)

// A patch is the part of a file that a pull request shows, and so takes comments.
type patch struct {
	side  string // LEFT for a file of which nothing is left
	spans []span
	lines map[int]string // of the head, by number, without their line ends
}

// A span is the lines of one hunk.
type span struct{ first, last int }

func parsePatch(text string) patch {
	var left, right []span
	lines, number := map[int]string{}, 0
	for line := range strings.Lines(text) {
		switch line[0] {
		case '@':
			var before, after string
			if _, err := fmt.Sscanf(line, "@@ -%s +%s @@", &before, &after); err == nil {
				left, right = appendSpan(left, before), appendSpan(right, after)
			}
			if len(right) > 0 {
				number = right[len(right)-1].first
			}
		case ' ', '+':
			lines[number] = strings.TrimSuffix(strings.TrimSuffix(line[1:], "\n"), "\r")
			number++
		}
	}
	if len(right) == 0 {
		return patch{side: "LEFT", spans: left}
	}
	return patch{side: "RIGHT", spans: right, lines: lines}
}

// appendSpan appends the lines of "first,count" or "first", if there are any.
func appendSpan(spans []span, text string) []span {
	first, count := int32(0), int32(1)
	_, _ = fmt.Sscanf(text, "%d,%d", &first, &count) // the count is optional
	if first < 1 || count < 1 {
		return spans
	}
	return append(spans, span{int(first), int(first) + int(count) - 1})
}

// holds reports whether one hunk has all these lines of the head.
func (p patch) holds(first, last int) bool {
	return p.side == "RIGHT" && slices.ContainsFunc(p.spans, func(s span) bool { return s.first <= first && last <= s.last })
}

// nearest returns the line that is closest to one, or 0 if the patch has none.
func (p patch) nearest(wanted int) (nearest int) {
	distance := func(line int) int { return max(line-wanted, wanted-line) }
	for _, s := range p.spans {
		if line := min(max(wanted, s.first), s.last); nearest == 0 || distance(line) < distance(nearest) {
			nearest = line
		}
	}
	return nearest
}
