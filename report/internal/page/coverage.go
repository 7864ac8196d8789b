package page

import (
	"cmp"
	"html/template"
	"slices"
	"sort"

	"github.com/diffgate/diffgate/diffgate"
)

// openGaps is the number of blind spots whose code starts unfolded.
const openGaps = 5

// gapsByPath returns each file's gaps, by line.
func gapsByPath(coverage *diffgate.Coverage) map[string][]diffgate.Gap {
	gaps := map[string][]diffgate.Gap{}
	if coverage != nil {
		for _, gap := range coverage.Gaps {
			gaps[gap.Path] = append(gaps[gap.Path], gap)
		}
	}
	for _, inFile := range gaps {
		slices.SortStableFunc(inFile, func(a, b diffgate.Gap) int { return cmp.Compare(a.Line, b.Line) })
	}
	return gaps
}

// gapAt returns the gap that holds a line, or nil.
func gapAt(gaps []diffgate.Gap, line int) *diffgate.Gap {
	i := sort.Search(len(gaps), func(i int) bool { return gaps[i].Line > line }) - 1
	if i < 0 || line > gaps[i].EndLine {
		return nil
	}
	return &gaps[i]
}

// A blindSpot is the gaps of one file that have one reason.
type blindSpot struct {
	diffgate.Gap // the first
	Places       []Link
	Code         template.HTML
	Open         bool

	gaps []diffgate.Gap
}

// BlindSpots returns what was not analysed, with its code.
func (r *report) BlindSpots() (spots []*blindSpot) {
	if r.Coverage == nil {
		return nil
	}
	known := map[diffgate.Gap]*blindSpot{}
	for _, gap := range r.Coverage.Gaps {
		kind := diffgate.Gap{Path: gap.Path, Reason: gap.Reason, Remedy: gap.Remedy, Blocking: gap.Blocking}
		if known[kind] == nil {
			known[kind] = &blindSpot{Gap: gap, Open: len(spots) < openGaps}
			spots = append(spots, known[kind])
		}
		spot := known[kind]
		spot.gaps = append(spot.gaps, gap)
		spot.Places = append(spot.Places, Link{Text: gap.Position(), URL: r.place(diffgate.SideHead, gap.Path, gap.Line).URL})
	}
	for _, spot := range spots {
		spot.Code = r.unreadCode(spot.gaps)
	}
	return spots
}

// unreadCode shows those lines of some gaps that the result holds, and the line on either side.
func (r *report) unreadCode(gaps []diffgate.Gap) template.HTML {
	code, skipped, last := r.listing(diffgate.SideHead, gaps[0].Path), false, 0
	for _, row := range r.excerpt(gaps[0].Path) {
		if row.New == 0 {
			continue
		}
		if gapAt(gaps, row.New-1) == nil && gapAt(gaps, row.New) == nil && gapAt(gaps, row.New+1) == nil {
			skipped = true
			continue
		}
		row.Gap, skipped, last = skipped || row.New > last+1, false, row.New
		code.rows = append(code.rows, row)
	}
	code.cutBelow = last < gaps[len(gaps)-1].EndLine
	return code.html()
}

// Unreached returns the changed files that belong to no unit, unless gaps tell of them.
func (r *report) Unreached() []string {
	return slices.DeleteFunc(slices.Clone(r.Unanalyzed), func(path string) bool { return r.gaps[path] != nil })
}
