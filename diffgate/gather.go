package diffgate

import (
	"context"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/source"
)

// confirmations is how often the base of an unrepeatable analyzer may be run again.
const confirmations = 2

// gather runs the analyzers against each base.
func (s *session) gather(ctx context.Context) (*evidence, error) {
	e := &evidence{Policy: s.Policy, Shard: s.Shard, All: s.All}
	for _, b := range s.bases {
		c, err := s.compare(ctx, b)
		if err != nil {
			return nil, err
		}
		e.Comparisons = append(e.Comparisons, c)
	}
	e.Notices = s.notices
	return e, ctx.Err()
}

func (s *session) compare(ctx context.Context, b *base) (*comparison, error) {
	var tasks []*task
	for _, a := range s.Analyzers {
		tasks = append(tasks, s.newTask(a, b))
	}
	inParallel(tasks, func(t *task) { t.list(ctx) })

	c := &comparison{BaseTree: b.tree.snapshot.Tree, Changes: b.changes, Rules: map[string]Rule{}}
	c.read = func(side Side, name string) ([]byte, error) {
		tree := s.head
		if side == SideBase {
			tree = b.tree
		}
		if _, ok := tree.Lookup(name); !ok {
			return nil, nil
		}
		return tree.Read(name)
	}
	s.surveyChanges(c, tasks)
	if err := s.noticeWeakening(c, b); err != nil {
		return nil, err
	}

	var mine map[*item]bool
	mine, c.Division = s.Shard.choose(tasks, s.All)
	inParallel(tasks, func(t *task) {
		t.run(ctx, t.itemsWhere(func(it *item) bool { return mine[it] }), "all units were asked for")
	})
	if err := s.settle(ctx, c, tasks); err != nil {
		return nil, err
	}
	return c, ctx.Err()
}

// settle analyses what more it takes to trust the pairing.
func (s *session) settle(ctx context.Context, c *comparison, tasks []*task) error {
	pairAll := func() (*pairing, error) {
		c.collect(tasks)
		return c.pair(ctx, &s.Policy)
	}
	p, err := pairAll()
	if err != nil {
		return err
	}
	// A finding in a shared file may be old news to a unit that the change does not affect.
	disputed := p.disputedFiles()
	called := forTasks(tasks, func(t *task) []*item {
		return t.itemsWhere(func(it *item) bool {
			return !it.affected && it.report == nil && slices.ContainsFunc(it.head.Files, func(name string) bool { return disputed[name] })
		})
	}, func(t *task, items []*item) { t.run(ctx, items, "it shares a file with a new or fixed finding") })

	for round := 0; ; round++ {
		if called {
			if p, err = pairAll(); err != nil {
				return err
			}
		}
		if round == confirmations {
			return nil
		}
		distant := p.unitsWithDistantNews()
		called = forTasks(tasks, func(t *task) []*item {
			return t.itemsWhere(func(it *item) bool { return t.analyzer.Unrepeatable && it.base != nil && distant[it.report] })
		}, func(t *task, items []*item) { t.confirm(ctx, items) })
		if !called {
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
func (c *comparison) collect(tasks []*task) {
	c.Reports, c.Tallies, c.paired = nil, nil, nil
	for _, t := range tasks {
		if t.head.err != nil {
			t.tally.Error = t.head.pass.Tree.Scrub(t.head.err.Error())
		}
		c.Tallies = append(c.Tallies, t.tally)
		for _, it := range t.items {
			if it.report == nil {
				continue
			}
			c.Reports = append(c.Reports, it.report)
			for _, side := range sides {
				for _, f := range it.report.on(side).findings() {
					if _, known := c.Rules[f.QualifiedRule()]; !known {
						c.Rules[f.QualifiedRule()] = t.analyzer.describe(f.Rule)
					}
				}
			}
		}
	}
	c.sortReports()
}

func (a *Analyzer) describe(id string) (rule Rule) {
	if a.Describe != nil {
		rule = a.Describe(id)
	}
	rule.Analyzer, rule.ID = a.Name, id
	return rule
}

// surveyChanges finds the changed files that are source code, and those among
// them that no unit holds.
func (s *session) surveyChanges(c *comparison, tasks []*task) {
	held := map[string]bool{}
	for _, t := range tasks {
		for _, it := range t.items {
			for _, unit := range []*Unit{it.base, it.head} {
				if unit != nil && it.affected {
					for _, name := range unit.Files {
						held[name] = held[name] || unit == it.head
					}
				}
			}
		}
	}
	for _, change := range c.Changes {
		name := change.Path()
		covered := s.head.HoldsUnits(name) && slices.ContainsFunc(tasks, func(t *task) bool {
			return t.head.err == nil && t.analyzer.Covers != nil && t.analyzer.Covers(name)
		})
		if _, inUnit := held[name]; !covered && !inUnit || s.head.isForeign(name) {
			continue
		}
		c.Sources = append(c.Sources, name)
		if file, ok := s.head.Lookup(change.New); ok && (covered && !held[file.Path] && !s.heldUnaffected(tasks, file.Path) || s.isPointer(file)) {
			c.Unanalyzed = append(c.Unanalyzed, name)
		}
	}
}

// heldUnaffected covers a change that leaves a file's contents alone, as of its mode.
func (s *session) heldUnaffected(tasks []*task, name string) bool {
	return slices.ContainsFunc(tasks, func(t *task) bool {
		before, ok := t.base.pass.Tree.Lookup(name)
		after, _ := s.head.Lookup(name)
		return ok && before.ID == after.ID && slices.ContainsFunc(t.head.units, func(u *Unit) bool { return slices.Contains(u.Files, name) })
	})
}

// isPointer reports whether git holds a Git LFS pointer in place of a file's contents.
func (s *session) isPointer(file File) bool {
	if !source.MayBePointer(file.Size) {
		return false
	}
	data, _ := s.head.Read(file.Path) // the analyzer reports a file that cannot be read
	return source.IsPointer(data)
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
