package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/diffgate/diffgate/internal/service"
)

// laterPush moves the store's clock on, and returns a push at that time.
func laterPush(s *Store) service.Push {
	now := s.now().Add(time.Minute)
	s.now = func() time.Time { return now }
	return service.Push{Time: now}
}

// history returns a branch's commits, the oldest first.
func history(t *testing.T, s *Store, repo *Repo, branch string) string {
	var commits []string
	for _, p := range slices.Backward(must(s.History(t.Context(), must(s.Branch(t.Context(), repo, branch)), Page{Limit: 999})).Items) {
		commits = append(commits, p.Run.Head)
	}
	return strings.Join(commits, "")
}

func TestOrderOfCommits(t *testing.T) { onBoth(t, testOrderOfCommits) }

func testOrderOfCommits(t *testing.T, s *Store, repo *Repo) {
	// An upload is a commit and its first parents, the commit's time and, if
	// its job tells of one, the push's number. Its base is the last parent.
	for name, c := range map[string]struct{ uploads, want string }{
		"a wrong clock":                {"AM:5 BA:3 CB:4", "ABC"},
		"a parent that arrives last":   {"CB:1 AM:3 BA:2", "ABC"},
		"a commit that has no run":     {"CBA:1 AM:3", "AC"},
		"nothing known but times":      {"B:2 C:3 A:1", "ABC"},
		"a rebase":                     {"AM:1 BAM:2 aNM:3 baNM:3", "ab"},
		"a rebase that keeps times":    {"AM:1:1 BAM:2:2 baNM:2:3", "b"},
		"a late job from before it":    {"baNM:2:3 BAM:2:2", "b"},
		"a force push back":            {"AM:1:1 BA:2:2 AM:1:3", "A"},
		"and a commit on top of it":    {"AM:1:1 BA:5:2 AM:1:3 CA:2:4", "AC"},
		"and a push forward again":     {"AM:1:1 BA:2:2 AM:1:3 BA:2:4", "AB"},
		"and the dropped commit's job": {"AM:1:1 AM:1:3 BA:2:2", "A"},
		"a job that is run again":      {"AM:1:1 BA:2:2 AM:1:1", "AB"},
		"a cycle":                      {"AB:1 BA:2", "AB"},
	} {
		for upload := range strings.FieldsSeq(c.uploads) {
			parts := append(strings.Split(upload, ":"), "0")
			chain, result := strings.Split(parts[0], ""), resultAt(must(strconv.Atoi(parts[1])))
			result.Head.Commit, result.Base.Commit = chain[0], chain[len(chain)-1]
			add(t, s, Upload{Repo: repo, Branch: name, Result: result, Ancestors: chain[1:], Push: service.Push{Job: int64(must(strconv.Atoi(parts[2])))}})
		}
		if got := history(t, s, repo, name); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

// The history is longer than what an upload looks at first.
func TestOrderFollowsParentsWhateverTheClocks(t *testing.T) { onBoth(t, testOrderFollowsParents) }

func testOrderFollowsParents(t *testing.T, s *Store, repo *Repo) {
	const commits = 48
	random, want := rand.New(rand.NewPCG(3, 4)), ""
	uploads := make([]Upload, commits)
	for n := range commits {
		uploads[n] = Upload{Repo: repo, Branch: "main", Result: resultAt(n), Ancestors: []string{fmt.Sprint(n - 1)}}
		uploads[n].Result.Head.Time = time.Unix(1e9+random.Int64N(100), 0)
		want += fmt.Sprint(n)
	}
	for _, n := range random.Perm(commits) {
		add(t, s, uploads[n])
	}
	if got := history(t, s, repo, "main"); got != want {
		t.Errorf("the order is %s", got)
	}
	uploads[2].Push = laterPush(s)
	add(t, s, uploads[2])
	if got := history(t, s, repo, "main"); got != "012" {
		t.Errorf("after a force push far back: %s", got)
	}
	uploads[commits-1].Push = laterPush(s)
	add(t, s, uploads[commits-1])
	if got := history(t, s, repo, "main"); got != want {
		t.Errorf("after a push forward again: %s", got)
	}
}
