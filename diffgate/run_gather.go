package diffgate

import (
	"context"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/workspace"
)

// confirmations is how often the base of an unrepeatable analyzer may be run again.
const confirmations = 2

// gather runs the analyzers against each base.
func (s *session) gather(ctx context.Context) (*evidence, error) {
	e := &evidence{Policy: s.Policy, Shard: s.Shard, All: s.All, Paths: s.Paths}
	for _, b := range s.bases {
		c, err := s.compare(ctx, b)
		if err != nil {
			return nil, err
		}
		e.Comparisons = append(e.Comparisons, c)
	}
	e.Notices = slices.Concat(s.Notices, s.notices)
	return e, ctx.Err()
}

func (s *session) compare(ctx context.Context, b *base) (*comparison, error) {
	var tasks []*task
	for _, a := range s.Analyzers {
		tasks = append(tasks, s.newTask(ctx, a, b))
	}
	b.added.pending = slices.DeleteFunc(slices.Clone(b.changed), func(name string) bool {
		return !s.head.HoldsUnits(name) || !slices.ContainsFunc(s.Analyzers, func(a *Analyzer) bool { return a.Covers != nil && a.Covers(name) })
	})
	inParallel(tasks, func(t *task) { t.list(ctx) })

	c := newComparison(workspace.SnapshotOf(b.tree).Tree, b.changes, b.files)
	if err := s.survey(ctx, b, c, tasks); err != nil {
		return nil, err
	}
	s.noticeConfigEdits(b.changes)
	notices, err := c.AddedSuppressions()
	if err != nil {
		return nil, err
	}
	s.notices = append(s.notices, notices...)

	var mine map[*item]bool
	mine, c.Division = chooseShare(s.Shard, tasks, func(it *item) bool { return it.affected || s.All && s.holdsJudged(it) })
	inParallel(tasks, func(t *task) {
		t.run(ctx, t.itemsWhere(func(it *item) bool { return mine[it] }), "all units were asked for")
	})
	forTasks(tasks, func(t *task) []*item {
		readers := t.unaffectedReaders(c.Code)
		return t.itemsWhere(func(it *item) bool { return readers[it] && it.report == nil })
	}, func(t *task, items []*item) { t.run(ctx, items, "it holds a changed line") })
	if err := s.settle(ctx, c, tasks); err != nil {
		return nil, err
	}
	takeReadings(ctx, c.Code, tasks)
	b.tasks = tasks
	return c, ctx.Err()
}

// holdsJudged reports whether a unit holds a file in the paths that the user named.
func (s *session) holdsJudged(it *item) bool {
	return len(s.Paths) == 0 || slices.ContainsFunc([]*Unit{it.head, it.base}, func(unit *Unit) bool {
		return unit != nil && slices.ContainsFunc(unit.Files, s.isJudged)
	})
}

// settle analyses what more it takes to trust the pairing.
func (s *session) settle(ctx context.Context, c *comparison, tasks []*task) error {
	collect(c, tasks)
	doubts, err := c.Doubts(ctx, &s.Policy)
	if err != nil {
		return err
	}
	// A finding in a shared file may be old news to a unit that the change does not affect.
	worked := forTasks(tasks, func(t *task) []*item {
		return t.itemsWhere(func(it *item) bool {
			return !it.affected && it.report == nil && slices.ContainsFunc(it.head.Files, func(name string) bool { return doubts.Files[name] })
		})
	}, func(t *task, items []*item) { t.run(ctx, items, "it shares a file with a new or fixed finding") })

	for round := 0; ; round++ {
		if worked {
			collect(c, tasks)
			if doubts, err = c.Doubts(ctx, &s.Policy); err != nil {
				return err
			}
		}
		if round == confirmations {
			return nil
		}
		worked = forTasks(tasks, func(t *task) []*item {
			return t.itemsWhere(func(it *item) bool { return t.analyzer.Unrepeatable && it.base != nil && doubts.Distant[it.report] })
		}, func(t *task, items []*item) { t.confirm(ctx, items) })
		if !worked {
			return nil
		}
	}
}

// confirm analyses the base of items again, past the cache.
func (t *task) confirm(ctx context.Context, items []*item) {
	var units []*Unit
	for _, it := range items {
		t.session.logf("%s: %s: analysing the base again to confirm a finding", t, it.id)
		units = append(units, it.base)
	}
	t.base.pass.Fresh = true
	outcomes := t.outcomes(ctx, t.base.pass, units)
	t.base.pass.Fresh = false
	for _, it := range items {
		it.report.Base = t.locate(t.base.pass.Tree, it.base, outcomes[it.base])
	}
}

// collect puts what the tasks have found so far into the comparison.
func collect(c *comparison, tasks []*task) {
	var reports []*unitReport
	var tallies []*tally
	for _, t := range tasks {
		if t.head.err != nil {
			t.tally.Error = t.head.pass.Tree.Scrub(t.head.err.Error())
		}
		tallies = append(tallies, t.tally)
		for _, it := range t.itemsWhere(func(it *item) bool { return it.report != nil }) {
			reports = append(reports, it.report)
			for _, f := range it.report.AllFindings() {
				if _, known := c.Rules[f.QualifiedRule()]; !known {
					c.Rules[f.QualifiedRule()] = describe(t.analyzer, f.Rule)
				}
			}
		}
	}
	c.SetReports(reports, tallies)
}

func describe(a *Analyzer, id string) (rule Rule) {
	if a.Describe != nil {
		rule = a.Describe(id)
	}
	rule.Analyzer, rule.ID = a.Name, id
	return rule
}

func (t *task) itemsWhere(wanted func(*item) bool) (items []*item) {
	for _, it := range t.items {
		if wanted(it) {
			items = append(items, it)
		}
	}
	return items
}

// forTasks does some work on the items that each task chooses, and reports
// whether there were any.
func forTasks(tasks []*task, choose func(*task) []*item, work func(*task, []*item)) (worked bool) {
	var running sync.WaitGroup
	for _, t := range tasks {
		if items := choose(t); len(items) > 0 {
			worked = true
			running.Go(func() { work(t, items) })
		}
	}
	running.Wait()
	return worked
}

func inParallel(tasks []*task, work func(*task)) {
	var running sync.WaitGroup
	for _, t := range tasks {
		running.Go(func() { work(t) })
	}
	running.Wait()
}
