package store

import (
	"context"
	"errors"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
	"github.com/diffgate/diffgate/internal/service/follow"
)

// The statuses of a decision, and the log's word for its end.
const (
	FalsePositive = "false-positive"
	Accepted      = "accepted"
	Undone        = "undone"
)

// A Decision is a triage that stands.
type Decision struct {
	service.Decision
	home line // besides the default branch's, its uploads move the decision
}

const selectDecisions = `SELECT id, status, reason, author, decided_at, code, sighting, repo, branch, pull_request FROM decisions `

func (d *Decision) fields() []any {
	return []any{&d.ID, &d.Status, &d.Reason, &d.By, seconds{&d.Time}, &d.Code, asJSON{&d.Finding}, &d.home.repo, &d.home.branch, &d.home.pullRequest}
}

// Decisions lists those of a repository, the last made first.
func (s *Store) Decisions(ctx context.Context, repo *Repo, page Page) (List[Decision], error) {
	return paged(ctx, s.reader, page, func(d *Decision) int64 { return d.ID },
		selectDecisions+`WHERE repo = ? AND id < ? ORDER BY id DESC`, repo.ID, page.below())
}

// Decide triages a run's open findings that pass a filter, and returns the
// decisions. They take the place of earlier ones about the same findings.
func (s *Store) Decide(ctx context.Context, repo *Repo, run *Run, filter FindingFilter, triage diffgate.Triage) (made []Decision, err error) {
	result, err := s.Result(ctx, run)
	if err != nil {
		return nil, err
	}
	triage.Time = s.now().UTC().Truncate(time.Second)
	err = s.write(ctx, repo.ID, func(tx *tx) error {
		// An older run may lack the marks of decisions that were made since.
		if err := mark(ctx, tx, repo, run, result, false); err != nil {
			return err
		}
		query, args := filter.query(run)
		findings, err := all[Finding](ctx, tx.querier, query+` AND f.state != 'fixed' ORDER BY f.ordinal`, args...)
		if err != nil {
			return err
		}
		for _, f := range findings {
			sighting := follow.Sight(result, &result.Findings[f.ordinal-1])
			d := Decision{service.Decision{ID: f.Triage.ID, Triage: triage, Finding: sighting, Code: sighting.Code}, run.line}
			if err := d.save(ctx, tx); err != nil {
				return err
			}
			if err := errors.Join(d.log(ctx, tx, triage), addMark(ctx, tx, run, f.ordinal, d.ID)); err != nil {
				return err
			}
			made = append(made, d)
		}
		return markCurrent(ctx, tx, repo, run)
	})
	return made, err
}

func (d *Decision) save(ctx context.Context, tx *tx) error {
	if d.ID != 0 {
		return tx.exec(ctx, `UPDATE decisions SET status = ?, reason = ?, author = ?, decided_at = ?, code = ? WHERE id = ?`,
			d.Status, d.Reason, d.By, d.Time.Unix(), d.Code, d.ID)
	}
	return tx.row(ctx, `INSERT INTO decisions (repo, branch, pull_request, status, reason, author, decided_at, code, sighting)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		d.home.repo, d.home.branch, d.home.pullRequest, d.Status, d.Reason, d.By, d.Time.Unix(), d.Code, asJSON{d.Finding}).Scan(&d.ID)
}

func (d *Decision) log(ctx context.Context, tx *tx, t diffgate.Triage) error {
	f := &d.Finding
	return tx.exec(ctx, `INSERT INTO triage_log (repo, decision, status, reason, author, made_at, rule, path, line, message)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, d.home.repo, d.ID, t.Status, t.Reason, t.By, t.Time.Unix(), f.Rule, f.Path, f.Line, f.Message)
}

// Undo ends decisions. If the repository has none of them, it returns [ErrNotFound].
func (s *Store) Undo(ctx context.Context, repo *Repo, ids []int64, author, reason string) error {
	return s.write(ctx, repo.ID, func(tx *tx) error {
		decisions, err := all[Decision](ctx, tx.querier, selectDecisions+`WHERE repo = ? AND id = ANY(?) ORDER BY id`, repo.ID, ids)
		if err == nil && len(decisions) == 0 {
			err = ErrNotFound
		}
		if err != nil {
			return err
		}
		for _, d := range decisions {
			if err := d.log(ctx, tx, diffgate.Triage{Status: Undone, Reason: reason, By: author, Time: s.now()}); err != nil {
				return err
			}
		}
		return tx.exec(ctx, `DELETE FROM decisions WHERE repo = ? AND id = ANY(?)`, repo.ID, ids)
	})
}

// A LogEntry is a decision as it was made, or its undoing.
type LogEntry struct {
	Decision int64 `json:"decision"`
	diffgate.Triage
	Rule    string `json:"rule"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`

	id int64
}

func (e *LogEntry) fields() []any {
	return []any{&e.id, &e.Decision, &e.Status, &e.Reason, &e.By, seconds{&e.Time}, &e.Rule, &e.Path, &e.Line, &e.Message}
}

// TriageLog lists a repository's entries, the latest first.
func (s *Store) TriageLog(ctx context.Context, repo *Repo, page Page) (List[LogEntry], error) {
	return paged(ctx, s.reader, page, func(e *LogEntry) int64 { return e.id },
		`SELECT id, decision, status, reason, author, made_at, rule, path, line, message FROM triage_log
		WHERE repo = ? AND id < ? ORDER BY id DESC`, repo.ID, page.below())
}
