package store

// A decision holds a sighting of its finding, by which the gate and the service
// find it again in any result. For the pages, the outcome is kept as marks:
// each upload is marked as it arrives, and a new decision marks the runs that
// pages show as current.

import (
	"context"
	"reflect"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
	"github.com/diffgate/diffgate/internal/service/follow"
)

// markCurrent marks the runs of a run's commit, of its line's tip, and the
// default branch's backlog.
func markCurrent(ctx context.Context, tx *tx, repo *Repo, run *Run) error {
	const most = 40
	var tip int64
	if err := tx.row(ctx, `SELECT id FROM commits c WHERE `+run.line.String()+` ORDER BY dropped, position DESC LIMIT 1`).Scan(&tip); err != nil {
		return err
	}
	runs, err := all[Run](ctx, tx.querier, selectRuns+`WHERE r.commit_id IN (?, ?) ORDER BY r.seq = ? DESC, r.seq DESC LIMIT ?`, run.commit, tip, run.seq, most)
	if err != nil {
		return err
	}
	for _, name := range []string{repo.DefaultBranch, run.Branch} {
		backlog, err := all[Run](ctx, tx.querier, selectRuns+`WHERE r.seq = (SELECT backlog FROM commits
			WHERE branch = (SELECT id FROM branches WHERE repo = ? AND name = ?) AND dropped = 0 AND backlog IS NOT NULL
			ORDER BY position DESC LIMIT 1)`, repo.ID, name)
		if err != nil {
			return err
		}
		runs = append(runs, backlog...)
	}
	done := map[int64]bool{}
	for _, current := range pointers(runs) {
		if done[current.seq] {
			continue
		}
		done[current.seq] = true
		result, err := readResult(ctx, tx.querier, current)
		if err == nil {
			err = mark(ctx, tx, repo, current, result, current.commit == tip)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mark finds the decisions' findings in a run. If the run is of its line's tip,
// the decisions that are at home there follow their findings.
func mark(ctx context.Context, tx *tx, repo *Repo, run *Run, result *diffgate.Result, isTip bool) error {
	stored, err := all[Decision](ctx, tx.querier, selectDecisions+`WHERE repo = ? ORDER BY id`, repo.ID)
	if len(stored) == 0 {
		return err
	}
	decisions, isHome := make([]service.Decision, len(stored)), map[int64]bool{}
	for i, d := range stored {
		decisions[i], isHome[d.ID] = d.Decision, d.home == run.line
	}
	// Had the finding stayed in its file, such a run would show it there.
	left := func(d *service.Decision) bool { return isHome[d.ID] && (run.Complete || run.PullRequest != 0) }
	isDefault := run.PullRequest == 0 && run.Branch == repo.DefaultBranch
	for i, d := range service.Assign(decisions, result, left) {
		f := &result.Findings[i]
		if f.State == diffgate.StateFixed {
			continue
		}
		if err := addMark(ctx, tx, run, int64(i+1), d.ID); err != nil {
			return err
		}
		sighting := follow.Sight(result, f)
		sighting.Was = ""
		if isTip && !run.Dirty && (isDefault || isHome[d.ID]) && (!isHome[d.ID] || !reflect.DeepEqual(sighting, d.Finding)) {
			err := tx.exec(ctx, `UPDATE decisions SET sighting = ?, branch = ?, pull_request = ? WHERE id = ?`, asJSON{sighting}, run.line.branch, run.PullRequest, d.ID)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// addMark leaves a finding's mark as it is, if it has one.
func addMark(ctx context.Context, tx *tx, run *Run, ordinal, decision int64) error {
	return tx.exec(ctx, `INSERT INTO marks (run, ordinal, decision) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, run.seq, ordinal, decision)
}
