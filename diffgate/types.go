package diffgate

import (
	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/workspace"
)

// What an analyzer is given and what it yields.
type (
	// An Analyzer cuts a tree into units and finds the defects in them.
	Analyzer = model.Analyzer

	// A Unit is a piece of work: a package, a translation unit, a script.
	Unit = model.Unit

	// A Pass gives an analyzer one side of the change and the means to work on it.
	Pass = model.Pass

	// An Outcome is what the analysis of one unit yields.
	Outcome = model.Outcome

	// A Failure is the reason why a unit could not be analysed.
	Failure = model.Failure

	// A FailureKind decides what a failure does to the verdict.
	FailureKind = model.FailureKind

	// A Rule describes one check of an analyzer.
	Rule = model.Rule

	// A Tree is the files of one side.
	Tree = workspace.Tree

	// A File is a file of a tree.
	File = workspace.File
)

// A finding and its parts.
type (
	// A Finding is one defect that an analyzer reports.
	Finding = model.Finding

	// A Step is one event on the path to a defect.
	Step = model.Step

	// A Cause is the changed place that is to blame for a new finding.
	Cause = model.Cause

	// A CauseKind says how a cause relates to its finding.
	CauseKind = model.CauseKind

	// A Place is a further place of a [Cause], with a line as there.
	Place = model.Place

	// Previous is what an existing finding was in the base.
	Previous = model.Previous

	// A Fix is a repair of a finding.
	Fix = model.Fix

	// An Edit replaces the text from one place of the head up to another.
	Edit = model.Edit

	// A Replacement is some whole lines of the head and what a fix makes of them.
	Replacement = model.Replacement

	// A Triage is a person's decision that a finding does not fail the gate.
	Triage = model.Triage

	// A Severity says how much a finding matters.
	Severity = model.Severity

	// A State says what the change did to a finding.
	State = model.State
)

// What a run is told.
type (
	// A Policy says which findings count and what fails the gate.
	Policy = model.Policy

	// An Override sets the severity of some rules in some files.
	Override = model.Override

	// FailOn is the lowest severity at which a new finding fails the gate, or
	// [FailNever].
	FailOn = model.FailOn

	// OnGap says which gaps make the verdict an error.
	OnGap = model.OnGap

	// A Shard is share Index of Count, from 1.
	Shard = model.Shard
)

// The result and its parts.
type (
	// A Result is the gate's whole answer.
	Result = model.Result

	// A Verdict is the outcome of a run.
	Verdict = model.Verdict

	// A Revision is one side of the comparison.
	Revision = model.Revision

	// A Source says where the head's files come from.
	Source = model.Source

	// A Side is the base or the head.
	Side = model.Side

	// UnitCounts says how much work a run did.
	UnitCounts = model.UnitCounts

	// A Problem is something that could not be analysed.
	Problem = model.Problem

	// Coverage says how much of a change was really read.
	Coverage = model.Coverage

	// A Gap is a run of lines of the head that were not analysed.
	Gap = model.Gap

	// An Excerpt holds the lines of one file's diff that lie around findings,
	// their causes and the steps of their traces.
	Excerpt = model.Excerpt

	// A Row is one line of a diff: added if Old is 0, removed if New is 0.
	Row = model.Row
)
