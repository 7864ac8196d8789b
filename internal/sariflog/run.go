package sariflog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A reader gathers the runs of a file into one log.
type reader struct {
	log       Log
	described map[string]bool // the rules that the log has
}

var errExternal = errors.New("it keeps results in external property files; have the tool write them into the run")

func (r *reader) document(document *inLog) error {
	switch {
	case document.Version != "" && !strings.HasPrefix(document.Version, "2.1.") && !strings.HasPrefix(document.Version, "2.2"):
		return fmt.Errorf("it is SARIF %s, and only 2.1.0 and 2.2 are read", document.Version)
	case len(document.Runs) == 0:
		return errors.New(`it is JSON without "runs", so it records no analysis`)
	}
	for _, inline := range document.Inline {
		if len(inline.Results) > 0 {
			return errExternal
		}
	}
	for i := range document.Runs {
		if err := r.run(&document.Runs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) run(run *inRun) error {
	troubles := run.troubles()
	if err := run.failure(troubles); err != nil {
		return err
	}
	r.log.Troubles = append(r.log.Troubles, troubles...)

	rules := newCatalog(run, func(c *inComponent) []inRule { return c.Rules })
	overrides := make([]levels, len(run.Invocations))
	for i := range run.Invocations {
		overrides[i] = rules.levels(run.Invocations[i].RuleOverrides)
	}
	for i := range run.Results {
		in := &run.Results[i]
		if !in.isDefect() {
			continue
		}
		reference := in.Rule
		reference.ID, reference.Index = cmp.Or(in.RuleID, in.Rule.ID), cmp.Or(in.RuleIndex, in.Rule.Index)
		rule := rules.find(reference)
		result := run.result(in, rule)
		result.Rule, result.Severity = rule.name, severityOf(in.level(rule, overrides))
		r.log.Results = append(r.log.Results, result)
		if rule.ID != "" && !r.described[rule.name] {
			r.described[rule.name] = true
			r.log.Rules = append(r.log.Rules, rule.describe())
		}
	}
	return nil
}

// troubles returns the run's notifications of the levels warning and error.
func (r *inRun) troubles() (troubles []Trouble) {
	kinds := newCatalog(r, func(c *inComponent) []inRule { return c.Notifications })
	for _, invocation := range r.Invocations {
		overrides := kinds.levels(invocation.NotificationOverrides)
		for _, note := range slices.Concat(invocation.Notifications, invocation.SettingsNotifications) {
			kind := kinds.find(note.Descriptor)
			level := cmp.Or(note.Level, overrides.of(kind), kind.Default.Level, "warning")
			if level != "warning" && level != "error" {
				continue
			}
			trouble := Trouble{Message: cmp.Or(kind.format(note.Message), kind.Short.Text, kind.name), IsError: level == "error"}
			for _, location := range note.Locations {
				if name := r.path(location.Physical.Artifact); name != "" {
					trouble.Paths = append(trouble.Paths, name)
				}
			}
			troubles = append(troubles, trouble)
		}
	}
	return troubles
}

// failure returns why the run's results cannot be taken as complete.
func (r *inRun) failure(troubles []Trouble) error {
	switch {
	case slices.ContainsFunc(r.Invocations, func(i inInvocation) bool { return i.Successful != nil && !*i.Successful }):
		if i := slices.IndexFunc(troubles, func(t Trouble) bool { return t.IsError }); i >= 0 {
			return fmt.Errorf("it says that the tool failed: %s", troubles[i].Message)
		}
		// A compiler reports what stopped it as a result.
		if i := slices.IndexFunc(r.Results, func(r inResult) bool { return r.Level == "error" }); i >= 0 {
			return fmt.Errorf("it says that the tool failed: %s", r.Results[i].Message.Text)
		}
		return errors.New("it says that the tool failed")
	case len(r.External.Results) > 0:
		return errExternal
	case r.Results == nil:
		return errors.New(`a run has no "results", which means that the tool did not finish`)
	}
	return nil
}

func (r *inResult) isDefect() bool {
	suppressed := len(r.Suppressions) > 0
	for _, suppression := range r.Suppressions {
		suppressed = suppressed && cmp.Or(suppression.Status, "accepted") == "accepted"
	}
	return !suppressed && r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent"
}

// level is the result's own, else the one that its invocation gives the rule,
// else the rule's default.
func (r *inResult) level(rule descriptor, byInvocation []levels) string {
	if r.Level != "" {
		return r.Level
	}
	if cmp.Or(r.Kind, "fail") != "fail" {
		return "none"
	}
	invocation := r.Provenance.Invocation
	if len(byInvocation) == 1 {
		invocation = new(0)
	}
	if overrides := indexed(byInvocation, invocation); overrides != nil {
		return cmp.Or(overrides.of(rule), rule.Default.Level)
	}
	return rule.Default.Level
}

// result returns all of a result but its rule and severity.
func (r *inRun) result(in *inResult, rule descriptor) Result {
	result := Result{Location: Location{Path: r.path(in.Target)}}
	for i := range in.Locations {
		// A location may be a logical one alone, and may leave its file to analysisTarget.
		at := r.location(&in.Locations[i], rule)
		if at.Path != "" || at.Region.isGiven() {
			result.Path, result.Region = cmp.Or(at.Path, result.Path), at.Region
			break
		}
	}
	result.Message = cmp.Or(rule.format(in.Message), rule.Short.Text, rule.Full.Text)
	result.Trace = r.trace(in, rule)
	for i := range in.Fixes {
		if fix, ok := r.fix(&in.Fixes[i], rule); ok {
			result.Fixes = append(result.Fixes, fix)
		}
	}
	return result
}

// trace returns the first code flow or, failing that, the related locations.
func (r *inRun) trace(in *inResult, rule descriptor) (trace []Location) {
	if len(in.CodeFlows) == 0 || len(in.CodeFlows[0].ThreadFlows) == 0 {
		for i := range in.Related {
			trace = append(trace, r.location(&in.Related[i], rule))
		}
		return trace
	}
	for _, step := range in.CodeFlows[0].ThreadFlows[0].Steps {
		if shared := indexed(r.FlowSteps, step.Index); step.Location == nil && shared != nil {
			step = *shared
		}
		if step.Location != nil {
			trace = append(trace, r.location(step.Location, rule))
		}
	}
	return trace
}

// fix reports false for one that is empty or not text.
func (r *inRun) fix(in *inFix, rule descriptor) (Fix, bool) {
	fix := Fix{Message: rule.format(in.Description)}
	for _, change := range in.Changes {
		for _, replacement := range change.Replacements {
			region := r.region(replacement.Deleted)
			if !region.isGiven() || replacement.Inserted.Text == "" && replacement.Inserted.Binary != "" {
				return Fix{}, false
			}
			fix.Replacements = append(fix.Replacements, Replacement{Path: r.path(change.Artifact), Region: region, Text: replacement.Inserted.Text})
		}
	}
	return fix, len(fix.Replacements) > 0
}

func indexed[T any](list []T, index *int) *T {
	if index == nil || *index < 0 || *index >= len(list) {
		return nil
	}
	return &list[*index]
}
