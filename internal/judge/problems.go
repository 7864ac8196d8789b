package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/text/glob"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// problems says what could not be analysed and whether that blocks. isPartial
// reports that findings may be missing which an earlier run had.
func (p *pairing) problems(policy *model.Policy, gaps []model.Gap) (problems []model.Problem, unanalyzed []string, isPartial bool) {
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
		case failure == nil, report.Outside, report.Speculative && (side == model.SideHead || len(report.Head.findings()) == 0):
			continue
		case side == model.SideBase && (report.Head == nil || failure.Kind == model.FailureSkipped):
			continue
		case failure.Kind == model.FailureSkipped:
			name := cmp.Or(report.Source, failure.Path, report.Unit)
			if sets.Has(p.Sources, name) && !p.isHeldByAnother(report) {
				unanalyzed = append(unanalyzed, name)
			}
			continue
		}
		problem := model.Problem{
			Analyzer: report.Analyzer, Variant: report.Variant, Side: side, Units: []string{report.Unit},
			Path: failure.Path, Line: failure.Line, Message: failure.Message, Command: failure.Command,
			Preexisting: side == model.SideHead && isOld[report],
		}
		var allow string
		problem.Blocking, allow = p.blocks(report, &problem, failure.Kind, policy, gaps)
		problem.Remedy = joinRemedies(cmp.Or(failure.Remedy, usualRemedy(failure.Kind, problem.Blocking)), allow)
		isPartial = isPartial || side == model.SideHead && failure.Kind != model.FailureParser
		key := sameFailure{identity{analyzer: problem.Analyzer, path: problem.Path, line: problem.Line, message: problem.Message}, problem.Variant, side, problem.Blocking}
		if failure.Kind == model.FailureBroken && failure.Path != "" {
			key.analyzer = "" // several analyzers pass on one error of the compiler
		}
		switch i, known := index[key]; {
		case !known:
			index[key], problems = len(problems), append(problems, problem)
		case problems[i].Analyzer == report.Analyzer || !slices.Contains(problems[i].Units, report.Unit):
			problems[i].Units = append(problems[i].Units, report.Unit)
		}
	}
	isExplained := slices.ContainsFunc(problems, func(p model.Problem) bool { return p.Blocking })
	if problem, found := gapProblem(gaps, policy); found && !isExplained {
		problems = append(problems, problem)
	}
	slices.SortStableFunc(problems, func(a, b model.Problem) int { return cmp.Compare(rankOf(&b), rankOf(&a)) })
	return problems, sets.Sorted(unanalyzed), isPartial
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

// blocks decides whether a unit's failure makes the verdict an error, and says
// which setting would allow it.
func (p *pairing) blocks(report *UnitReport, problem *model.Problem, kind model.FailureKind, policy *model.Policy, gaps []model.Gap) (_ bool, allow string) {
	if report.Source != "" {
		allow = fmt.Sprintf("to go on without it, add %q to exclude in .diffgate.yml", glob.Escape(report.Source))
	}
	switch {
	case problem.Side == model.SideBase:
		// A change may repair the base's code, but a crash there excuses no finding.
		if (kind == model.FailureKilled || kind == model.FailureCrashed) && len(report.Head.Findings) > 0 {
			return true, allow
		}
	case !report.Affected:
	case kind != model.FailureParser:
		return true, allow
	case !problem.Preexisting && !p.isReadByAnother(report):
		return true, allow // it may well be an error in the code
	case policy.FailOnAnyFailure:
		return true, `"on-failure: new" in .diffgate.yml would allow it`
	case report.leavesGap(gaps):
		return true, joinRemedies(allow, allowGap(policy))
	}
	return false, ""
}

// isHeldByAnother reports whether another analyzer did read a unit's file.
func (p *pairing) isHeldByAnother(report *UnitReport) bool {
	return report.Source != "" && slices.ContainsFunc(p.Reports, func(other *UnitReport) bool {
		return other.Source == report.Source && other.Analyzer != report.Analyzer && other.Head != nil && other.Head.Failure == nil
	})
}

// usualRemedy is for a blocking failure whose analyzer names none.
func usualRemedy(kind model.FailureKind, isBlocking bool) string {
	if !isBlocking {
		return ""
	}
	return map[model.FailureKind]string{
		model.FailureBroken:      "repair the error",
		model.FailureParser:      "repair the error or, if the code is valid, run an analyzer that can read it",
		model.FailureMissingTool: "install the program",
		model.FailureCrashed:     "run the check again",
		model.FailureKilled:      "raise timeout in .diffgate.yml or lower --jobs",
	}[kind]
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
