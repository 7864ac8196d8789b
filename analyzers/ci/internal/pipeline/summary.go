package pipeline

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
)

var passingSummary = diffgate.Rule{
	ID:       "summary-job-passes",
	Severity: diffgate.SeverityWarning,
	Summary:  "A job that stands for others passes though one of them fails",
	Help: `A job is skipped when one that it needs fails, and GitHub counts a skipped required check as passed. ` +
		`With "if: always()" it runs, but then passes unless a step fails on each needed job's result.

Give it "if: always()" and a step that fails on any bad result.

Only jobs are reported that do no work of their own and whose name or message says that they stand for others.`,
	Language: "yaml",
	Bad: `on: pull_request
jobs:
  test: {runs-on: ubuntu-latest, steps: [run: make check]}
  all-green:
    needs: [test]
    runs-on: ubuntu-latest
    steps: [run: echo passed]
`,
	Good: `on: pull_request
jobs:
  test: {runs-on: ubuntu-latest, steps: [run: make check]}
  all-green:
    needs: [test]
    if: always()
    runs-on: ubuntu-latest
    steps:
      - if: contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')
        run: exit 1
`,
}

var (
	summaryName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\b|_)(all|alls|green|required|status|success(ful)?|succeeded|pass(ed|es)?|completed?|done|finish(ed)?|gate(keeper)?|` +
			`summary|results?|conclusion|final|ok|merge(able)?|ci)(\b|_)`)
	})
	summaryMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`all\w*(pass|succe|green|complete|good)`) })
	readsAllNeeds  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`needs\.\*|\(needs\)`) })
)

func (d *Document) checkSummary(id, job *yaml.Node) []text.Finding {
	needs, steps := items(d.get(job, "needs")), d.allSteps(d.get(job, "steps"))
	if len(needs) == 0 || len(steps) == 0 || !d.gatesChanges() || d.get(job, "outputs") != nil || d.get(job, "environment") != nil {
		return nil
	}
	inSteps := expressionsOf(d.get(job, "steps")) + expressionsOf(d.get(job, "env"))
	isNamed := summaryName().MatchString(id.Value+" "+d.str(job, "name")) || summaryMessage().MatchString(inSteps)
	onlyJudges, canFail := d.onlyJudges(steps)
	judgesResults := canFail && strings.Contains(inSteps, ".result")
	if !onlyJudges || !isNamed && !judgesResults {
		return nil
	}
	report := func(at *yaml.Node, format string, args ...any) []text.Finding {
		return []text.Finding{{Rule: passingSummary.ID, Offset: d.Offset(at.Line, at.Column), Function: id.Value, Message: fmt.Sprintf(format, args...)}}
	}
	switch condition := compact(d.str(job, "if")); {
	case jobFollowsFailure(condition) || d.hasPartner(id.Value, job):
	case isSkippedOnFailure(condition):
		return report(id, `job %q is skipped when a job that it needs fails, and a skipped check counts as passed; `+
			`give it "if: always()" and fail on needs.*.result`, id.Value)
	case !canFail && strings.Contains(inSteps, "github_step_summary"): // it is there to show the results
	case !canFail || !strings.Contains(inSteps, "needs"):
		return report(id, `job %q passes whatever becomes of the jobs that it needs; add a step that fails on needs.*.result`, id.Value)
	case !readsAllNeeds().MatchString(inSteps):
		var findings []text.Finding
		for _, need := range needs {
			if !strings.Contains(inSteps+condition, "needs."+strings.ToLower(need.Value)+".") && !d.isNeededWithin(need.Value, needs) {
				findings = append(findings, report(need, `job %q passes though %q fails, since it does not read that job's result`, id.Value, need.Value)...)
			}
		}
		return findings
	}
	return nil
}

// gatesChanges reports whether the workflow's checks can be required ones.
func (d *Document) gatesChanges() bool {
	return slices.ContainsFunc(scalars(d.get(d.root(), "on")), func(event *yaml.Node) bool {
		return slices.Contains([]string{"pull_request", "pull_request_target", "merge_group", "push"}, event.Value)
	})
}

// onlyJudges reports whether steps do no work of their own, and whether they can fail.
func (d *Document) onlyJudges(steps []*yaml.Node) (onlyJudges, canFail bool) {
	for _, step := range steps {
		switch action, _, _ := strings.Cut(d.str(step, "uses"), "@"); action {
		case "actions/checkout", "step-security/harden-runner":
		case "re-actors/alls-green":
			canFail = true
		default:
			result, ok := d.inspect(step)
			if !ok || result.Works {
				return false, false
			}
			// In a step, failure() speaks of the steps before it, not of other jobs.
			isReached := compact(d.str(step, "if")) != "failure()" && compact(d.str(step, "if")) != "${{failure()}}"
			canFail = canFail || result.MayFail && isReached && !isTrue(d.str(step, "continue-on-error"))
		}
	}
	return true, canFail
}

// isSkippedOnFailure is for a condition that [compact] has spelled.
func isSkippedOnFailure(condition string) bool {
	if !strings.Contains(condition, "always()") && !strings.Contains(condition, "cancelled()") && !strings.Contains(condition, "failure()") {
		return true
	}
	return strings.Contains(condition, "!failure()") || strings.Contains(condition, "!(failure()") ||
		strings.Contains(condition, "!contains(needs.*.result,'failure')")
}

// hasPartner reports whether another job reports the failure in this one's
// stead, or waits for it, which makes it a mere link in the graph.
func (d *Document) hasPartner(id string, job *yaml.Node) bool {
	name := cmp.Or(d.str(job, "name"), id)
	for otherID, other := range entries(d.get(d.root(), "jobs")) {
		if otherID.Value != id && (cmp.Or(d.str(other, "name"), otherID.Value) == name || d.needs(other, id)) {
			return true
		}
	}
	return false
}

func (d *Document) needs(job *yaml.Node, id string) bool {
	return slices.ContainsFunc(items(d.get(job, "needs")), func(need *yaml.Node) bool { return need.Value == id })
}

// isNeededWithin reports whether one of some jobs is skipped when another fails.
func (d *Document) isNeededWithin(id string, jobs []*yaml.Node) bool {
	return slices.ContainsFunc(jobs, func(other *yaml.Node) bool { return d.needs(d.get(d.root(), "jobs", other.Value), id) })
}
