package forge

import (
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
)

// suggest returns the anchor for a fix as a one-click suggestion. That replaces
// whole lines of one hunk, so a fix that reaches further is not offered: a part
// of it was never verified. Nor is one of lines that GitHub has in another form.
func suggest(replacements []diffgate.Replacement, patches map[string]patch) (_ anchor, ok bool) {
	if len(replacements) == 0 {
		return anchor{}, false
	}
	path, first := replacements[0].Path, replacements[0].Line
	p, next := patches[path], first // next is the first line that the text does not stand for
	var text []string
	for _, r := range replacements {
		if r.Path != path || r.Line < next || r.Line > next && !p.holds(next, r.Line-1) {
			return anchor{}, false
		}
		for ; next < r.Line; next++ {
			text = append(text, p.lines[next])
		}
		for _, before := range r.Before {
			if line, shown := p.lines[next]; !shown || line != before {
				return anchor{}, false
			}
			next++
		}
		text = append(text, r.After...)
	}
	// A mere insertion has no line to stand on, so it takes in a neighbour.
	switch {
	case next > first:
	case p.holds(first, first):
		text, next = append(text, p.lines[first]), first+1
	default:
		first--
		text = append([]string{p.lines[first]}, text...)
	}
	block, shows := markdown.Suggestion(strings.Join(append(text, ""), "\n"))
	return anchor{path: path, side: "RIGHT", firstLine: first, line: next - 1, suggestion: block}, shows && p.holds(first, next-1)
}
