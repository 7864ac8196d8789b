package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// problems says what could not be analysed and whether that blocks. hasGap
// reports that findings may be missing which an earlier run had.
func (p *pairing) problems(policy *model.Policy) (problems []model.Problem, unanalyzed []string, hasGap bool) {
	for _, t := range p.Tallies {
		if t.Error != "" {
			problems = append(problems, model.Problem{Analyzer: t.Analyzer, Variant: t.Variant, Side: model.SideHead, Message: t.Error, Blocking: true})
		}
	}
	isOld := p.oldFailures()
	unanalyzed = slices.Clone(p.Unanalyzed)
	type sameFailure struct {
		identity
		variant  string
		side     model.Side
		blocking bool
	}
	index := map[sameFailure]int{}
	for _, report := range p.Reports {
		side, failure := model.SideHead, report.Head.failure()
		if failure == nil {
			side, failure = model.SideBase, report.Base.failure()
		}
		switch {
		case failure == nil, side == model.SideBase && (report.Head == nil || failure.Kind == model.FailureSkipped):
			continue
		case failure.Kind == model.FailureSkipped:
			if report.Affected {
				unanalyzed = append(unanalyzed, cmp.Or(failure.Path, report.Unit))
			}
			continue
		}
		problem := problemOf(report, side, failure, isOld[report], policy)
		hasGap = hasGap || side == model.SideHead && failure.Kind != model.FailureParser
		key := sameFailure{identity{analyzer: problem.Analyzer, path: problem.Path, line: problem.Line, message: problem.Message}, problem.Variant, side, problem.Blocking}
		if i, known := index[key]; known {
			problems[i].Units = append(problems[i].Units, report.Unit)
		} else {
			index[key], problems = len(problems), append(problems, problem)
		}
	}
	slices.SortStableFunc(problems, func(a, b model.Problem) int { return cmp.Compare(rankOf(&b), rankOf(&a)) })
	return problems, sets.Sorted(unanalyzed), hasGap
}

func rankOf(p *model.Problem) int {
	switch {
	case p.Blocking:
		return 2
	case p.Side == model.SideHead:
		return 1
	}
	return 0
}

func problemOf(report *UnitReport, side model.Side, failure *model.Failure, isOld bool, policy *model.Policy) model.Problem {
	problem := model.Problem{
		Analyzer: report.Analyzer, Variant: report.Variant, Side: side, Units: []string{report.Unit},
		Path: failure.Path, Line: failure.Line, Message: failure.Message, Command: failure.Command, Remedy: failure.Remedy,
		Preexisting: side == model.SideHead && isOld,
	}
	isExcused := failure.Kind == model.FailureParser && isOld
	problem.Blocking = report.Affected && (!isExcused || policy.FailOnAnyFailure)
	if side == model.SideBase {
		// A change may repair the base's code, but a crash there excuses no finding.
		problem.Blocking = (failure.Kind == model.FailureKilled || failure.Kind == model.FailureCrashed) && len(report.Head.Findings) > 0
	}
	if !problem.Blocking {
		return problem
	}
	allow := fmt.Sprintf("to go on without it, add %q to exclude in .diffgate.yml", report.Unit)
	switch {
	case isExcused:
		allow = `"on-failure: new" in .diffgate.yml would allow it`
	case failure.Kind == model.FailureKilled:
		allow = "raise timeout in .diffgate.yml or lower --jobs; " + allow
	}
	if problem.Remedy != "" {
		allow = problem.Remedy + "; " + allow
	}
	problem.Remedy = allow
	return problem
}

// oldFailures returns the units whose failure at the head the base has too.
func (p *pairing) oldFailures() map[*UnitReport]bool {
	isOld := map[*UnitReport]bool{}
	for _, d := range p.defects[model.SideHead] {
		if d.isFailure && d.State == model.StateExisting {
			for _, report := range d.reporters {
				isOld[report] = true
			}
		}
	}
	for _, report := range p.Reports {
		before, after := report.Base.failure(), report.Head.failure()
		if after != nil && after.Kind != model.FailureParser {
			isOld[report] = !report.Affected || before != nil && failureAsFinding(report, before).Rule == failureAsFinding(report, after).Rule
		}
	}
	return isOld
}
