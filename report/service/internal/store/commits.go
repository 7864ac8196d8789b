package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A line is a branch or a pull request: something that commits are pushed to.
type line struct {
	repo, branch int64 // branch is 0 in a pull request
	pullRequest  int
}

// String returns the condition on the table commits, as c.
func (l line) String() string {
	if l.pullRequest != 0 {
		return fmt.Sprintf("c.repo = %d AND c.pull_request = %d", l.repo, l.pullRequest)
	}
	return fmt.Sprintf("c.branch = %d", l.branch)
}

const selectCommits = `SELECT id, hash, committed_at, seen_ms, pushed_ms, job, position, dropped, bases, ancestors FROM commits c `

func (c *commit) fields() []any {
	return []any{&c.id, &c.hash, &c.committed, &c.seen, &c.push.time, &c.push.job, &c.position, &c.dropped, &c.bases, &c.ancestors}
}

// place records what an upload says of its commit, and orders the line anew.
// It reports whether the commit is the line's tip.
func place(ctx context.Context, tx *tx, u *Upload, run *Run) (isTip bool, err error) {
	if u.PullRequest == 0 {
		err := tx.row(ctx, `INSERT INTO branches (repo, name) VALUES (?, ?) ON CONFLICT (repo, name) DO UPDATE SET name = excluded.name RETURNING id`,
			u.Repo.ID, run.Branch).Scan(&run.line.branch)
		if err != nil {
			return false, err
		}
	}
	c, err := one[commit](ctx, tx.querier, selectCommits+`WHERE hash = ? AND hash != '' AND `+run.line.String(), run.Head)
	if errors.Is(err, ErrNotFound) {
		c = &commit{hash: run.Head, committed: run.Committed.Unix(), position: run.Committed.Unix() * perSecond}
		err = tx.row(ctx, `INSERT INTO commits (repo, branch, pull_request, hash, committed_at, seen_ms, position, bases)
			VALUES (?, nullif(?, 0), ?, ?, ?, 0, ?, '') RETURNING id`,
			u.Repo.ID, run.line.branch, u.PullRequest, c.hash, c.committed, c.position).Scan(&c.id)
	}
	if err != nil {
		return false, err
	}
	c.learn(u, run)
	if isTip, err = reorder(ctx, tx, run.line, c); err != nil {
		return false, err
	}
	run.commit, run.position, run.Dropped = c.id, c.position, c.dropped
	return isTip, tx.exec(ctx, `UPDATE commits SET seen_ms = ?, pushed_ms = ?, job = ?, position = ?, dropped = ?, bases = ?, ancestors = ? WHERE id = ?`,
		c.seen, c.push.time, c.push.job, c.position, c.dropped, c.bases, c.ancestors, c.id)
}

func (c *commit) learn(u *Upload, run *Run) {
	const mostBases = 4
	c.seen = run.received
	told := push{job: u.Push.Job}
	if !u.Push.Time.IsZero() {
		told.time = min(u.Push.Time.UnixMilli(), run.received) // a wrong clock must not hold the tip
	}
	// An upload that tells of no push may be one back to a dropped commit.
	if told.compare(c.push) >= 0 && (told != push{} || c.dropped) {
		c.push = told
	}
	c.dropped = false
	if len(u.Ancestors) > len(c.ancestors) {
		c.ancestors = u.Ancestors
	} else if len(c.ancestors) == 0 && run.parent != "" {
		c.ancestors = words{run.parent}
	}
	// The base of a test merge is no ancestor of the commit that was pushed.
	if run.Base != "" && run.Base != c.hash && run.TestMerge == "" && !slices.Contains(c.bases, run.Base) && len(c.bases) < mostBases {
		c.bases = append(c.bases, run.Base)
	}
}

// reorder arranges a commit among the latest of its line, and among more of
// them if the effects may reach further back. It saves all but that commit.
func reorder(ctx context.Context, tx *tx, l line, uploaded *commit) (isTip bool, err error) {
	for window := 32; ; window *= 8 {
		stored, err := latestCommits(ctx, tx, l, uploaded.id, window)
		if err != nil {
			return false, err
		}
		trial := *uploaded
		commits := append(pointers(slices.Clone(stored)), &trial)
		arrange(commits)
		if len(stored) == window {
			oldest := stored[window-1]
			if first := commits[0]; first.id != oldest.id || first.dropped != oldest.dropped {
				continue
			}
		}
		trial.shortenAncestors()
		*uploaded = trial
		isTip = !trial.dropped && !slices.ContainsFunc(commits, func(c *commit) bool { return !c.dropped && c.position > trial.position })
		return isTip, saveOrder(ctx, tx, stored, commits)
	}
}

// shortenAncestors leaves the rest of the chain to a stored commit that has it.
func (c *commit) shortenAncestors() {
	for _, parent := range c.parents {
		if i := slices.Index(c.ancestors, parent.hash); i >= 0 && len(parent.ancestors) > 0 {
			c.ancestors = c.ancestors[:i+1]
			return
		}
	}
}

// reorderAll arranges a whole line afresh, after a commit has been taken out.
func reorderAll(ctx context.Context, tx *tx, l line) error {
	stored, err := latestCommits(ctx, tx, l, 0, math.MaxInt32)
	if err != nil {
		return err
	}
	commits := pointers(slices.Clone(stored))
	for _, c := range commits {
		c.dropped = false
	}
	arrange(commits)
	return saveOrder(ctx, tx, stored, commits)
}

func latestCommits(ctx context.Context, tx *tx, l line, except int64, most int) ([]commit, error) {
	return all[commit](ctx, tx.querier, selectCommits+`WHERE `+l.String()+` AND id != ? ORDER BY position DESC LIMIT ?`, except, most)
}

func saveOrder(ctx context.Context, tx *tx, stored []commit, arranged []*commit) error {
	was := map[int64]*commit{}
	for _, c := range pointers(stored) {
		was[c.id] = c
	}
	for _, c := range arranged {
		if old := was[c.id]; old != nil && (old.position != c.position || old.dropped != c.dropped) {
			if err := tx.exec(ctx, `UPDATE commits SET position = ?, dropped = ? WHERE id = ?`, c.position, c.dropped, c.id); err != nil {
				return err
			}
		}
	}
	return nil
}

func pointers[T any](items []T) []*T {
	list := make([]*T, len(items))
	for i := range items {
		list[i] = &items[i]
	}
	return list
}
