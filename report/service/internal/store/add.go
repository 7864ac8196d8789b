package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

// An Upload is a result and where it belongs.
type Upload struct {
	Repo        *Repo
	Branch      string
	PullRequest int // 0 for none
	Result      *diffgate.Result
}

// isComplete reports whether a result's open findings are all that its head
// has. One that is still to be merged knows only some variants.
func isComplete(r *diffgate.Result) bool {
	return r.Complete && r.Verdict != diffgate.VerdictError && len(r.Part) == 0
}

// Add stores a run, unless an equal upload has, and reports whether it did.
func (s *Store) Add(ctx context.Context, u Upload) (run *Run, created bool, err error) {
	run, packed, err := s.prepare(u)
	if err != nil {
		return nil, false, err
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		stored, err := one[Run](ctx, tx, selectRuns+`WHERE id = ?`, run.ID)
		if !errors.Is(err, ErrNotFound) {
			run = stored
			return err
		}
		created = true
		return insert(tx, u, run, packed)
	})
	return run, created, err
}

// prepare does the work that needs no transaction.
func (s *Store) prepare(u Upload) (run *Run, packed []byte, err error) {
	result := u.Result
	encoded, err := json.Marshal(result)
	if err != nil {
		return nil, nil, err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %d\n", u.Repo.Name, u.Branch, u.PullRequest)
	hash.Write(encoded)

	now := s.now().UTC().Truncate(time.Second)
	run = &Run{
		ID: hex.EncodeToString(hash.Sum(nil)[:12]), Branch: u.Branch, PullRequest: u.PullRequest,
		Head: result.Head.Commit, Base: result.Base.Commit, Committed: result.Head.Time.UTC().Truncate(time.Second), Uploaded: now,
		Verdict: result.Verdict, Complete: isComplete(result), Size: int64(len(encoded)),
		New: result.Count(diffgate.StateNew), Fixed: result.Count(diffgate.StateFixed), Existing: result.Count(diffgate.StateExisting),
	}
	// A commit from a wrong clock must not stay the branch's latest.
	if run.Committed.Unix() <= 0 || run.Committed.After(now) {
		run.Committed = now
	}
	for i := range result.Findings {
		if f := &result.Findings[i]; f.State != diffgate.StateFixed {
			run.Open.add(f.Severity)
		}
	}

	var buffer bytes.Buffer
	packer := gzip.NewWriter(&buffer)
	_, err = packer.Write(encoded)
	err = errors.Join(err, packer.Close())
	return run, buffer.Bytes(), err
}

func insert(tx *sql.Tx, u Upload, run *Run, packed []byte) error {
	if u.PullRequest == 0 {
		if err := place(tx, u.Repo, run); err != nil {
			return err
		}
	}
	err := tx.QueryRow(`INSERT INTO runs (id, repo, branch_name, pull_request, branch, position, head, base,
			committed_at, uploaded_at, verdict, complete, new, fixed, existing, errors, warnings, notes, size)
		VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq`,
		run.ID, u.Repo.ID, run.Branch, run.PullRequest, run.branch, run.position, run.Head, run.Base,
		run.Committed.Unix(), run.Uploaded.Unix(), run.Verdict, run.Complete,
		run.New, run.Fixed, run.Existing, run.Open.Errors, run.Open.Warnings, run.Open.Notes, run.Size).Scan(&run.seq)
	if err != nil {
		return err
	}
	b := batch{tx: tx, prepared: map[string]*sql.Stmt{}}
	b.exec(`INSERT INTO results VALUES (?, ?)`, run.seq, packed)
	// A pull request's result may come from a fork, and must not redirect all pages' links.
	if url := u.Result.Repository; url != "" && url != u.Repo.URL && u.PullRequest == 0 {
		b.exec(`UPDATE repos SET url = ? WHERE id = ?`, url, u.Repo.ID)
	}
	for i := range u.Result.Findings {
		f := &u.Result.Findings[i]
		b.exec(`INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			run.seq, i+1, f.Fingerprint, string(f.State), string(f.Severity), f.QualifiedRule(), f.Path, f.Line, f.Message)
		if before, after := fingerprints(f); u.PullRequest == 0 && (before.Fingerprint != after || before.Path != f.Path) {
			b.exec(`INSERT INTO changes VALUES (?, ?, nullif(?, ''), nullif(?, ''), ?, ?)`,
				run.seq, i+1, before.Fingerprint, after, before.Path, before.Line)
		}
	}
	if run.Complete && run.PullRequest == 0 {
		b.exec(`INSERT OR REPLACE INTO backlogs VALUES (?, ?, ?)`, run.branch, run.position, run.seq)
		b.exec(`INSERT INTO rule_counts SELECT run, rule, count(*) FROM findings WHERE run = ? AND state != 'fixed' GROUP BY rule`, run.seq)
	}
	return b.err
}

// fingerprints returns what a finding was in the base and is in the head.
func fingerprints(f *diffgate.Finding) (before diffgate.Previous, after string) {
	same := diffgate.Previous{Path: f.Path, Line: f.Line, Fingerprint: f.Fingerprint}
	switch {
	case f.State == diffgate.StateNew:
		return diffgate.Previous{}, f.Fingerprint
	case f.State == diffgate.StateFixed:
		return same, ""
	case f.Previous != nil:
		return *f.Previous, f.Fingerprint
	}
	return same, f.Fingerprint
}

// place finds the run's branch and its commit's position there. Commits are
// ordered by their time, since CI jobs end in any order; those of one second,
// as a rebase makes them, by their first upload.
func place(tx *sql.Tx, repo *Repo, run *Run) error {
	err := tx.QueryRow(`INSERT INTO branches (repo, name) VALUES (?, ?) ON CONFLICT DO UPDATE SET name = name RETURNING id`,
		repo.ID, run.Branch).Scan(&run.branch)
	if err != nil {
		return err
	}
	const perSecond = 1_000_000
	first := run.Committed.Unix() * perSecond
	return tx.QueryRow(`SELECT coalesce(
		(SELECT position FROM runs WHERE branch = ?1 AND head = ?2 AND ?2 != ''),
		(SELECT max(position) + 1 FROM runs WHERE branch = ?1 AND position >= ?3 AND position < ?4),
		?3)`, run.branch, run.Head, first, first+perSecond).Scan(&run.position)
}

// A batch runs statements up to the first that fails, and prepares each once.
type batch struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // the transaction's end closes them
	err      error
}

func (b *batch) exec(query string, args ...any) {
	if b.err == nil && b.prepared[query] == nil {
		b.prepared[query], b.err = b.tx.Prepare(query)
	}
	if b.err == nil {
		_, b.err = b.prepared[query].Exec(args...)
	}
}
