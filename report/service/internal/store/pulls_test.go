package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
	"github.com/diffgate/diffgate/report/internal/webtest"
)

func TestVerdictOfLegs(t *testing.T) { onBoth(t, testVerdictOfLegs) }

func testVerdictOfLegs(t *testing.T, s *Store, repo *Repo) {
	type run struct {
		commit  int
		verdict diffgate.Verdict
		edit    func(*Upload)
	}
	named := func(name string) func(*Upload) { return func(u *Upload) { u.Name = name } }
	job := func(job, attempt int64) func(*Upload) {
		return func(u *Upload) { u.Push = service.Push{Job: job, Attempt: attempt} }
	}
	mergeOf := func(commit string) func(*Upload) { return func(u *Upload) { u.Commit = commit } }
	number := 0
	for name, c := range map[string]struct {
		runs []run
		want string // the verdict, and the open findings
	}{
		"legs by name":          {[]run{{1, "fail", named("a")}, {1, "pass", named("b")}}, "fail 1"},
		"legs by variant":       {[]run{{1, "fail", nil}, {1, "pass", func(u *Upload) { u.Result.Variants = []string{"b"} }}}, "fail 1"},
		"legs by analyzer":      {[]run{{1, "fail", nil}, {1, "pass", func(u *Upload) { u.Result.Analyzers = []string{"go"} }}}, "fail 1"},
		"legs of one attempt":   {[]run{{1, "fail", job(5, 1)}, {1, "pass", job(5, 1)}}, "fail 1"},
		"one finding in two":    {[]run{{1, "fail", named("a")}, {1, "fail", named("b")}}, "fail 1"},
		"a second attempt":      {[]run{{1, "fail", job(5, 1)}, {1, "pass", job(5, 2)}}, "pass 0"},
		"equal to another leg":  {[]run{{1, "pass", named("a")}, {1, "fail", named("b")}, {1, "pass", named("b")}}, "pass 0"},
		"a later push":          {[]run{{2, "pass", nil}, {1, "fail", nil}}, "pass 0"},
		"a force push back":     {[]run{{1, "fail", job(5, 1)}, {2, "pass", job(6, 1)}, {1, "fail", job(7, 1)}}, "fail 1"},
		"an error":              {[]run{{1, "fail", nil}, {2, "error", nil}}, "error 1"},
		"an early error, again": {[]run{{1, "error", func(u *Upload) { u.Result.Analyzers = nil }}, {1, "pass", nil}}, "pass 0"},
		"uncommitted changes":   {[]run{{1, "fail", nil}, {1, "pass", func(u *Upload) { u.Result.Head.Dirty = true }}}, "fail 1"},
		"two test merges":       {[]run{{1, "fail", mergeOf("own")}, {2, "pass", func(u *Upload) { u.Commit, u.Name = "own", "b" }}}, "fail 1"},
	} {
		number++
		for _, r := range c.runs {
			u := Upload{Repo: repo, Branch: "topic", PullRequest: number, Result: resultAt(r.commit)}
			u.Result.Verdict, u.Result.Analyzers = r.verdict, []string{"ci"}
			if r.verdict == diffgate.VerdictFail {
				u.Result.Findings = []diffgate.Finding{{State: diffgate.StateNew, Fingerprint: "x"}}
			}
			if r.edit != nil {
				r.edit(&u)
			}
			add(t, s, u)
		}
		pull := must(s.PullRequest(t.Context(), repo, number))
		open, _, err := s.CountOpen(t.Context(), repo, number)
		if got := fmt.Sprint(pull.Verdict, " ", open); got != c.want || pull.Latest.Verdict != pull.Verdict || err != nil {
			t.Errorf("%s: %s, want %s: %v", name, got, c.want, err)
		}
	}
}

func TestPullFollowsItsFindings(t *testing.T) { onBoth(t, testPullFollowsItsFindings) }

func testPullFollowsItsFindings(t *testing.T, s *Store, repo *Repo) {
	for n, push := range []struct{ path, script, want string }{
		{"a.sh", "cd cart;make | tee log;cd stock;make | tee log", "a.sh:2=true a.sh:4=true"},
		{"b.sh", "cd cart;make | tee log;cd stock;make | tee log", "b.sh:2=true b.sh:4=true"},
		{"b.sh", "cd cart;make >log;cd stock;make | tee log", "b.sh:4=true b.sh:2=false"},
		{"b.sh", "set -e;cd cart;make >log;cd stock;make all | tee log", "b.sh:5=true b.sh:2=false"},
	} {
		add(t, s, Upload{Repo: repo, Branch: "topic", PullRequest: 7, Result: webtest.Script(n+1, push.path, push.script)})
		var got []string
		for _, r := range must(s.RaisedIn(t.Context(), repo, 7, Page{Limit: 9})).Items {
			got = append(got, fmt.Sprintf("%s:%d=%t", r.Path, r.Line, r.Open))
		}
		if strings.Join(got, " ") != push.want {
			t.Errorf("after push %d: %s, want %s", n+1, got, push.want)
		}
	}
}
