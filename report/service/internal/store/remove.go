package store

import (
	"context"
	"time"
)

// removalBatch is how many runs a transaction deletes, so that uploads get
// their turn between two.
const removalBatch = 20

// RemoveRun deletes a run. An earlier run of its commit takes its place.
func (s *Store) RemoveRun(ctx context.Context, run *Run) error {
	return s.write(ctx, run.line.repo, func(tx *tx) error {
		if err := remove(ctx, tx, run); err != nil {
			return err
		}
		return reorderAll(ctx, tx, run.line)
	})
}

// RemoveBranch deletes a branch's runs, but not those of its pull requests.
func (s *Store) RemoveBranch(ctx context.Context, repo *Repo, branch *Branch) error {
	_, err := s.removeAll(ctx, repo.ID, `r.branch = ?`, branch.ID)
	return err
}

// Expire deletes the sessions that have ended and, unless retention is 0, the
// runs uploaded longer ago than that, but for each branch's latest backlog.
// It returns the number of runs deleted.
func (s *Store) Expire(ctx context.Context, retention time.Duration) (total int64, err error) {
	if _, err := s.change(ctx, `DELETE FROM sessions WHERE expires_at <= ?`, s.now().Unix()); err != nil || retention == 0 {
		return 0, err
	}
	repos, err := s.AllRepos(ctx)
	for i := 0; err == nil && i < len(repos); i++ {
		var n int64
		n, err = s.removeAll(ctx, repos[i].ID, `r.uploaded_at < ? AND r.seq != coalesce((SELECT b.backlog FROM commits b
			WHERE b.branch = r.branch AND b.dropped = 0 AND b.backlog IS NOT NULL ORDER BY b.position DESC LIMIT 1), 0)`, s.now().Add(-retention).Unix())
		total += n
	}
	return total, err
}

func (s *Store) removeAll(ctx context.Context, repo int64, condition string, value int64) (total int64, err error) {
	for more := true; more && err == nil; {
		err = s.write(ctx, repo, func(tx *tx) error {
			runs, err := all[Run](ctx, tx.querier, selectRuns+`WHERE r.repo = ? AND `+condition+` ORDER BY r.seq LIMIT ?`, repo, value, removalBatch)
			for i := 0; err == nil && i < len(runs); i++ {
				err = remove(ctx, tx, &runs[i])
			}
			total, more = total+int64(len(runs)), len(runs) == removalBatch
			return err
		})
	}
	return total, err
}

// remove deletes a run, and its commit and branch if it was their last.
func remove(ctx context.Context, tx *tx, run *Run) error {
	for _, step := range []struct {
		query string
		id    int64
	}{
		{`DELETE FROM runs WHERE seq = ?`, run.seq},
		{`UPDATE commits SET backlog = (SELECT max(seq) FROM runs WHERE commit_id = ?1 AND complete = 1 AND pull_request = 0) WHERE id = ?1`, run.commit},
		{`DELETE FROM commits WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM runs WHERE commit_id = ?1)`, run.commit},
		{`DELETE FROM branches WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM commits WHERE branch = ?1)`, run.line.branch},
	} {
		if err := tx.exec(ctx, step.query, step.id); err != nil {
			return err
		}
	}
	return nil
}
