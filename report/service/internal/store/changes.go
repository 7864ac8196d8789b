package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service/follow"
)

// renumbered is a change that is no event: the finding's code is where it was,
// and its fingerprint changed because of a look-alike or a renamed function.
const renumbered EventKind = "renumbered"

func recordChanges(ctx context.Context, tx *tx, run *Run, result *diffgate.Result) error {
	lastPush, carried, err := carriedOver(ctx, tx, run, result)
	if err != nil {
		return err
	}
	var rows [][]any
	for i, f := range pointers(result.Findings) {
		since := ""
		if f.State == diffgate.StateNew {
			since = lastPush
		}
		add := func(inBase, inHead any, was diffgate.Previous, kind EventKind) {
			rows = append(rows, []any{run.seq, i + 1, inBase, inHead, was.Path, was.Line, kind, since})
		}
		switch was, seen := f.Previous, carried[i]; {
		case f.Fingerprint == "" || seen != nil && seen.Fingerprint == f.Fingerprint:
		case seen != nil:
			add(seen.Fingerprint, f.Fingerprint, diffgate.Previous{Path: seen.Path, Line: seen.Line}, kindOfChange(*seen, follow.Sight(result, f)))
		case f.State == diffgate.StateNew:
			add(nil, f.Fingerprint, diffgate.Previous{}, Introduced)
		case f.State == diffgate.StateFixed && f.Suppressed:
			add(f.Fingerprint, nil, diffgate.Previous{}, Suppressed)
		case f.State == diffgate.StateFixed:
			add(f.Fingerprint, nil, diffgate.Previous{}, Fixed)
		case was != nil && (was.Fingerprint != f.Fingerprint || was.Path != f.Path):
			add(was.Fingerprint, f.Fingerprint, *was, kindOfMove(result, f))
		}
	}
	return tx.insertAll(ctx, "changes", "run, ordinal, in_base, in_head, old_path, old_line, kind, since", rows)
}

// carriedOver serves a topic branch, whose pushes are all compared with one
// base. It returns the push before, and how that saw the findings that are new
// in both, by their indexes in result.
func carriedOver(ctx context.Context, tx *tx, run *Run, result *diffgate.Result) (lastPush string, carried map[int]*follow.Sighting, err error) {
	before, err := all[Run](ctx, tx.querier, selectRuns+`WHERE c.branch = ? AND c.position < ? AND c.dropped = 0
		AND r.dirty = 0 AND r.verdict != 'error' AND r.analyzers = ? AND r.variants = ? ORDER BY c.position DESC, r.seq DESC LIMIT 1`,
		run.line.branch, run.position, run.analyzers, run.Variants)
	if len(before) == 0 || run.Base == "" || before[0].Base != run.Base || before[0].Head == run.Base || run.New == 0 {
		return "", nil, err
	}
	earlierResult, err := readResult(ctx, tx.querier, &before[0])
	if err != nil {
		return "", nil, err
	}
	earlier, _ := sightNew(earlierResult)
	later, indexes := sightNew(result)
	carried = map[int]*follow.Sighting{}
	for _, pair := range follow.Match(earlier, later, nil) {
		carried[indexes[pair.Later]] = &earlier[pair.Earlier]
	}
	return before[0].Head, carried, nil
}

func sightNew(result *diffgate.Result) (sightings []follow.Sighting, indexes []int) {
	for i, f := range pointers(result.Findings) {
		if f.State == diffgate.StateNew {
			sightings, indexes = append(sightings, follow.Sight(result, f)), append(indexes, i)
		}
	}
	return sightings, indexes
}

func kindOfChange(was, is follow.Sighting) EventKind {
	switch {
	case was.Path != is.Path:
		return Moved
	case was.Code != is.Code:
		return Edited
	}
	return renumbered
}

// kindOfMove reads in the diff what happened to an existing finding's line.
func kindOfMove(result *diffgate.Result, f *diffgate.Finding) EventKind {
	now, _ := result.Rows(diffgate.SideHead, f.Path, f.Line, 0)
	was, _ := result.Rows(diffgate.SideBase, f.Previous.Path, f.Previous.Line, 0)
	switch {
	case f.Path != f.Previous.Path || len(now) == 0:
		return Moved
	case now[0].Old != 0:
		return renumbered
	case len(was) > 0 && follow.Normal(was[0].Text) != follow.Normal(now[0].Text):
		return Edited
	}
	return Moved
}

