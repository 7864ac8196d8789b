package diffgate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// problems says what could not be analysed and whether that blocks. hasGap
// reports that findings may be missing which an earlier run had.
func (p *pairing) problems(policy *Policy) (problems []Problem, unanalyzed []string, hasGap bool) {
	for _, t := range p.Tallies {
		if t.Error != "" {
			problems = append(problems, Problem{Analyzer: t.Analyzer, Variant: t.Variant, Side: SideHead, Message: t.Error, Blocking: true})
		}
	}
	isOld := p.oldFailures()
	unanalyzed = slices.Clone(p.Unanalyzed)
	type sameFailure struct {
		identity
		variant  string
		side     Side
		blocking bool
	}
	index := map[sameFailure]int{}
	for _, report := range p.Reports {
		side, failure := SideHead, report.Head.failure()
		if failure == nil {
			side, failure = SideBase, report.Base.failure()
		}
		switch {
		case failure == nil, side == SideBase && (report.Head == nil || failure.Kind == FailureSkipped):
			continue
		case failure.Kind == FailureSkipped:
			if report.Affected {
				unanalyzed = append(unanalyzed, cmp.Or(failure.Path, report.Unit))
			}
			continue
		}
		problem := problemOf(report, side, failure, isOld[report], policy)
		hasGap = hasGap || side == SideHead && failure.Kind != FailureParser
		key := sameFailure{identity{analyzer: problem.Analyzer, path: problem.Path, line: problem.Line, message: problem.Message}, problem.Variant, side, problem.Blocking}
		if i, known := index[key]; known {
			problems[i].Units = append(problems[i].Units, report.Unit)
		} else {
			index[key], problems = len(problems), append(problems, problem)
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(rankOf(&b), rankOf(&a)) })
	return problems, sortedSet(unanalyzed), hasGap
}

func rankOf(p *Problem) int {
	switch {
	case p.Blocking:
		return 2
	case p.Side == SideHead:
		return 1
	}
	return 0
}

func problemOf(report *unitReport, side Side, failure *Failure, isOld bool, policy *Policy) Problem {
	problem := Problem{
		Analyzer: report.Analyzer, Variant: report.Variant, Side: side, Units: []string{report.Unit},
		Path: failure.Path, Line: failure.Line, Message: failure.Message, Command: failure.Command, Remedy: failure.Remedy,
		Preexisting: side == SideHead && isOld,
	}
	isExcused := failure.Kind == FailureParser && isOld
	problem.Blocking = report.Affected && (!isExcused || policy.FailOnAnyFailure)
	if side == SideBase {
		// A change may repair the base's code, but no accident may excuse its findings.
		problem.Blocking = failure.isAccident() && len(report.Head.Findings) > 0
	}
	if !problem.Blocking {
		return problem
	}
	allow := fmt.Sprintf("to go on without it, add %q to exclude in .diffgate.yml", report.Unit)
	switch {
	case isExcused:
		allow = `"on-failure: new" in .diffgate.yml would allow it`
	case failure.Kind == FailureKilled:
		allow = "raise timeout in .diffgate.yml or lower --jobs; " + allow
	}
	if problem.Remedy != "" {
		allow = problem.Remedy + "; " + allow
	}
	problem.Remedy = allow
	return problem
}

// isAccident reports whether the machine or the tool failed, not the code.
func (f *Failure) isAccident() bool {
	message := strings.ToLower(f.Message)
	return f.Kind == FailureKilled || slices.ContainsFunc([]string{
		crashed, noAnswer, cannotLayOut, "no space left", "quota exceeded", "cannot allocate memory", "out of memory", "too many open files",
	}, func(sign string) bool { return strings.Contains(message, sign) })
}

// The gate's own words for accidents.
const (
	crashed      = "the analyzer crashed"
	noAnswer     = "the analyzer gave no answer"
	cannotLayOut = "cannot lay out a tree"
)

// oldFailures returns the units whose failure at the head the base has too.
func (p *pairing) oldFailures() map[*unitReport]bool {
	isOld := map[*unitReport]bool{}
	for _, d := range p.defects[SideHead] {
		if d.isFailure && d.State == StateExisting {
			for _, report := range d.reporters {
				isOld[report] = true
			}
		}
	}
	for _, report := range p.Reports {
		before, after := report.Base.failure(), report.Head.failure()
		if after != nil && after.Kind != FailureParser {
			isOld[report] = !report.Affected || before != nil && failureAsFinding(report, before).Rule == failureAsFinding(report, after).Rule
		}
	}
	return isOld
}
