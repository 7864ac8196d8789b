package service

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
)

// repository makes the current folder a new one, outside any CI, and returns a way to run git there.
func repository(t *testing.T) (git func(args ...string) string) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"CI", "GITHUB_ACTIONS", "GITLAB_CI", "BUILDKITE", "JENKINS_URL"} {
		t.Setenv(name, "")
	}
	git = func(args ...string) string {
		t.Helper()
		out, err := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"}, args...)...).Output()
		if err != nil {
			t.Fatalf("git %s: %v", args, err)
		}
		return strings.TrimSpace(string(out))
	}
	git("init", "-q", "-b", "main")
	return git
}

func save(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestLocate(t *testing.T) {
	git := repository(t)
	var commits []string
	for i := range 3 {
		git("commit", "-q", "--allow-empty", "-m", fmt.Sprint(i))
		commits = append(commits, git("rev-parse", "HEAD"))
	}
	locate := func(commit string) (run Run) {
		run.Locate(t.Context(), &diffgate.Result{Head: diffgate.Revision{Commit: commit}})
		return run
	}
	if run := locate(commits[1]); run.Branch != "main" || fmt.Sprint(run.Ancestors) != fmt.Sprint(commits[:1]) || run.Push != (Push{}) {
		t.Errorf("an earlier commit of the branch: %+v", run)
	}
	git("reset", "-q", "--hard", commits[1])
	if run := locate(commits[1]); run.Push.Time.IsZero() {
		t.Errorf("after a reset to it: %+v", run)
	}

	event := filepath.Join(t.TempDir(), "event.json")
	save(t, event, `{"pull_request": {"number": 7, "head": {"ref": "topic", "sha": "`+commits[1]+`"}}}`)
	for name, value := range map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": event,
		"GITHUB_HEAD_REF": "topic", "GITHUB_SHA": commits[2], "GITHUB_RUN_ID": "9", "GITHUB_RUN_ATTEMPT": "2",
	} {
		t.Setenv(name, value)
	}
	if run := locate(commits[2]); run.Commit != commits[1] || run.PullRequest != 7 || run.Branch != "topic" || run.Push != (Push{Job: 9, Attempt: 2}) {
		t.Errorf("a test merge: %+v", run)
	}
	if run := locate(commits[0]); run.Commit != "" || run.Push != (Push{}) {
		t.Errorf("another commit than the job's: %+v", run)
	}
}

// A decision follows its finding to another file, but does not spread to a copy.
func TestHonourTellsAMoveFromACopy(t *testing.T) {
	git := repository(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"decisions": [{"id": 1, "status": "accepted", "code": "make | tee log",
			"finding": {"rule": "ci/pipe", "path": "old.sh", "line": 1, "code": "make | tee log"}}]}`)
	}))
	defer server.Close()
	check := func() diffgate.Verdict {
		git("add", "-A")
		git("commit", "-q", "-m", "change")
		result := &diffgate.Result{
			Verdict: diffgate.VerdictFail, FailOn: "note", Head: diffgate.Revision{Commit: git("rev-parse", "HEAD")},
			Findings: []diffgate.Finding{{Analyzer: "ci", Rule: "pipe", Severity: "warning", State: "new", Path: "new.sh", Line: 1}},
			Excerpts: []diffgate.Excerpt{{Path: "new.sh", Rows: []diffgate.Row{{New: 1, Text: "make | tee log"}}}},
		}
		Honour(t.Context(), server.URL, "", "acme/ring", result)
		return result.Verdict
	}
	save(t, "old.sh", "\tmake | tee log\r\n")
	copied := check()
	git("rm", "-q", "old.sh")
	if moved := check(); copied != diffgate.VerdictFail || moved != diffgate.VerdictPass {
		t.Errorf("a copy gives %s and a move %s", copied, moved)
	}
}

func TestCacheToken(t *testing.T) {
	for address, want := range map[string]string{"https://gate.example.com/cache/acme/ring/": "service", "https://store.example.com/ring": ""} {
		if got := CacheToken(address, "", "service"); got != want || CacheToken(address, "own", "service") != "own" {
			t.Errorf("%s gets %q, want %q", address, got, want)
		}
	}
}
