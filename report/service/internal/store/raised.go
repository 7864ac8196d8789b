package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service/follow"
)

// A thread is one finding across a pull request's runs, as it was last seen.
type thread struct {
	name     string
	commit   int64
	sighting follow.Sighting
}

func (t *thread) fields() []any {
	s := &t.sighting // a run from before there were sightings has only the columns
	return []any{&t.name, &t.commit, &s.Fingerprint, &s.Rule, &s.Path, &s.Line, &s.Message, asJSON{s}}
}

// lastRaised is a table of each thread's row from the first run in some order.
// Its parameters are the repository and the number.
func lastRaised(order string) string {
	return `(SELECT x.run, x.ordinal, x.thread, x.sighting, r.id AS run_id, r.commit_id,
			row_number() OVER (PARTITION BY x.thread ORDER BY ` + order + `, x.ordinal) AS n
		FROM runs r CROSS JOIN commits c ON c.id = r.commit_id CROSS JOIN raised x ON x.run = r.seq WHERE r.repo = ? AND r.pull_request = ?) t
		CROSS JOIN findings f ON f.run = t.run AND f.ordinal = t.ordinal `
}

const latestPushFirst = `c.dropped, c.position DESC, ` + lastReceivedFirst

// raise joins a run's new findings to the threads of its pull request.
func raise(ctx context.Context, tx *tx, run *Run, result *diffgate.Result) error {
	if run.New == 0 {
		return nil
	}
	threads, err := all[thread](ctx, tx.querier, `SELECT t.thread, t.commit_id, f.fingerprint, f.rule, f.path, f.line, f.message, t.sighting
		FROM `+lastRaised(`c.id = ? DESC, `+latestPushFirst)+`WHERE t.n = 1 ORDER BY f.path, f.line`, run.commit, run.line.repo, run.PullRequest)
	if err != nil {
		return err
	}
	var earlier []follow.Sighting
	for _, t := range threads {
		earlier = append(earlier, t.sighting)
	}
	later, indexes := sightNew(result)
	rows := make([][]any, len(later))
	for i, index := range indexes {
		rows[i] = []any{run.seq, index + 1, fmt.Sprintf("%d.%d", run.seq, index+1), asJSON{later[i]}}
	}
	// In another leg of the same commit, a finding that is not equal is another.
	possible := func(e, l int) bool {
		return threads[e].commit != run.commit || earlier[e].Fingerprint == later[l].Fingerprint
	}
	for _, pair := range follow.Match(earlier, later, possible) {
		rows[pair.Later][2] = threads[pair.Earlier].name
	}
	return tx.insertAll(ctx, "raised", "run, ordinal, thread, sighting", rows)
}

// A Raised is a finding that was new in some run of a pull request.
type Raised struct {
	Finding `json:"finding"`
	Run     string `json:"run"`  // the last that had it
	Open    bool   `json:"open"` // the pull request has it, for all that is known
}

func (r *Raised) fields() []any { return append(r.Finding.fields(), &r.Run, &r.Open) }

// RaisedIn lists what a pull request's runs raised, the open findings first.
func (s *Store) RaisedIn(ctx context.Context, repo *Repo, number int, page Page) (List[Raised], error) {
	current, err := s.currentRuns(ctx, repo, number)
	if err != nil {
		return List[Raised]{}, err
	}
	return paged[Raised](ctx, s.reader, page, nil, `SELECT `+findingColumns+`, t.run_id, t.run = ANY(?) AS is_open
		FROM `+lastRaised(`r.seq = ANY(?) DESC, `+latestPushFirst)+withTriage+`
		WHERE t.n = 1 ORDER BY is_open DESC, f.path, f.line, f.fingerprint, t.thread`, current, current, repo.ID, number)
}

// CountOpen returns how many findings a pull request has in all its legs, and
// how many of those are triaged.
func (s *Store) CountOpen(ctx context.Context, repo *Repo, number int) (open, triaged int, err error) {
	current, err := s.currentRuns(ctx, repo, number)
	if err != nil {
		return 0, 0, err
	}
	err = s.reader.row(ctx, `SELECT count(DISTINCT x.thread), count(DISTINCT CASE WHEN m.decision IS NOT NULL THEN x.thread END)
		FROM raised x LEFT JOIN marks m ON m.run = x.run AND m.ordinal = x.ordinal WHERE x.run = ANY(?)`, current).Scan(&open, &triaged)
	return open, triaged, err
}

// currentRuns returns the runs whose findings a pull request has: the legs of
// its latest head. A leg that could not judge has resolved nothing, so its
// earlier runs count too, back to one with a verdict.
func (s *Store) currentRuns(ctx context.Context, repo *Repo, number int) (current []int64, err error) {
	runs, err := all[Run](ctx, s.reader, selectRuns+`WHERE r.repo = ? AND r.pull_request = ? ORDER BY `+latestPushFirst, repo.ID, number)
	if len(runs) == 0 {
		return []int64{}, err
	}
	onHead := cmp.Or(max(slices.IndexFunc(runs, func(r Run) bool { return r.commit != runs[0].commit }), 0), len(runs))
	for _, leg := range standing(runs[:onHead]) {
		current = append(current, leg.seq)
		if leg.Verdict != diffgate.VerdictError {
			continue
		}
		for _, earlier := range runs {
			if earlier.sameLeg(&leg) {
				if current = append(current, earlier.seq); earlier.Verdict != diffgate.VerdictError {
					break
				}
			}
		}
	}
	return current, nil
}
