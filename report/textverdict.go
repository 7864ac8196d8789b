package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// The end of the text: what bears on the verdict, and the verdict.

// remarks lists what was not analysed, and the notices.
func (t *terminal) remarks() {
	var gaps []diffgate.Gap
	if t.result.Coverage != nil {
		gaps = t.result.Coverage.Gaps
	}
	// A file whose lines were only removed has no gap.
	unanalyzed := slices.DeleteFunc(slices.Clone(t.result.Unanalyzed), func(path string) bool {
		return slices.ContainsFunc(gaps, func(gap diffgate.Gap) bool { return gap.Path == path })
	})
	if len(gaps)+len(unanalyzed)+len(t.result.Notices) > 0 {
		t.blank()
	}
	t.gaps(gaps)
	for _, path := range unanalyzed {
		t.labelled(yellow, "not analysed", "%s changed, but no analyzer can read it in this configuration", t.local(path))
	}
	for _, notice := range t.result.Notices {
		t.labelled(cyan, "notice", "%s", notice)
	}
}

// gaps writes a line for the gaps of each file and reason, and each remedy once.
func (t *terminal) gaps(gaps []diffgate.Gap) {
	const mostLines, mostRanges = 30, 4
	advised := map[string]bool{}
	for lines := 0; len(gaps) > 0; lines++ {
		if lines == mostLines {
			t.labelled(yellow, "not analysed", "%s more, which --json lists", quantity(len(gaps), "place"))
			return
		}
		first, n := gaps[0], 1
		place := t.local(first.Position())
		for ; n < len(gaps) && gaps[n].Path == first.Path && gaps[n].Reason == first.Reason; n++ {
			if n < mostRanges {
				place += ", " + strings.TrimPrefix(gaps[n].Position(), first.Path+":")
			}
		}
		if n > mostRanges {
			place += fmt.Sprintf(" and %d more", n-mostRanges)
		}
		t.labelled(map[bool]style{false: yellow, true: red}[first.Blocking], "not analysed", "%s: %s", place, first.Reason)
		if first.Remedy != "" && !advised[first.Remedy] && !first.Blocking { // a blocking one is among the problems
			t.detail("remedy", "%s", first.Remedy)
		}
		advised[first.Remedy], gaps = true, gaps[n:]
	}
}

// advice says, once, what can be done about the findings that block.
func (t *terminal) advice() {
	r := t.result
	i := slices.IndexFunc(r.Findings, func(f diffgate.Finding) bool { return r.FailOn.Blocks(&f) })
	if i < 0 {
		return
	}
	t.blank()
	if slices.ContainsFunc(r.Findings, func(f diffgate.Finding) bool { return len(f.Fixes) > 0 }) {
		t.line(faint, "To apply the fixes shown, run: diffgate fix")
	}
	t.line(faint, "To suppress a finding, put a comment on or above its line, such as: diffgate:ignore %s the reason", r.Findings[i].Rule)
}

func (t *terminal) closingLine() {
	r := t.result
	if t.hasBody {
		t.blank()
	}
	shortfall := r.Coverage.Shortfall()
	switch {
	case r.Verdict == diffgate.VerdictPass && shortfall != "":
		t.print(yellow, "pass, but %s: ", shortfall)
	case r.Verdict == diffgate.VerdictPass:
		t.print(green, "pass: ")
	case r.Verdict == diffgate.VerdictFail:
		t.print(red, "fail: ")
	case r.Verdict == diffgate.VerdictError:
		t.print(red, "could not judge: ")
	default:
		t.print(cyan, "no verdict until diffgate merge: ")
	}
	if r.Verdict != "" {
		t.print(bold, "%d new", r.Count(diffgate.StateNew))
		if triaged := len(slices.DeleteFunc(slices.Clone(r.Findings), func(f diffgate.Finding) bool { return f.Triage == nil })); triaged > 0 {
			t.print(bold, " (%d triaged)", triaged)
		}
		t.print(plain, ", %d fixed, %d existing; ", r.Count(diffgate.StateFixed), r.Count(diffgate.StateExisting))
	}
	if r.Verdict != diffgate.VerdictPass && shortfall != "" {
		t.print(yellow, "%s; ", shortfall)
	}
	t.line(plain, "%d of %s affected (%d analysed, %d cached)", r.Units.Affected, quantity(r.Units.Total, "unit"), r.Units.Analyzed, r.Units.Cached)
}

func quantity(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "x"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
