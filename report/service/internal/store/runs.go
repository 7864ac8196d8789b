package store

import (
	"context"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

// A Run is one stored result.
type Run struct {
	ID          string           `json:"id"`
	Branch      string           `json:"branch"`
	PullRequest int              `json:"pull_request,omitempty"`
	Head        string           `json:"commit"`
	Base        string           `json:"base_commit"`
	Committed   time.Time        `json:"committed_at"`
	Uploaded    time.Time        `json:"uploaded_at"`
	Verdict     diffgate.Verdict `json:"verdict"`
	Complete    bool             `json:"complete"`
	New         int              `json:"new"`
	Fixed       int              `json:"fixed"`
	Existing    int              `json:"existing"`
	Open        Severities       `json:"open"` // the new and the existing
	Size        int64            `json:"-"`    // of the result's JSON

	seq, branch, position int64
}

// Severities counts findings.
type Severities struct {
	Errors   int `json:"error"`
	Warnings int `json:"warning"`
	Notes    int `json:"note"`
}

// Total returns the count over all severities.
func (s Severities) Total() int { return s.Errors + s.Warnings + s.Notes }

func (s *Severities) add(severity diffgate.Severity) {
	switch severity {
	case diffgate.SeverityError:
		s.Errors++
	case diffgate.SeverityWarning:
		s.Warnings++
	case diffgate.SeverityNote:
		s.Notes++
	}
}

const (
	runColumns = `r.id, r.branch_name, r.pull_request, r.head, r.base, r.committed_at, r.uploaded_at, r.verdict, r.complete,
		r.new, r.fixed, r.existing, r.errors, r.warnings, r.notes, r.size, r.seq, coalesce(r.branch, 0), r.position`
	selectRuns = `SELECT ` + runColumns + ` FROM runs r `
)

func (r *Run) fields() []any {
	return []any{&r.ID, &r.Branch, &r.PullRequest, &r.Head, &r.Base, seconds{&r.Committed}, seconds{&r.Uploaded}, &r.Verdict, &r.Complete,
		&r.New, &r.Fixed, &r.Existing, &r.Open.Errors, &r.Open.Warnings, &r.Open.Notes, &r.Size, &r.seq, &r.branch, &r.position}
}

// Run returns a repository's run.
func (s *Store) Run(ctx context.Context, repo *Repo, id string) (*Run, error) {
	return one[Run](ctx, s.reader, selectRuns+`WHERE id = ? AND repo = ?`, id, repo.ID)
}

// A RunFilter selects runs by its fields that are set.
type RunFilter struct {
	Branch      string
	PullRequest int
}

// Runs lists a repository's runs, the last uploaded first.
func (s *Store) Runs(ctx context.Context, repo *Repo, filter RunFilter, page Page) (List[Run], error) {
	query, args := selectRuns+`WHERE repo = ? AND seq < ?`, []any{repo.ID, page.below()}
	if filter.Branch != "" {
		query, args = query+` AND branch_name = ?`, append(args, filter.Branch)
	}
	if filter.PullRequest != 0 {
		query, args = query+` AND pull_request = ?`, append(args, filter.PullRequest)
	}
	return paged(ctx, s.reader, page, func(r *Run) int64 { return r.seq }, query+` ORDER BY seq DESC`, args...)
}

type blob []byte

func (b *blob) fields() []any { return []any{(*[]byte)(b)} }

// PackedResult returns a run's result as JSON, compressed with gzip.
func (s *Store) PackedResult(ctx context.Context, run *Run) ([]byte, error) {
	packed, err := one[blob](ctx, s.reader, `SELECT gzip FROM results WHERE run = ?`, run.seq)
	if err != nil {
		return nil, err
	}
	return *packed, nil
}

// A Finding is what lists show of one.
type Finding struct {
	Fingerprint string            `json:"fingerprint"`
	State       diffgate.State    `json:"state"`
	Severity    diffgate.Severity `json:"severity"`
	Rule        string            `json:"rule"` // analyzer/rule
	Path        string            `json:"path"`
	Line        int               `json:"line"`
	Message     string            `json:"message"`

	ordinal int64
}

const findingColumns = `f.fingerprint, f.state, f.severity, f.rule, f.path, f.line, f.message, f.ordinal`

func (f *Finding) fields() []any {
	return []any{&f.Fingerprint, &f.State, &f.Severity, &f.Rule, &f.Path, &f.Line, &f.Message, &f.ordinal}
}

// StateOpen selects the new and the existing findings.
const StateOpen = "open"

// A FindingFilter selects findings by its fields that are set.
type FindingFilter struct {
	State    string // or StateOpen
	Severity string
	Rule     string
	Path     string // a part of the path
	Text     string // a part of the message, rule or path, in any case
}

// Findings lists a run's findings, in the result's order.
func (s *Store) Findings(ctx context.Context, run *Run, filter FindingFilter, page Page) (List[Finding], error) {
	return paged(ctx, s.reader, page, func(f *Finding) int64 { return f.ordinal },
		`SELECT `+findingColumns+` FROM findings f WHERE run = ?1 AND ordinal > ?2
			AND (?3 IN ('', state) OR ?3 = 'open' AND state != 'fixed') AND ?4 IN ('', severity) AND ?5 IN ('', rule)
			AND (?6 = '' OR instr(path, ?6))
			AND (?7 = '' OR instr(lower(message || ' ' || rule || ' ' || path), lower(?7)))
		ORDER BY ordinal`,
		run.seq, page.Cursor, filter.State, filter.Severity, filter.Rule, filter.Path, filter.Text)
}

// Finding returns a run's finding with a fingerprint. The base and the head
// may each have one: the base's is returned if it is the only one or is asked for.
func (s *Store) Finding(ctx context.Context, run *Run, fingerprint string, fixed bool) (*Finding, error) {
	return one[Finding](ctx, s.reader, `SELECT `+findingColumns+` FROM findings f INDEXED BY findings_by_fingerprint
		WHERE run = ? AND fingerprint = ? ORDER BY (state = 'fixed') = ? DESC, ordinal LIMIT 1`, run.seq, fingerprint, fixed)
}
