package workflow

import (
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
)

// parse parses a workflow whose steps may run at the same time, which actionlint
// does not know: it gets the steps of a "parallel" group as if they were the
// job's own, and its complaints about the keys themselves are dropped.
func parse(source []byte, document *pipeline.Document) (*actionlint.Workflow, []*actionlint.Error) {
	workflow, errs := actionlint.Parse(source)
	if workflow == nil {
		return nil, errs
	}
	controls := document.ControlSteps()
	for _, job := range workflow.Jobs {
		for i := 0; i < len(job.Steps); i++ {
			at := job.Steps[i].Pos
			control := controls[pipeline.Position{Line: at.Line, Column: at.Col}]
			if control.GroupEnd > 0 {
				steps, more := parseGroup(source, control)
				job.Steps, errs = slices.Insert(job.Steps, i+1, steps...), append(errs, more...)
			}
		}
	}
	return workflow, slices.DeleteFunc(errs, func(e *actionlint.Error) bool {
		_, isControl := controls[pipeline.Position{Line: e.Line, Column: e.Column}]
		return isControl && strings.HasPrefix(e.Message, "step must run script") || strings.HasPrefix(e.Message, `unexpected key "background" for step`)
	})
}

// parseGroup parses a workflow that has only the group's steps, each on its own
// line and column.
func parseGroup(source []byte, group pipeline.Control) ([]*actionlint.Step, []*actionlint.Error) {
	const header = "jobs:\n j:\n  steps:\n"
	lines := strings.SplitAfter(string(source), "\n")
	blank := group.GroupStart - 1 - strings.Count(header, "\n")
	if blank < 0 || group.GroupStart > min(group.GroupEnd, len(lines)) {
		return nil, nil
	}
	text := header + strings.Repeat("\n", blank) + strings.Join(lines[group.GroupStart-1:min(group.GroupEnd, len(lines))], "")
	workflow, errs := actionlint.Parse([]byte(text))
	if workflow == nil || workflow.Jobs["j"] == nil {
		return nil, nil // the group uses an anchor from outside it
	}
	return workflow.Jobs["j"].Steps, slices.DeleteFunc(errs, func(e *actionlint.Error) bool { return e.Line < group.GroupStart })
}
