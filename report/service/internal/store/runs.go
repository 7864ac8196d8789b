package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

// A Run is one stored result.
type Run struct {
	ID          string           `json:"id"`
	Branch      string           `json:"branch"`
	PullRequest int              `json:"pull_request,omitempty"`
	Head        string           `json:"commit"` // the one that was pushed
	Base        string           `json:"base_commit"`
	TestMerge   string           `json:"test_merge,omitempty"` // that was analysed in its place
	Dirty       bool             `json:"dirty,omitempty"`      // uncommitted changes were analysed too
	Dropped     bool             `json:"dropped,omitempty"`    // the commit was rebased or pushed away
	Name        string           `json:"name,omitempty"`       // of its job
	Variants    words            `json:"variants,omitempty"`
	Committed   time.Time        `json:"committed_at"`
	Uploaded    time.Time        `json:"uploaded_at"`
	Verdict     diffgate.Verdict `json:"verdict"`
	Complete    bool             `json:"complete"`
	New         int              `json:"new"`
	Fixed       int              `json:"fixed"`
	Existing    int              `json:"existing"`
	Open        Severities       `json:"open"`              // the new and the existing
	Triaged     int              `json:"triaged,omitempty"` // new findings that the verdict passes over
	Coverage    Coverage         `json:"coverage,omitzero"`
	Size        int64            `json:"-"` // of the result's JSON

	line                            line
	seq, commit, position, received int64
	parent, analyzers, attempt      string
}

// Coverage counts the changed lines of code, and those that were read.
type Coverage struct {
	Changed  int `json:"changed"`
	Analyzed int `json:"analyzed"`
}

// Shortfall returns the words that stand beside a verdict, or "".
func (c Coverage) Shortfall() string {
	return (&diffgate.Coverage{Changed: c.Changed, Analyzed: c.Analyzed}).Shortfall()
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
		r.new, r.fixed, r.existing, r.errors, r.warnings, r.notes, r.size, r.test_merge, r.dirty, c.dropped, r.name, r.variants,
		r.triaged, r.changed, r.analyzed, r.repo, coalesce(r.branch, 0), r.pull_request,
		r.seq, r.commit_id, c.position, r.received_ms, r.parent, r.analyzers, r.attempt`
	selectRuns = `SELECT ` + runColumns + ` FROM runs r JOIN commits c ON c.id = r.commit_id `
)

func (r *Run) fields() []any {
	return []any{&r.ID, &r.Branch, &r.PullRequest, &r.Head, &r.Base, seconds{&r.Committed}, seconds{&r.Uploaded}, &r.Verdict, &r.Complete,
		&r.New, &r.Fixed, &r.Existing, &r.Open.Errors, &r.Open.Warnings, &r.Open.Notes, &r.Size, &r.TestMerge, &r.Dirty, &r.Dropped, &r.Name, &r.Variants,
		&r.Triaged, &r.Coverage.Changed, &r.Coverage.Analyzed, &r.line.repo, &r.line.branch, &r.line.pullRequest,
		&r.seq, &r.commit, &r.position, &r.received, &r.parent, &r.analyzers, &r.attempt}
}

// Run returns a repository's run.
func (s *Store) Run(ctx context.Context, repo *Repo, id string) (*Run, error) {
	return one[Run](ctx, s.reader, selectRuns+`WHERE r.id = ? AND r.repo = ?`, id, repo.ID)
}

// A RunFilter selects runs by its fields that are set.
type RunFilter struct {
	Branch      string
	PullRequest int
}

// Runs lists a repository's runs, the last uploaded first.
func (s *Store) Runs(ctx context.Context, repo *Repo, filter RunFilter, page Page) (List[Run], error) {
	query, args := selectRuns+`WHERE r.repo = ? AND r.seq < ?`, []any{repo.ID, page.below()}
	if filter.Branch != "" {
		query, args = query+` AND r.branch_name = ?`, append(args, filter.Branch)
	}
	if filter.PullRequest != 0 {
		query, args = query+` AND r.pull_request = ?`, append(args, filter.PullRequest)
	}
	return paged(ctx, s.reader, page, func(r *Run) int64 { return r.seq }, query+` ORDER BY r.seq DESC`, args...)
}

type blob []byte

func (b *blob) fields() []any { return []any{(*[]byte)(b)} }

// PackedResult returns a run's result as JSON, compressed with gzip.
func (s *Store) PackedResult(ctx context.Context, run *Run) ([]byte, error) {
	return packedResult(ctx, s.reader, run)
}

// Result returns a run's result.
func (s *Store) Result(ctx context.Context, run *Run) (*diffgate.Result, error) {
	return readResult(ctx, s.reader, run)
}

func packedResult(ctx context.Context, db querier, run *Run) ([]byte, error) {
	packed, err := one[blob](ctx, db, `SELECT gzip FROM results WHERE run = ?`, run.seq)
	if err != nil {
		return nil, err
	}
	return *packed, nil
}

func readResult(ctx context.Context, db querier, run *Run) (*diffgate.Result, error) {
	packed, err := packedResult(ctx, db, run)
	if err != nil {
		return nil, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return diffgate.ReadResult(unpacker)
}
