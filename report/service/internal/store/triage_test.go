package store

import (
	"errors"
	"fmt"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/webtest"
)

func TestTriageFollowsItsFinding(t *testing.T) { onBoth(t, testTriageFollowsItsFinding) }

func testTriageFollowsItsFinding(t *testing.T, s *Store, repo *Repo) {
	ctx := t.Context()
	marked := func(run *Run) (places []string) {
		for _, f := range must(s.Triaged(ctx, run, FindingFilter{})) {
			places = append(places, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Triage.Status))
		}
		return places
	}
	expect := func(what string, u Upload, want string) *Run {
		t.Helper()
		u.Repo = repo
		run := add(t, s, u)
		if got := fmt.Sprint(marked(run)); got != want {
			t.Errorf("%s: %s, want %s", what, got, want)
		}
		return run
	}
	const script, twins = "set -e;cd cart;make | tee log;make docs", "cd stock;make | tee log;ls;set -e;cd cart;make | tee log;make docs"
	first := expect("before", Upload{Branch: "topic", PullRequest: 7, Result: webtest.Script(1, "a.sh", script)}, "[]")
	must(s.Decide(ctx, repo, first, FindingFilter{}, diffgate.Triage{Status: FalsePositive, Reason: "no", By: "one"}))
	made := must(s.Decide(ctx, repo, first, FindingFilter{}, diffgate.Triage{Status: Accepted, Reason: "yes", By: "two"}))

	expect("a copy in another pull request", Upload{Branch: "other", PullRequest: 8, Result: webtest.Script(2, "c.sh", script)}, "[]")
	expect("a look-alike takes its fingerprint", Upload{Branch: "topic", PullRequest: 7, Result: webtest.Script(2, "a.sh", twins)}, "[a.sh:6 accepted]")
	expect("its file is renamed", Upload{Branch: "topic", PullRequest: 7, Result: webtest.Script(3, "b.sh", twins)}, "[b.sh:6 accepted]")
	merged := webtest.Script(4, "b.sh", twins)
	expect("it is merged", Upload{Branch: "main", Result: merged}, "[b.sh:6 accepted]")

	// The gate's own pairing carries it anywhere, but it never excuses other code.
	const rewritten = "pwd;rm -rf build/ dist/ 2>&1 | tee /dev/null;exit"
	moved := webtest.Script(5, "d.sh", rewritten)
	moved.Findings[0].State, moved.Findings[0].Previous = diffgate.StateExisting, &diffgate.Previous{Path: "b.sh", Fingerprint: merged.Findings[1].Fingerprint}
	last := expect("it is moved and edited", Upload{Branch: "main", Result: moved}, "[d.sh:2 accepted]")
	expect("other code is new there", Upload{Branch: "x", PullRequest: 9, Result: webtest.Script(6, "d.sh", rewritten)}, "[]")

	must(0, s.Undo(ctx, repo, []int64{made[0].ID}, "three", ""))
	if err := s.Undo(ctx, repo, []int64{made[0].ID}, "three", ""); !errors.Is(err, ErrNotFound) || len(marked(last)) > 0 {
		t.Errorf("after undoing: %v, %s", err, marked(last))
	}
	log := ""
	for _, entry := range must(s.TriageLog(ctx, repo, Page{Limit: 9})).Items {
		log += entry.By + " " + entry.Status + ", "
	}
	if log != "three undone, two accepted, one false-positive, " {
		t.Errorf("the log is %s", log)
	}
}
