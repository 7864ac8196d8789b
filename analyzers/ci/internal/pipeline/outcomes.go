package pipeline

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
)

// This file follows a failure from a step to its job's result, and summary.go
// from there to the check that stands for the workflow.

var unreadOutcome = diffgate.Rule{
	ID:       "unread-outcome",
	Severity: diffgate.SeverityWarning,
	Summary:  "A step may fail, and nothing reads its outcome",
	Help: `With "continue-on-error: true" a step's failure reaches the job only if a later step reads ` +
		`"steps.ID.outcome". Its "conclusion" is always "success".

Remove the key, or fail in a later step.

Not reported: a step that runs no test or linter, one whose outputs or report a later step reads, and one ` +
		`whose name or comment says that it may fail.`,
	Language: "yaml",
	Bad: `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - {id: tests, run: make check, continue-on-error: true}
`,
	Good: `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - {id: tests, run: make check, continue-on-error: true}
      - {if: steps.tests.outcome == 'failure', run: exit 1}
`,
}

// Rules describes the rules of [Document.LostResults].
func Rules() []diffgate.Rule { return []diffgate.Rule{unreadOutcome, passingSummary} }

// LostResults finds the failures of steps and jobs that a workflow loses.
func (d *Document) LostResults() (findings []text.Finding) {
	for id, job := range entries(d.get(d.root(), "jobs")) {
		findings = append(findings, d.unreadOutcomes(id.Value, job, d.allSteps(d.get(job, "steps")))...)
		findings = append(findings, d.checkSummary(id, job)...)
	}
	if action := d.get(d.root(), "runs", "steps"); action != nil {
		findings = append(findings, d.unreadOutcomes("", d.root(), d.allSteps(action))...)
	}
	return findings
}

var (
	mayFail = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)flak|optional|experiment|non-?(blocking|fatal|gating)|inform|advisory|allow|best.effort|warn|` +
			`nightly|canary|beta|unstable|latest|attempt|try|soft|report|annotat|coverage|benchmark|may fail|expected`)
	})
	readsReport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)junit|test-?report|test-?result|test-?summary`) })
)

func (d *Document) unreadOutcomes(name string, job *yaml.Node, steps []*yaml.Node) (findings []text.Finding) {
	var all string
	for i, step := range steps {
		if !isTrue(d.str(step, "continue-on-error")) {
			continue
		}
		all = cmp.Or(all, expressionsOf(job))
		id := strings.ToLower(d.str(step, "id"))
		reads := func(property string) bool { return id != "" && strings.Contains(all, "steps."+id+"."+property) }
		var message string
		switch {
		case reads("outcome") || strings.Contains(all, "steps.*.outcome") || strings.Contains(all, "(steps)") || id != "" && strings.Contains(all, "(steps."+id+")"):
		case reads("conclusion=='failure'") || reads("conclusion!='success'"):
			message = fmt.Sprintf(`this step's "conclusion" is always "success", because of continue-on-error; read steps.%s.outcome`, id)
		case !reads("outputs") && d.runsCheck(step) && !d.isTolerated(name, job, step) && !d.isJudgedBy(step, steps[i+1:]):
			message = "a failure of this step is lost: it has continue-on-error, and nothing reads its outcome; " +
				"remove the key, fail in a later step, or say in a comment why it may fail"
		}
		if message != "" {
			key := keyOf(step, "continue-on-error")
			findings = append(findings, text.Finding{Rule: unreadOutcome.ID, Offset: d.Offset(key.Line, key.Column), Function: d.stepName(name, step), Message: message})
		}
	}
	return findings
}

func isTrue(value string) bool { return compact(value) == "true" || compact(value) == "${{true}}" }

// expressionsOf returns all the text under a node in a form that can be searched.
func expressionsOf(node *yaml.Node) string {
	var all strings.Builder
	for _, scalar := range scalars(node) {
		all.WriteString(compact(scalar.Value) + "\n")
	}
	return all.String()
}

// compact spells an expression in one way: they ignore case and spaces.
func compact(expression string) string {
	return strings.NewReplacer(" ", "", "\n", "", "['", ".", "']", "").Replace(strings.ToLower(expression))
}

func keyOf(mapping *yaml.Node, name string) *yaml.Node {
	for key := range entries(mapping) {
		if key.Value == name {
			return key
		}
	}
	return mapping
}

// inspect says what a step's script does. It reports false if that is not known.
func (d *Document) inspect(step *yaml.Node) (shell.Result, bool) {
	run := d.get(step, "run")
	if _, isShell := githubShell(d.str(step, "shell")); run == nil || !isShell {
		return shell.Result{}, false
	}
	result, err := shell.Check(shell.Script{Text: fill(d.Scalar(run), "${{", "}}"), Shell: "bash", Options: shell.Options{Errexit: true}}, nil)
	return result, err == nil
}

func (d *Document) runsCheck(step *yaml.Node) bool {
	result, _ := d.inspect(step)
	action, _, _ := strings.Cut(d.str(step, "uses"), "@")
	return result.RunsCheck || strings.HasSuffix(action, "lint-action")
}

// isTolerated reports whether the workflow shows that a step is meant to be
// free to fail.
func (d *Document) isTolerated(name string, job, step *yaml.Node) bool {
	key, value := keyOf(step, "continue-on-error"), d.get(step, "continue-on-error")
	first := step
	if len(step.Content) > 0 {
		first = step.Content[0]
	}
	return step.HeadComment+first.HeadComment+key.HeadComment+key.LineComment+value.LineComment != "" ||
		mayFail().MatchString(strings.Join([]string{name, d.str(job, "name"), d.str(step, "name"), d.str(step, "id"), d.str(step, "if")}, " "))
}

// isJudgedBy reports whether later steps run the check again or read what it left.
func (d *Document) isJudgedBy(step *yaml.Node, later []*yaml.Node) bool {
	return slices.ContainsFunc(later, func(other *yaml.Node) bool {
		if isTrue(d.str(other, "continue-on-error")) {
			return false
		}
		run := d.str(other, "run")
		result, _ := d.inspect(other)
		return readsReport().MatchString(d.str(other, "uses")) || run != "" && run == d.str(step, "run") ||
			result.MayFail && !strings.Contains(d.str(other, "if"), "steps.")
	})
}
