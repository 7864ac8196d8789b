package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

// must returns the value of a call that has to succeed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t *testing.T) (*Store, *Repo) {
	s := must(Create(filepath.Join(t.TempDir(), "odd #name%20 é")))
	t.Cleanup(func() { s.Close() })
	must(s.CreateToken(t.Context(), "acme/ring", Write, ""))
	return s, must(s.Repo(t.Context(), "ACME/ring"))
}

// resultAt returns a complete result of a branch's nth commit.
func resultAt(n int, findings ...diffgate.Finding) *diffgate.Result {
	return &diffgate.Result{
		Version: 1, Verdict: diffgate.VerdictPass, Complete: true, Findings: findings,
		Base: diffgate.Revision{Commit: fmt.Sprint(n - 1)},
		Head: diffgate.Revision{Commit: fmt.Sprint(n), Time: time.Unix(1e9+int64(n), 0)},
	}
}

func add(t *testing.T, s *Store, u Upload) *Run {
	t.Helper()
	run, _, err := s.Add(t.Context(), u)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestWhatCountsAsTheBacklog(t *testing.T) {
	s, repo := newStore(t)
	want := add(t, s, Upload{repo, "main", 0, resultAt(5)})
	branch := must(s.Branch(t.Context(), repo, "main"))
	for name, edit := range map[string]func(*Upload){
		"affected units only": func(u *Upload) { u.Result.Complete = false },
		"no verdict":          func(u *Upload) { u.Result.Verdict = diffgate.VerdictError },
		"some variants only":  func(u *Upload) { u.Result.Part = []byte("{}") },
		"pull request":        func(u *Upload) { u.PullRequest = 3 },
		"other branch":        func(u *Upload) { u.Branch = "topic" },
		"earlier commit":      func(u *Upload) { u.Result = resultAt(4) },
	} {
		upload := Upload{repo, "main", 0, resultAt(6)}
		edit(&upload)
		add(t, s, upload)
		if got := must(s.Backlog(t.Context(), branch)); got.ID != want.ID {
			t.Fatalf("%s: the run became the backlog", name)
		}
	}
	again := resultAt(5, diffgate.Finding{State: diffgate.StateExisting, Severity: diffgate.SeverityNote})
	add(t, s, Upload{repo, "main", 0, again})
	if trend := must(s.Trend(t.Context(), branch, 10, 5)); len(trend.Points) != 2 || trend.Points[1].Run.Open.Notes != 1 {
		t.Errorf("a second run of a commit did not replace the first: %+v", trend)
	}
}

func TestPullRequestLeavesTheWebAddress(t *testing.T) {
	s, repo := newStore(t)
	add(t, s, Upload{repo, "main", 0, &diffgate.Result{Repository: "https://example.com/ours"}})
	add(t, s, Upload{repo, "main", 1, &diffgate.Result{Repository: "https://example.com/fork"}})
	if got := must(s.Repo(t.Context(), repo.Name)).URL; got != "https://example.com/ours" {
		t.Errorf("the address is %s", got)
	}
}

func TestTrendKeepsBothEnds(t *testing.T) {
	s, repo := newStore(t)
	for n := range 9 {
		result := resultAt(n)
		result.Head.Time = time.Unix(1e9, 0) // as after a rebase
		add(t, s, Upload{repo, "main", 0, result})
	}
	got := ""
	for _, p := range must(s.Trend(t.Context(), must(s.Branch(t.Context(), repo, "main")), 3, 5)).Points {
		got += p.Run.Head
	}
	if got != "048" {
		t.Errorf("the commits are %s, want 048", got)
	}
}

func TestExpire(t *testing.T) {
	s, repo := newStore(t)
	ctx, finding := t.Context(), diffgate.Finding{State: diffgate.StateNew, Fingerprint: "a"}
	token := must(s.Tokens(ctx, ""))[0]
	session := must(s.SignIn(ctx, token, ""))
	old := add(t, s, Upload{repo, "main", 0, resultAt(1, finding)})
	backlog := add(t, s, Upload{repo, "main", 0, resultAt(2)})
	add(t, s, Upload{repo, "topic", 0, &diffgate.Result{Findings: []diffgate.Finding{finding}}})
	s.now = func() time.Time { return time.Now().Add(SessionLifetime + time.Hour) }
	recent := add(t, s, Upload{repo, "topic", 1, resultAt(3)})

	if grants := must(s.SessionGrants(ctx, session)); len(grants) > 0 {
		t.Error("a session outlived its end")
	}
	if n := must(s.Expire(ctx, 0)); n != 0 {
		t.Errorf("%d runs were deleted without a retention", n)
	}
	must(s.Expire(ctx, 24*time.Hour))
	if runs := must(s.Runs(ctx, repo, RunFilter{}, Page{Limit: 9})).Items; len(runs) != 2 || runs[0].ID != recent.ID || runs[1].ID != backlog.ID {
		t.Errorf("these runs are left: %+v", runs)
	}
	if _, err := s.PackedResult(ctx, old); !errors.Is(err, ErrNotFound) {
		t.Errorf("a deleted run's source code: %v", err)
	}
	for table, want := range map[string]int{"findings": 0, "changes": 0, "rule_counts": 0, "sessions": 0, "branches": 1} {
		var got int
		if err := s.reader.QueryRow(`SELECT count(*) FROM ` + table).Scan(&got); err != nil || got != want {
			t.Errorf("%s has %d rows, want %d: %v", table, got, want, err)
		}
	}
}

func TestMigrations(t *testing.T) {
	s, _ := newStore(t)
	next := append(builtInMigrations(), `ALTER TABLE repos ADD COLUMN colour TEXT DEFAULT 'red'`)
	if err := s.migrate(append(next, `ALTER TABLE nothing ADD COLUMN x`)); err == nil {
		t.Fatal("a broken script was accepted")
	}
	for range 2 { // the failure left nothing half done, and no script runs twice
		if err := s.migrate(next); err != nil {
			t.Fatal(err)
		}
	}
	var colour string
	if err := s.reader.QueryRow(`SELECT colour FROM repos`).Scan(&colour); err != nil || colour != "red" {
		t.Errorf("the old row has %q: %v", colour, err)
	}
	if err := s.migrate(builtInMigrations()); err == nil || !strings.Contains(err.Error(), "upgrade diffgate-server") {
		t.Errorf("an older release on a newer schema: %v", err)
	}
}

func TestSecretsAreNotStored(t *testing.T) {
	s, _ := newStore(t)
	secret := must(s.CreateToken(t.Context(), "acme/ring", Read, "a note"))
	session := must(s.SignIn(t.Context(), must(s.TokenGrants(t.Context(), secret))[0], ""))
	backup := filepath.Join(t.TempDir(), "copy")
	if err := s.Backup(t.Context(), backup); err != nil {
		t.Fatal(err)
	}
	stored := string(must(os.ReadFile(backup)))
	if !strings.Contains(stored, "a note") || strings.Contains(stored, secret) || strings.Contains(stored, session) {
		t.Error("the database lacks the token's note, or has a secret")
	}
}
