package diffgate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/text/sets"
	"github.com/diffgate/diffgate/internal/workspace"
)

// A task is the work of one analyzer on one pair of trees.
type task struct {
	session    *session
	analyzer   *Analyzer
	changed    []string
	base, head *taskSide
	items      []*item // by ID
	tally      *tally
	isTrial    bool // its base is a tree derived from the head
}

type taskSide struct {
	pass  *Pass
	units []*Unit
	err   error // why they could not be listed
}

// An item is a unit on both sides.
type item struct {
	id         string
	base, head *Unit // nil on a side that lacks it
	affected   bool
	report     *unitReport // nil until it is analysed
	outcome    *Outcome    // of the head, likewise
}

func (s *session) newTask(ctx context.Context, a *Analyzer, b *base) *task {
	side := func(side Side, tree *Tree) *taskSide {
		if a.IsConfig != nil {
			tree = tree.withConfig(s.head, b.changed, a.IsConfig)
		}
		pass := &Pass{Side: side, Tree: tree, Head: s.head, Base: b.tree, Changed: b.changed, All: s.All, Jobs: s.Jobs, Timeout: s.Timeout}
		pass.services = services{
			Cache: s.cache, Pool: s.pool, TempDir: s.repo.TempDir, Logf: s.logf, Notice: s.notice,
			AddedLines: func(path string) []int { return b.added.in(ctx, path) },
		}
		return &taskSide{pass: pass}
	}
	return &task{
		session: s, analyzer: a, changed: b.changed, base: side(SideBase, b.tree), head: side(SideHead, s.head),
		tally: &tally{Analyzer: a.Name, Variant: a.Variant},
	}
}

func (t *task) String() string {
	if t.analyzer.Variant == "" {
		return t.analyzer.Name
	}
	return t.analyzer.Name + " (" + t.analyzer.Variant + ")"
}

// list finds the units of both sides and which of them the change affects.
func (t *task) list(ctx context.Context) {
	defer t.session.time(fmt.Sprintf("%s: listing the units", t))()
	// The head goes first: it may run the build whose files both sides need.
	t.listSide(ctx, t.head)
	if t.head.err != nil {
		return
	}
	t.listSide(ctx, t.base)
	t.matchUnits()
}

func (t *task) listSide(ctx context.Context, side *taskSide) {
	side.err = guard(side.pass, func() (err error) {
		side.units, err = t.analyzer.Units(ctx, side.pass)
		return err
	})
	if side.err != nil {
		side.units = nil
	}
}

func (t *task) matchUnits() {
	items := map[string]*item{}
	for _, unit := range t.head.units {
		items[unit.ID] = &item{id: unit.ID, head: unit}
	}
	for _, unit := range t.base.units {
		items[unit.ID] = cmp.Or(items[unit.ID], &item{id: unit.ID})
		items[unit.ID].base = unit
	}
	t.items = slices.SortedFunc(maps.Values(items), func(a, b *item) int { return strings.Compare(a.id, b.id) })
	for _, it := range t.items {
		it.affected = it.base == nil || it.head == nil || it.base.Key != it.head.Key
		if it.affected {
			t.tally.Affected++
		}
	}
	t.tally.Total = len(t.items)
}

// run analyses items: the affected ones on both sides, the others at the head.
func (t *task) run(ctx context.Context, items []*item, why string) {
	if len(items) == 0 {
		return
	}
	if !t.isTrial {
		defer t.session.time(fmt.Sprintf("%s: analysis", t))()
	}
	var baseUnits, headUnits []*Unit
	for _, it := range items {
		if t.session.Logf != nil && !t.isTrial {
			t.session.logf("%s: %s: %s", t, it.id, t.explain(it, why))
		}
		if it.head != nil {
			headUnits = append(headUnits, it.head)
		}
		if it.base != nil && it.affected {
			baseUnits = append(baseUnits, it.base)
		}
	}
	var before, after map[*Unit]*Outcome
	var running sync.WaitGroup
	running.Go(func() { after = t.outcomes(ctx, t.head.pass, headUnits) })
	running.Go(func() { before = t.outcomes(ctx, t.base.pass, baseUnits) })
	running.Wait()
	for _, it := range items {
		t.record(it, before[it.base], after[it.head])
	}
}

func (t *task) record(it *item, before, after *Outcome) {
	if t.base.err != nil {
		before = &Outcome{Failure: failureOf(t.base.pass, t.base.err)}
	}
	report := &unitReport{Analyzer: t.analyzer.Name, Variant: t.analyzer.Variant, Unit: it.id, Affected: it.affected}
	report.Base, report.Head = t.locate(t.base.pass.Tree, it.base, before), t.locate(t.head.pass.Tree, it.head, after)
	if it.affected && after != nil && len(after.Findings) > 0 {
		report.ChangedInputs = t.changedInputs(it)
	}
	if it.affected && after != nil {
		report.Notices = after.Notices
	}
	report.Outside = !t.session.holdsJudged(it)
	if unit := cmp.Or(it.head, it.base); unit != nil {
		report.Speculative = unit.Speculative
		// An ID may name a configuration too, or a folder whose subfolders are other units.
		if _, isFile := t.head.pass.Tree.Lookup(it.id); isFile {
			report.Source = it.id
		} else if len(unit.Files) > 0 && strings.HasPrefix(it.id, unit.Files[0]) {
			report.Source = unit.Files[0]
		}
	}
	it.report, it.outcome = report, after
}

// locate keeps of an outcome the findings that lie in the repository's own files.
func (t *task) locate(tree *Tree, unit *Unit, outcome *Outcome) *sideReport {
	if outcome == nil {
		return nil
	}
	report := &sideReport{Failure: outcome.Failure}
	if unit != nil {
		report.Held = unit.Files
		if outcome.Failure != nil {
			report.Files = unit.Files
		}
	}
	for _, f := range outcome.Findings {
		file, ok := tree.Lookup(f.Path)
		if !ok {
			t.session.logf("%s: left out %s at %s, which is no file of the repository", t, f.Rule, f.Position())
			continue
		}
		if file.Ignored && !t.session.Policy.ReportGenerated || workspace.OmissionOf(tree, file.Path).HidesFindings() {
			continue
		}
		f.Analyzer, f.Path, f.Line, f.Column = t.analyzer.Name, file.Path, max(f.Line, 1), max(f.Column, 0)
		f.Severity = severityUnder(&t.session.Policy, &f)
		if f.Severity != SeverityOff {
			report.Findings = append(report.Findings, f)
		}
	}
	return report
}

// changedInputs lists the changed files that reach a unit, the closest first.
func (t *task) changedInputs(it *item) (changed []string) {
	const most = 40
	for _, unit := range []*Unit{it.head, it.base} {
		for _, name := range sourcesOf(unit) {
			if len(changed) < most && sets.Has(t.changed, name) && !slices.Contains(changed, name) {
				changed = append(changed, name)
			}
		}
	}
	return changed
}

// sourcesOf lists the files that a unit's key covers.
func sourcesOf(u *Unit) []string {
	switch {
	case u == nil:
		return nil
	case u.Inputs == nil:
		return u.Files
	}
	return slices.Concat(u.Files, u.Inputs())
}

func (t *task) explain(it *item, whyUnaffected string) string {
	switch {
	case !it.affected:
		return whyUnaffected
	case it.base == nil:
		return "added"
	case it.head == nil:
		return "removed"
	}
	if changed := t.changedInputs(it); len(changed) > 0 {
		return strings.Join(changed[:min(len(changed), 3)], ", ") + " changed"
	}
	return "its settings changed"
}
