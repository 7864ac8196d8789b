package store

import (
	"context"
	"errors"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// A Finding is what lists show of one.
type Finding struct {
	Fingerprint string            `json:"fingerprint"`
	State       diffgate.State    `json:"state"`
	Severity    diffgate.Severity `json:"severity"`
	Rule        string            `json:"rule"` // analyzer/rule
	Path        string            `json:"path"`
	Line        int               `json:"line"`
	Message     string            `json:"message"`
	Triage      Mark              `json:"triage,omitzero"`

	ordinal int64
}

// A Mark is the decision about a finding. Its ID is 0 if there is none.
type Mark struct {
	ID int64 `json:"id"`
	diffgate.Triage
}

// IsZero reports whether there is no decision.
func (m Mark) IsZero() bool { return m.ID == 0 }

// Index returns the finding's place in its run's result.
func (f *Finding) Index() int { return int(f.ordinal) - 1 }

const (
	findingColumns = `f.fingerprint, f.state, f.severity, f.rule, f.path, f.line, f.message, f.ordinal,
		coalesce(d.id, 0), coalesce(d.status, ''), coalesce(d.reason, ''), coalesce(d.author, ''), coalesce(d.decided_at, 0)`
	withTriage = `LEFT JOIN marks m ON m.run = f.run AND m.ordinal = f.ordinal LEFT JOIN decisions d ON d.id = m.decision `

	selectByFingerprint = `SELECT ` + findingColumns + ` FROM findings f INDEXED BY findings_by_fingerprint ` + withTriage +
		`WHERE f.run = ? AND f.fingerprint = ? `
)

func (f *Finding) fields() []any {
	t := &f.Triage
	return []any{&f.Fingerprint, &f.State, &f.Severity, &f.Rule, &f.Path, &f.Line, &f.Message, &f.ordinal,
		&t.ID, &t.Status, &t.Reason, &t.By, seconds{&t.Time}}
}

// Values of a [FindingFilter] besides the findings' own.
const (
	StateOpen  = "open" // new or existing
	TriageNone = "none"
	TriageAny  = "any"
)

// A FindingFilter selects findings by its fields that are set.
type FindingFilter struct {
	State       string
	Severity    string
	Rule        string
	Path        string // a part of the path
	File        string // the whole path
	Text        string // a part of the message, rule or path, in any case
	Fingerprint string
	Triage      string
}

func (filter FindingFilter) query(run *Run) (query string, args []any) {
	query, args = `SELECT `+findingColumns+` FROM findings f `+withTriage+`WHERE f.run = ?`, []any{run.seq}
	path := filter.Path
	if rest, ok := strings.CutPrefix(path, "./"); ok {
		path = ""
		query, args = query+` AND instr(f.path, ?) = 1`, append(args, rest)
	}
	for _, c := range []struct{ condition, value string }{
		{`? IN (f.state, CASE f.state WHEN 'fixed' THEN '' ELSE 'open' END)`, filter.State},
		{`f.severity = ?`, filter.Severity},
		{`f.rule = ?`, filter.Rule},
		{`instr(f.path, ?) > 0`, path},
		{`f.path = ?`, strings.TrimPrefix(filter.File, "./")},
		{`instr(lower(f.message || ' ' || f.rule || ' ' || f.path), ?) > 0`, foldCase(filter.Text)},
		{`f.fingerprint = ?`, filter.Fingerprint},
		{`? IN (d.status, CASE WHEN d.id IS NULL THEN 'none' ELSE 'any' END)`, filter.Triage},
	} {
		if c.value != "" {
			query, args = query+` AND `+c.condition, append(args, c.value)
		}
	}
	return query, args
}

// Findings lists a run's findings, in the result's order.
func (s *Store) Findings(ctx context.Context, run *Run, filter FindingFilter, page Page) (List[Finding], error) {
	query, args := filter.query(run)
	return paged(ctx, s.reader, page, func(f *Finding) int64 { return f.ordinal },
		query+` AND f.ordinal > ? ORDER BY f.ordinal`, append(args, page.Cursor)...)
}

// CountFindings counts a run's findings that pass a filter.
func (s *Store) CountFindings(ctx context.Context, run *Run, filter FindingFilter) (n int, err error) {
	query, args := filter.query(run)
	err = s.reader.row(ctx, strings.Replace(query, findingColumns, "count(*)", 1), args...).Scan(&n)
	return n, err
}

// Triaged returns all of a run's findings that pass a filter and have a decision.
func (s *Store) Triaged(ctx context.Context, run *Run, filter FindingFilter) ([]Finding, error) {
	query, args := filter.query(run)
	return all[Finding](ctx, s.reader, query+` AND d.id IS NOT NULL`, args...)
}

// Finding returns a run's finding with a fingerprint. The base and the head
// may each have one: the base's is returned if it is the only one or is asked for.
func (s *Store) Finding(ctx context.Context, run *Run, fingerprint string, fixed bool) (*Finding, error) {
	return one[Finding](ctx, s.reader, selectByFingerprint+`ORDER BY CASE f.state WHEN 'fixed' THEN 1 ELSE 0 END = ? DESC, f.ordinal LIMIT 1`,
		run.seq, fingerprint, fixed)
}

// openFinding returns nil if the run's head has no finding with the fingerprint.
func (s *Store) openFinding(ctx context.Context, run int64, fingerprint string) (*Finding, error) {
	found, err := one[Finding](ctx, s.reader, selectByFingerprint+`AND f.state != 'fixed' LIMIT 1`, run, fingerprint)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return found, err
}
