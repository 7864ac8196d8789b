package pipeline

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// allSteps lists GitHub steps, with those of each "parallel" group after it.
func (d *Document) allSteps(list *yaml.Node) (steps []*yaml.Node) {
	for _, step := range items(list) {
		steps = append(append(steps, step), d.allSteps(d.get(step, "parallel"))...)
	}
	return steps
}

// A Position is a place as the YAML parser counts it.
type Position struct{ Line, Column int }

// A Control is a step that runs nothing itself, but groups, awaits or cancels others.
type Control struct {
	GroupStart, GroupEnd int // the first and last line of a group in block style; else 0
}

// ControlSteps returns those of a workflow, by their places.
func (d *Document) ControlSteps() map[Position]Control {
	controls := map[Position]Control{}
	for _, job := range entries(d.get(d.root(), "jobs")) {
		for _, step := range d.allSteps(d.get(job, "steps")) {
			if !slices.ContainsFunc([]string{"parallel", "wait", "wait-all", "cancel"}, func(key string) bool { return d.get(step, key) != nil }) {
				continue
			}
			var control Control
			if group := d.get(step, "parallel"); group != nil && group.Kind == yaml.SequenceNode && group.Style&yaml.FlowStyle == 0 {
				control = Control{GroupStart: group.Line, GroupEnd: d.lastLineOf(group)}
			}
			controls[Position{step.Line, step.Column}] = control
		}
	}
	return controls
}

// lastLineOf returns the last line of a sequence in block style.
func (d *Document) lastLineOf(sequence *yaml.Node) int {
	last := sequence.Line - 1
	for line := range strings.Lines(d.source[d.Offset(sequence.Line, 1):]) {
		code := strings.TrimLeft(line, " ")
		column := len(line) - len(code) + 1
		isCode := strings.TrimSpace(code) != "" && code[0] != '#'
		if isCode && (column < sequence.Column || column == sequence.Column && code[0] != '-') {
			break
		}
		last++
	}
	return last
}

// IsRemoteStep reports whether a step with some id uses another repository's action.
func (d *Document) IsRemoteStep(id string) bool {
	for _, job := range entries(d.get(d.root(), "jobs")) {
		for _, step := range d.allSteps(d.get(job, "steps")) {
			if strings.EqualFold(d.str(step, "id"), id) && strings.Contains(d.str(step, "uses"), "@") {
				return true
			}
		}
	}
	return false
}
