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
	"github.com/diffgate/diffgate/report/service/internal/pgtest"
)

// must returns the value of a call that has to succeed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// open returns a store with the repository acme/ring. An empty address is SQLite's.
func open(t *testing.T, address string) (*Store, *Repo) {
	var s *Store
	if address == "" {
		s = must(Create(filepath.Join(t.TempDir(), "odd #name%20 é")))
	} else {
		s = must(Connect(t.Context(), address))
	}
	t.Cleanup(func() { s.Close() })
	must(s.CreateToken(t.Context(), "acme/ring", Write, ""))
	return s, must(s.Repo(t.Context(), "ACME/ring"))
}

func onBoth(t *testing.T, test func(*testing.T, *Store, *Repo)) {
	pgtest.Both(t, func(t *testing.T, address string) {
		s, repo := open(t, address)
		test(t, s, repo)
	})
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

func TestWhatCountsAsTheBacklog(t *testing.T) { onBoth(t, testWhatCountsAsTheBacklog) }

func testWhatCountsAsTheBacklog(t *testing.T, s *Store, repo *Repo) {
	want := add(t, s, Upload{Repo: repo, Branch: "main", Result: resultAt(5)})
	branch := must(s.Branch(t.Context(), repo, "main"))
	for name, edit := range map[string]func(*Upload){
		"affected units only": func(u *Upload) { u.Result.Complete = false },
		"no verdict":          func(u *Upload) { u.Result.Verdict = diffgate.VerdictError },
		"some variants only":  func(u *Upload) { u.Result.Part = []byte("{}") },
		"uncommitted changes": func(u *Upload) { u.Result.Head.Dirty = true },
		"pull request":        func(u *Upload) { u.PullRequest = 3 },
		"other branch":        func(u *Upload) { u.Branch = "topic" },
		"earlier commit":      func(u *Upload) { u.Result = resultAt(4) },
	} {
		upload := Upload{Repo: repo, Branch: "main", Result: resultAt(6)}
		edit(&upload)
		add(t, s, upload)
		if got := must(s.Backlog(t.Context(), branch)); got.ID != want.ID {
			t.Fatalf("%s: the run became the backlog", name)
		}
	}
	again := resultAt(5, diffgate.Finding{State: diffgate.StateExisting, Severity: diffgate.SeverityNote})
	add(t, s, Upload{Repo: repo, Branch: "main", Result: again})
	if trend := must(s.Trend(t.Context(), branch, 10, 5)); len(trend.Points) != 2 || trend.Points[1].Run.Open.Notes != 1 {
		t.Errorf("a second run of a commit did not replace the first: %+v", trend)
	}
}

func TestPullRequestLeavesTheWebAddress(t *testing.T) { onBoth(t, testPullRequestLeavesTheWebAddress) }

func testPullRequestLeavesTheWebAddress(t *testing.T, s *Store, repo *Repo) {
	add(t, s, Upload{Repo: repo, Branch: "main", Result: &diffgate.Result{Repository: "https://example.com/ours"}})
	add(t, s, Upload{Repo: repo, Branch: "main", PullRequest: 1, Result: &diffgate.Result{Repository: "https://example.com/fork"}})
	if got := must(s.Repo(t.Context(), repo.Name)).URL; got != "https://example.com/ours" {
		t.Errorf("the address is %s", got)
	}
}

func TestTrendKeepsBothEnds(t *testing.T) { onBoth(t, testTrendKeepsBothEnds) }

func testTrendKeepsBothEnds(t *testing.T, s *Store, repo *Repo) {
	for n := range 9 {
		result := resultAt(n)
		result.Head.Time = time.Unix(1e9, 0) // as after a rebase
		add(t, s, Upload{Repo: repo, Branch: "main", Result: result})
	}
	got := ""
	for _, p := range must(s.Trend(t.Context(), must(s.Branch(t.Context(), repo, "main")), 3, 5)).Points {
		got += p.Run.Head
	}
	if got != "048" {
		t.Errorf("the commits are %s, want 048", got)
	}
}

func TestExpire(t *testing.T) { onBoth(t, testExpire) }

func testExpire(t *testing.T, s *Store, repo *Repo) {
	ctx, finding := t.Context(), diffgate.Finding{State: diffgate.StateNew, Fingerprint: "a"}
	token := must(s.Tokens(ctx, ""))[0]
	session := must(s.SignIn(ctx, token, ""))
	old := add(t, s, Upload{Repo: repo, Branch: "main", Result: resultAt(1, finding)})
	backlog := add(t, s, Upload{Repo: repo, Branch: "main", Result: resultAt(2)})
	add(t, s, Upload{Repo: repo, Branch: "topic", Result: &diffgate.Result{Findings: []diffgate.Finding{finding}}})
	s.now = func() time.Time { return time.Now().Add(SessionLifetime + time.Hour) }
	recent := add(t, s, Upload{Repo: repo, Branch: "topic", PullRequest: 1, Result: resultAt(3)})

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
	for table, want := range map[string]int{"findings": 0, "changes": 0, "rule_counts": 0, "sessions": 0, "branches": 1, "commits": 2} {
		var got int
		if err := s.reader.row(t.Context(), `SELECT count(*) FROM `+table).Scan(&got); err != nil || got != want {
			t.Errorf("%s has %d rows, want %d: %v", table, got, want, err)
		}
	}
}

func TestMigrations(t *testing.T) { onBoth(t, testMigrations) }

func testMigrations(t *testing.T, s *Store, _ *Repo) {
	next := append(builtInMigrations(), `ALTER TABLE repos ADD COLUMN colour TEXT DEFAULT 'red'`)
	if err := s.migrate(t.Context(), append(next, `ALTER TABLE nothing ADD COLUMN x`)); err == nil {
		t.Fatal("a broken script was accepted")
	}
	for range 2 { // the failure left nothing half done, and no script runs twice
		if err := s.migrate(t.Context(), next); err != nil {
			t.Fatal(err)
		}
	}
	var colour string
	if err := s.reader.row(t.Context(), `SELECT colour FROM repos`).Scan(&colour); err != nil || colour != "red" {
		t.Errorf("the old row has %q: %v", colour, err)
	}
	if err := s.migrate(t.Context(), builtInMigrations()); err == nil || !strings.Contains(err.Error(), "upgrade diffgate-server") {
		t.Errorf("an older release on a newer schema: %v", err)
	}
}

func TestSecretsAreNotStored(t *testing.T) {
	s, _ := open(t, "")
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

func TestRemove(t *testing.T) { onBoth(t, testRemove) }

func testRemove(t *testing.T, s *Store, repo *Repo) {
	ctx := t.Context()
	good := add(t, s, Upload{Repo: repo, Branch: "main", Result: resultAt(2)})
	wrong := add(t, s, Upload{Repo: repo, Branch: "main", Result: resultAt(2, diffgate.Finding{State: diffgate.StateNew})})
	// This one claims a force push back, and so drops the commit above.
	forced := add(t, s, Upload{Repo: repo, Branch: "main", Result: resultAt(1), Push: laterPush(s)})
	must(0, s.RemoveRun(ctx, forced))
	must(0, s.RemoveRun(ctx, wrong))
	if got := must(s.Backlog(ctx, must(s.Branch(ctx, repo, "main")))); got.ID != good.ID {
		t.Errorf("the backlog is %+v", got)
	}
	for n := range removalBatch + 1 {
		add(t, s, Upload{Repo: repo, Branch: "dead", Result: resultAt(n)})
	}
	add(t, s, Upload{Repo: repo, Branch: "dead", PullRequest: 4, Result: resultAt(1)})
	must(0, s.RemoveBranch(ctx, repo, must(s.Branch(ctx, repo, "dead"))))
	branches, runs := must(s.Branches(ctx, repo, Page{Limit: 9})).Items, must(s.Runs(ctx, repo, RunFilter{}, Page{Limit: 9})).Items
	if len(branches) != 1 || len(runs) != 2 || runs[0].PullRequest != 4 {
		t.Errorf("left are %+v and %+v", branches, runs)
	}
}

func TestOddText(t *testing.T) { onBoth(t, testOddText) }

func testOddText(t *testing.T, s *Store, repo *Repo) {
	var findings []diffgate.Finding
	for _, path := range []string{"b", "É", "B", "a\x00?1"} {
		findings = append(findings, diffgate.Finding{State: diffgate.StateNew, Path: path, Line: 1 << 40})
	}
	run := add(t, s, Upload{Repo: repo, Branch: "main", Result: resultAt(1, findings...)})
	if got := fmt.Sprint(must(s.NoisyFiles(t.Context(), run, Page{Limit: 9})).Items); got != "[{B 1} {a\uFFFD?1 1} {b 1} {É 1}]" {
		t.Errorf("the files are %s", got)
	}
	for filter, want := range map[FindingFilter]int{{Text: "B"}: 2, {Text: "É"}: 1, {Text: "\xff"}: 1, {Path: "%"}: 0, {Path: "./b"}: 1, {File: "a"}: 0} {
		if got := must(s.CountFindings(t.Context(), run, filter)); got != want {
			t.Errorf("%+v finds %d, want %d", filter, got, want)
		}
	}
}

func TestCacheKeepsTheRecentlyUsed(t *testing.T) { onBoth(t, testCacheKeepsTheRecentlyUsed) }

func testCacheKeepsTheRecentlyUsed(t *testing.T, s *Store, repo *Repo) {
	ctx, day := t.Context(), 0
	s.now = func() time.Time { return time.Unix(1e9, 0).AddDate(0, 0, 2*day) }
	const limit = 3 * (100 + entryOverhead)
	for _, name := range []string{"used", "old", "again", "again", "new"} {
		if day++; name == "new" {
			must(0, s.NoteUse(ctx, repo, must(s.Cached(ctx, repo, "used"))))
		}
		must(0, s.PutCached(ctx, repo, name, make([]byte, 100), limit))
	}
	for name, want := range map[string]error{"used": nil, "old": ErrNotFound, "again": nil, "new": nil} {
		if _, err := s.Cached(ctx, repo, name); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", name, err, want)
		}
	}
	must(0, s.ClearCache(ctx, repo))
	must(0, s.PutCached(ctx, repo, "empty", nil, limit))
	if _, err := s.Cached(ctx, repo, "new"); err == nil || len(must(s.Cached(ctx, repo, "empty")).Value) > 0 {
		t.Error("the cleared cache has an old entry, or a wrong empty one")
	}
}

func TestImportKnowsEveryTable(t *testing.T) {
	s, _ := open(t, "")
	for _, table := range must(all[Count](t.Context(), s.reader, `SELECT name, 0 FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`)) {
		if !strings.Contains(fmt.Sprint(tables), "{"+table.Name+" ") {
			t.Errorf("%s would not be copied", table.Name)
		}
	}
}
