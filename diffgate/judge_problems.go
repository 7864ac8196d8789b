package diffgate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/diffgate/diffgate/internal/text/glob"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// problems says what could not be analysed and whether that blocks. isPartial
// reports that findings may be missing which an earlier run had.
func (p *pairing) problems(policy *Policy, gaps []Gap) (problems []Problem, unanalyzed []string, isPartial bool) {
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
		case failure == nil, report.Outside, report.Speculative && (side == SideHead || len(report.Head.findings()) == 0):
			continue
		case side == SideBase && (report.Head == nil || failure.Kind == FailureSkipped):
			continue
		case failure.Kind == FailureSkipped:
			name := cmp.Or(report.Source, failure.Path, report.Unit)
			if sets.Has(p.Sources, name) && !p.isHeldByAnother(report) {
				unanalyzed = append(unanalyzed, name)
			}
			continue
		}
		problem := Problem{
			Analyzer: report.Analyzer, Variant: report.Variant, Side: side, Units: []string{report.Unit},
			Path: failure.Path, Line: failure.Line, Message: failure.Message, Command: failure.Command,
			Preexisting: side == SideHead && isOld[report],
		}
		var allow string
		problem.Blocking, allow = p.blocks(report, &problem, failure.Kind, policy, gaps)
		problem.Remedy = joinRemedies(cmp.Or(failure.Remedy, usualRemedy(failure.Kind, problem.Blocking)), allow)
		isPartial = isPartial || side == SideHead && failure.Kind != FailureParser
		key := sameFailure{identity{analyzer: problem.Analyzer, path: problem.Path, line: problem.Line, message: problem.Message}, problem.Variant, side, problem.Blocking}
		if failure.Kind == FailureBroken && failure.Path != "" {
			key.analyzer = "" // several analyzers pass on one error of the compiler
		}
		switch i, known := index[key]; {
		case !known:
			index[key], problems = len(problems), append(problems, problem)
		case problems[i].Analyzer == report.Analyzer || !slices.Contains(problems[i].Units, report.Unit):
			problems[i].Units = append(problems[i].Units, report.Unit)
		}
	}
	isExplained := slices.ContainsFunc(problems, func(p Problem) bool { return p.Blocking })
	if problem, found := gapProblem(gaps, policy); found && !isExplained {
		problems = append(problems, problem)
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(rankOf(&b), rankOf(&a)) })
	return problems, sets.Sorted(unanalyzed), isPartial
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

// blocks decides whether a unit's failure makes the verdict an error, and says
// which setting would allow it.
func (p *pairing) blocks(report *unitReport, problem *Problem, kind FailureKind, policy *Policy, gaps []Gap) (_ bool, allow string) {
	if report.Source != "" {
		allow = fmt.Sprintf("to go on without it, add %q to exclude in .diffgate.yml", glob.Escape(report.Source))
	}
	switch {
	case problem.Side == SideBase:
		// A change may repair the base's code, but a crash there excuses no finding.
		if (kind == FailureKilled || kind == FailureCrashed) && len(report.Head.Findings) > 0 {
			return true, allow
		}
	case !report.Affected:
	case kind != FailureParser:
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
func (p *pairing) isHeldByAnother(report *unitReport) bool {
	return report.Source != "" && slices.ContainsFunc(p.Reports, func(other *unitReport) bool {
		return other.Source == report.Source && other.Analyzer != report.Analyzer && other.Head != nil && other.Head.Failure == nil
	})
}

// usualRemedy is for a blocking failure whose analyzer names none.
func usualRemedy(kind FailureKind, isBlocking bool) string {
	if !isBlocking {
		return ""
	}
	return map[FailureKind]string{
		FailureBroken:      "repair the error",
		FailureParser:      "repair the error or, if the code is valid, run an analyzer that can read it",
		FailureMissingTool: "install the program",
		FailureCrashed:     "run the check again",
		FailureKilled:      "raise timeout in .diffgate.yml or lower --jobs",
	}[kind]
}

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
