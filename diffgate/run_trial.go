package diffgate

// A trial asks "what if": it analyses a tree derived from the head and compares
// the two as it would a base and a head. What is then "new" is what the derived
// tree has lost, and what is "fixed" it has gained. Units keep their keys, so
// only what the edits reach is analysed, and the cache keeps that too.

import (
	"context"
	"slices"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/text/sets"
	"github.com/diffgate/diffgate/internal/workspace"
)

type trial struct {
	session *session
	base    *base           // the derived tree
	tasks   map[*task]*task // by the task of the check, once listed
}

// newTrial derives a tree. Its changes lead from that tree to the head.
func (s *session) newTrial(edits []workspace.Edit, changes []git.Change) *trial {
	tree := s.head.derive(edits)
	changed := slices.Clone(s.bases[0].changed)
	for _, edit := range edits {
		changed = append(changed, edit.Path)
	}
	return &trial{session: s, tasks: map[*task]*task{}, base: &base{
		tree: tree, changes: changes, changed: sets.Sorted(changed), files: diff.New(changes, s.reader(tree)), added: s.bases[0].added,
	}}
}

// task returns one analyzer's work on the derived tree.
func (tr *trial) task(ctx context.Context, checked *task) *task {
	if t := tr.tasks[checked]; t != nil {
		return t
	}
	t := tr.session.newTask(ctx, checked.analyzer, tr.base)
	t.head, t.isTrial = checked.head, true
	t.base.pass.Base = checked.base.pass.Base
	t.base.pass.services.Notice = func(string) {} // it would be about a tree that nobody has
	t.listSide(ctx, t.base)
	t.matchUnits()
	tr.tasks[checked] = t
	return t
}

// An answer is how a trial came out.
type answer struct {
	contrast
	failures []*Failure // that the head does not have
}

// ask analyses the units that report some findings, and with everything set
// also all others that the edits affect.
func (tr *trial) ask(ctx context.Context, cases []*trialCase, everything bool) (answer, error) {
	reporters, paths := map[unitName]bool{}, map[string]bool{}
	for _, c := range cases {
		for _, report := range c.Reports {
			reporters[unitName{report.Analyzer, report.Variant, report.Unit}], reporters[unitName{report.Analyzer, report.Variant, ""}] = true, true
		}
		names, _ := tr.base.files.Names(diff.InHead(c.Path))
		paths[names.Old] = true
	}
	var tasks []*task
	var a answer
	for _, checked := range tr.session.bases[0].tasks {
		if checked.head.err != nil || checked.analyzer.ReadyMade || !everything && !reporters[checked.name("")] {
			continue
		}
		t := tr.task(ctx, checked)
		if t.base.err != nil {
			return answer{failures: []*Failure{failureOf(t.base.pass, t.base.err)}}, ctx.Err()
		}
		tasks = append(tasks, t)
	}
	forTasks(tasks, func(t *task) []*item {
		return t.itemsWhere(func(it *item) bool {
			// A unit that only the derived tree has may be a reporter under its old name.
			isWanted := reporters[t.name(it.id)] || everything && it.affected ||
				it.head == nil && slices.ContainsFunc(it.base.Files, func(name string) bool { return paths[name] })
			if !isWanted {
				it.report = nil // another finding's question
			}
			return isWanted
		})
	}, func(t *task, items []*item) { t.run(ctx, items, "it reports a finding that is on trial") })
	if err := ctx.Err(); err != nil {
		return answer{}, err
	}

	c := newComparison("", tr.base.changes, tr.base.files)
	for _, change := range c.Changes {
		c.Sources = append(c.Sources, change.Path())
	}
	collect(c, tasks)
	for _, report := range c.Reports {
		if failure := report.FailureOnlyAtBase(); failure != nil {
			a.failures = append(a.failures, failure)
		}
	}
	var err error
	a.contrast, err = c.Contrast(ctx, &tr.session.Policy)
	return a, err
}

type unitName struct{ analyzer, variant, unit string }

func (t *task) name(unit string) unitName { return unitName{t.analyzer.Name, t.analyzer.Variant, unit} }

// canTry reports whether the analyzers that report a finding can be run again.
func (s *session) canTry(c *trialCase) bool {
	return !slices.ContainsFunc(c.Reports, func(report *unitReport) bool {
		return slices.ContainsFunc(s.Analyzers, func(a *Analyzer) bool { return a.Name == report.Analyzer && a.ReadyMade })
	})
}
