package page

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
)

var traceParts = regexp.MustCompile(`<i>(\d*)</i><\w+>row(\d+)<|class="ordinal">(\d+)<|class="gap"`)

// Whatever way a trace takes through a diff, each step stands once, in order
// and below its line, and rows that do not adjoin have a gap between them.
func TestTraceKeepsStepsAtTheirLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		excerpt, base, head := diffgate.Excerpt{Path: "a.txt"}, 0, 0
		for i := range 30 {
			row, kind := diffgate.Row{Text: fmt.Sprint("row", i)}, random.IntN(5)
			if kind != 0 {
				base++
				row.Old = base
			}
			if kind != 1 {
				head++
				row.New = head
			}
			excerpt.Rows = append(excerpt.Rows, row)
		}
		f := &diffgate.Finding{}
		for range 8 {
			f.Trace = append(f.Trace, diffgate.Step{Path: "a.txt", Line: 1 + random.IntN(head)})
		}
		r := &report{Report: Report{Result: &diffgate.Result{Excerpts: []diffgate.Excerpt{excerpt}}}}

		var shown []diffgate.Step
		for _, panel := range r.trace(f, "f") {
			line, last, gap := 0, -1, false
			for _, part := range traceParts.FindAllStringSubmatch(string(panel.Code), -1) {
				switch row, _ := strconv.Atoi(part[2]); {
				case part[2] != "":
					if last >= 0 && (row <= last || gap != (row > last+1)) {
						t.Fatalf("row %d follows row %d, gap %t: %s", row, last, gap, panel.Code)
					}
					line, _ = strconv.Atoi(part[1])
					last, gap = row, false
				case part[3] != "":
					shown = append(shown, diffgate.Step{Path: "a.txt", Line: line})
				default:
					gap = true
				}
			}
		}
		if !slices.Equal(shown, f.Trace) {
			t.Fatalf("the steps stand at %v, want %v", shown, f.Trace)
		}
	}
}
