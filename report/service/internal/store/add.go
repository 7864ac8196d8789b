package store

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
)

// An Upload is a result and where it belongs.
type Upload struct {
	Repo        *Repo
	Branch      string
	PullRequest int // 0 for none
	Result      *diffgate.Result

	// The rest is as in [service.Run], and may be unknown.
	Name      string
	Commit    string
	Ancestors []string
	Push      service.Push
}

// isComplete reports whether a result's open findings are all that its commit
// has. One that is still to be merged knows only some variants.
func isComplete(r *diffgate.Result) bool {
	return r.Complete && r.Verdict != diffgate.VerdictError && len(r.Part) == 0 && !r.Head.Dirty
}

// Add stores a run, unless an equal upload has, and reports whether it did.
func (s *Store) Add(ctx context.Context, u Upload) (run *Run, created bool, err error) {
	encoded, err := json.Marshal(u.Result)
	if err != nil {
		return nil, false, err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(encoded)
	if err := errors.Join(err, packer.Close()); err != nil {
		return nil, false, err
	}
	run = describe(&u, encoded, s.now())
	err = s.write(ctx, u.Repo.ID, func(tx *tx) error {
		stored, err := one[Run](ctx, tx.querier, selectRuns+`WHERE r.id = ?`, run.ID)
		if created = errors.Is(err, ErrNotFound); created {
			return insert(ctx, tx, &u, run, packed.Bytes())
		} else if err != nil {
			return err
		}
		// The same result may come from a later push, or a later attempt of its job.
		if run.Head != "" {
			_, err = place(ctx, tx, &u, run)
			stored.Dropped = run.Dropped
		}
		err = errors.Join(err, tx.exec(ctx, `UPDATE runs SET received_ms = ?, attempt = ? WHERE seq = ?`, run.received, run.attempt, stored.seq))
		run = stored
		return err
	})
	return run, created, err
}

// describe does the work that needs no transaction.
func describe(u *Upload, encoded []byte, now time.Time) *Run {
	result := u.Result
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %d\n", u.Repo.Name, u.Branch, u.PullRequest)
	if u.Name != "" || u.Commit != "" { // ids from before there were these stay the same
		fmt.Fprintf(hash, "%q %q\n", u.Name, u.Commit)
	}
	hash.Write(encoded)

	run := &Run{
		ID: hex.EncodeToString(hash.Sum(nil)[:12]), Branch: u.Branch, PullRequest: u.PullRequest,
		Head: cmp.Or(u.Commit, result.Head.Commit), Base: result.Base.Commit, Dirty: result.Head.Dirty,
		Committed: result.Head.Time.UTC().Truncate(time.Second), Uploaded: now.UTC().Truncate(time.Second),
		Name: u.Name, Variants: result.Variants, analyzers: strings.Join(result.Analyzers, " "),
		Verdict: result.Verdict, Complete: isComplete(result), Size: int64(len(encoded)),
		New: result.Count(diffgate.StateNew), Fixed: result.Count(diffgate.StateFixed), Existing: result.Count(diffgate.StateExisting),
		line: line{repo: u.Repo.ID, pullRequest: u.PullRequest}, received: now.UnixMilli(),
	}
	switch {
	case run.Head != result.Head.Commit:
		run.TestMerge = result.Head.Commit
	case len(u.Ancestors) > 0:
		run.parent = u.Ancestors[0]
	default:
		run.parent = result.Head.Parent
	}
	if u.Push.Job != 0 {
		run.attempt = fmt.Sprint(u.Push.Job, u.Push.Attempt)
	}
	if c := result.Coverage; c != nil {
		run.Coverage = Coverage{c.Changed, c.Analyzed}
	}
	// A commit from a wrong clock must not stay the branch's latest.
	if run.Committed.Unix() <= 0 || run.Committed.After(now) {
		run.Committed = run.Uploaded
	}
	for i := range result.Findings {
		f := &result.Findings[i]
		if f.State != diffgate.StateFixed {
			run.Open.add(f.Severity)
		}
		if f.State == diffgate.StateNew && f.Triage != nil {
			run.Triaged++
		}
	}
	return run
}

func insert(ctx context.Context, tx *tx, u *Upload, run *Run, packed []byte) error {
	isTip, err := place(ctx, tx, u, run)
	if err != nil {
		return err
	}
	err = tx.row(ctx, `INSERT INTO runs (id, repo, branch_name, pull_request, branch, commit_id, head, base, test_merge, parent, dirty,
			committed_at, uploaded_at, received_ms, name, variants, analyzers, attempt, verdict, complete,
			new, fixed, existing, errors, warnings, notes, triaged, changed, analyzed, size)
		VALUES (?, ?, ?, ?, nullif(?, 0)`+strings.Repeat(", ?", 25)+`) RETURNING seq`,
		run.ID, u.Repo.ID, run.Branch, run.PullRequest, run.line.branch, run.commit, run.Head, run.Base, run.TestMerge, run.parent, run.Dirty,
		run.Committed.Unix(), run.Uploaded.Unix(), run.received, run.Name, run.Variants, run.analyzers, run.attempt, run.Verdict, run.Complete,
		run.New, run.Fixed, run.Existing, run.Open.Errors, run.Open.Warnings, run.Open.Notes, run.Triaged,
		run.Coverage.Changed, run.Coverage.Analyzed, run.Size).Scan(&run.seq)
	if err != nil {
		return err
	}
	if err := tx.exec(ctx, `INSERT INTO results VALUES (?, ?)`, run.seq, packed); err != nil {
		return err
	}
	findings := make([][]any, len(u.Result.Findings))
	for i, f := range pointers(u.Result.Findings) {
		findings[i] = []any{run.seq, i + 1, f.Fingerprint, f.State, f.Severity, f.QualifiedRule(), f.Path, f.Line, f.Message}
	}
	if err := tx.insertAll(ctx, "findings", "run, ordinal, fingerprint, state, severity, rule, path, line, message", findings); err != nil {
		return err
	}
	if u.PullRequest != 0 {
		err = raise(ctx, tx, run, u.Result)
	} else if !run.Dirty {
		err = extendHistory(ctx, tx, u, run)
	}
	if err != nil {
		return err
	}
	return mark(ctx, tx, u.Repo, run, u.Result, isTip)
}

// extendHistory records what the run of a branch's commit says about the branch.
func extendHistory(ctx context.Context, tx *tx, u *Upload, run *Run) error {
	// A pull request's result may come from a fork, and must not redirect all pages' links.
	if url := u.Result.Repository; url != "" && url != u.Repo.URL {
		if err := tx.exec(ctx, `UPDATE repos SET url = ? WHERE id = ?`, url, u.Repo.ID); err != nil {
			return err
		}
	}
	if err := recordChanges(ctx, tx, run, u.Result); err != nil || !run.Complete {
		return err
	}
	if err := tx.exec(ctx, `UPDATE commits SET backlog = ? WHERE id = ?`, run.seq, run.commit); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO rule_counts SELECT run, rule, count(*) FROM findings WHERE run = ? AND state != 'fixed' GROUP BY run, rule`, run.seq)
}