// A change is a row of that table, with its run and finding.
type change struct {
	run            Run
	finding        Finding
	inBase, inHead string
	oldPath        string
	oldLine        int
	kind           EventKind
	base           string // the commit that inBase is of
	basePosition   int64  // 0 if that has no run on the branch
}

func (c *change) fields() []any {
	return slices.Concat(c.run.fields(), c.finding.fields(), []any{&c.inBase, &c.inHead, &c.oldPath, &c.oldLine, &c.kind, &c.base, &c.basePosition})
}

const selectChanges = `SELECT ` + runColumns + `, ` + findingColumns + `, coalesce(x.in_base, ''), coalesce(x.in_head, ''), x.old_path, x.old_line, x.kind,
		coalesce(nullif(x.since, ''), r.base),
		coalesce((SELECT max(b.position) FROM commits b WHERE b.hash = coalesce(nullif(x.since, ''), r.base) AND coalesce(b.branch, 0) = r.branch), 0)
	FROM changes x CROSS JOIN runs r ON r.seq = x.run CROSS JOIN commits c ON c.id = r.commit_id
	CROSS JOIN findings f ON f.run = x.run AND f.ordinal = x.ordinal ` + withTriage

func (c *change) event() Event {
	byState := map[diffgate.State]EventKind{diffgate.StateNew: Introduced, diffgate.StateFixed: Fixed}
	event := Event{Kind: cmp.Or(c.kind, byState[c.finding.State], Moved), Run: c.run, Finding: &c.finding}
	if event.Kind == Moved || event.Kind == Edited {
		event.OldPath, event.OldLine = c.oldPath, c.oldLine
	}
	if c.run.parent != "" && c.run.parent != c.base {
		event.Since = c.base
	}
	return event
}

// spans reports whether the change's run compared across a position.
func (c *change) spans(position int64) bool {
	if c.basePosition != 0 {
		return c.basePosition < position
	}
	return c.run.parent != "" && c.run.parent != c.base
}

// changes returns a branch's changes to or from a fingerprint, strictly
// between two positions, the oldest first. Within a commit, the finding that
// gives the fingerprint up comes before the one that takes it.
//
// A run whose base lies several commits back repeats the changes of the commits
// between. Only the first counts.
func (s *Store) changes(ctx context.Context, branch int64, fingerprint string, after, before int64) ([]change, error) {
	listed, err := all[change](ctx, s.reader, selectChanges+`WHERE (x.in_base = ?1 OR x.in_head = ?1) AND r.branch = ?2 AND c.dropped = 0
		ORDER BY c.position, coalesce(x.in_head, '') = ?1, r.base != r.parent, r.seq`, fingerprint, branch)
	if err != nil {
		return nil, err
	}
	var kept []change
	last := map[[2]string]*change{}
	for _, c := range pointers(listed) {
		key := [2]string{c.inBase, c.inHead}
		if e := last[key]; e != nil && (e.run.position == c.run.position || e.base == c.base && c.base != "" || c.spans(e.run.position)) {
			continue
		}
		last[key] = c
		if c.run.position <= after || c.run.position >= before {
			continue
		}
		if old, err := s.isOlder(ctx, c); err != nil {
			return nil, err
		} else if !old {
			kept = append(kept, *c)
		}
	}
	return kept, nil
}

// isOlder reports whether a finding that is new against a distant base was
// there already at the commit before.
func (s *Store) isOlder(ctx context.Context, c *change) (bool, error) {
	if c.inBase != "" || !c.spans(c.run.position-1) || c.run.parent == c.base {
		return false, nil
	}
	previous, err := all[Run](ctx, s.reader, selectBacklogs+`AND c.position < ? ORDER BY c.position DESC LIMIT 1`, c.run.line.branch, c.run.position)
	if len(previous) == 0 || !c.spans(previous[0].position) {
		return false, err
	}
	found, err := s.openFinding(ctx, previous[0].seq, c.inHead)
	return found != nil, err
}
