package diffgate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/coverage"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// inPaths reports whether a file is or lies in one of some paths, or there are none.
func inPaths(paths []string, name string) bool {
	return len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool {
		return path == "." || name == path || strings.HasPrefix(name, path+"/")
	})
}

// measure returns the coverage of the units that a filter accepts.
func (c *comparison) measure(counts func(*unitReport) bool) *Coverage {
	var readings []coverage.Reading
	// A guessed configuration that failed tells more than the one that skips the lines.
	for _, speculative := range []bool{true, false} {
		for _, report := range c.Reports {
			if report.Speculative == speculative && counts(report) {
				readings = append(readings, report.Readings...)
			}
		}
	}
	return coverage.Measure(c.Code, readings)
}

// coverage returns how much of the change was read, and which gaps block.
func (c *comparison) coverage(policy *Policy) *Coverage {
	measured := c.measure(func(*unitReport) bool { return true })
	coverage.Apply(policy.OnGap, measured.Gaps)
	return measured
}

// leavesGap reports whether a unit gave up on lines that are in a blocking gap.
func (r *unitReport) leavesGap(gaps []Gap) bool {
	return slices.ContainsFunc(r.Readings, func(reading coverage.Reading) bool {
		return slices.ContainsFunc(gaps, func(gap Gap) bool {
			missed := reading.Missed(gap.Line)
			return gap.Blocking && gap.Path == reading.Path && missed != nil && missed.Blocking
		})
	})
}

// isReadByAnother reports whether a unit holds changed lines, and other
// analyzers read all of them that it gave up on.
func (c *comparison) isReadByAnother(r *unitReport) bool {
	if len(r.Readings) == 0 {
		return false
	}
	others := c.measure(func(other *unitReport) bool { return other.Analyzer != r.Analyzer })
	coverage.Apply(OnGapAny, others.Gaps)
	return !r.leavesGap(others.Gaps)
}

// gapProblem stands for the blocking gaps among the problems, where programs
// look for the reason of an error.
func gapProblem(gaps []Gap, policy *Policy) (_ Problem, found bool) {
	blocking := slices.DeleteFunc(slices.Clone(gaps), func(gap Gap) bool { return !gap.Blocking })
	if len(blocking) == 0 {
		return Problem{}, false
	}
	first := blocking[0]
	problem := Problem{
		Analyzer: "diffgate", Side: SideHead, Path: first.Path, Line: first.Line, Blocking: true,
		Message: "changed lines were not analysed: " + first.Reason, Remedy: joinRemedies(first.Remedy, allowGap(policy)),
	}
	for _, gap := range blocking {
		problem.Units = append(problem.Units, gap.Path)
	}
	problem.Units = sets.Sorted(problem.Units)
	return problem, true
}

func allowGap(policy *Policy) string {
	if policy.OnGap == OnGapAny {
		return fmt.Sprintf(`"on-gap: %s" in .diffgate.yml, in place of %q, makes this a warning`, OnGapNever, OnGapAny)
	}
	return `"on-gap: never" in .diffgate.yml makes this a warning`
}

func joinRemedies(remedies ...string) string {
	return strings.Join(slices.DeleteFunc(remedies, func(remedy string) bool { return remedy == "" }), "; ")
}
