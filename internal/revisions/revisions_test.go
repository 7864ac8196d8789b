package revisions_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/revisions"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestMain(m *testing.M) {
	testkit.Isolate()
	_ = os.Unsetenv("CI") // the tests say when they are in one
	m.Run()
}

// A server holds main and topic, which forked long ago, and their test merge.
type server struct {
	*testkit.Repo
	fork, main, first, tip, merge string
}

func newServer(t *testing.T) *server {
	s := &server{Repo: testkit.NewRepo(t)}
	s.Commit(testkit.Files{"a": "1"})
	s.fork = s.Commit(testkit.Files{"a": "2"})
	s.Git("checkout", "-qb", "topic")
	s.first = s.Commit(testkit.Files{"b": "1"})
	s.tip = s.Commit(testkit.Files{"b": "2"})
	s.Git("checkout", "-qb", "later")
	s.Commit(testkit.Files{"b": "3"})
	s.Git("checkout", "-q", "main")
	for range 20 { // more than the first step of deepening
		s.Git("commit", "-q", "--allow-empty", "-m", "more")
	}
	s.main = s.Git("rev-parse", "HEAD")
	s.Git("checkout", "-qb", "merge")
	s.Git("merge", "-q", "--no-ff", "-m", "merge", "topic")
	s.merge = s.Git("rev-parse", "HEAD")
	s.Git("checkout", "-q", "main")
	return s
}

func choose(t *testing.T, dir string, request revisions.Request) (*revisions.Choice, error) {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	return revisions.Choose(t.Context(), repo, request)
}

func wantBases(t *testing.T, dir string, request revisions.Request, want ...string) {
	t.Helper()
	choice, err := choose(t, dir, request)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(choice.Commits, want) || choice.Reason == "" {
		t.Errorf("the base is %v (%s), want %v", choice.Commits, choice.Reason, want)
	}
}

func TestBaseOfAShallowClone(t *testing.T) {
	s := newServer(t)
	zeros := strings.Repeat("0", 40)
	pull := fmt.Sprintf(`{"pull_request": {"base": {"ref": "main", "sha": %q}, "head": {"sha": %q}}}`, s.fork, s.tip)
	push := func(ref, before string, forced bool) string {
		return fmt.Sprintf(`{"ref": "refs/heads/%s", "before": %q, "forced": %t, "repository": {"default_branch": "main"}}`, ref, before, forced)
	}
	for _, test := range []struct{ name, branch, flag, env, event, want string }{
		{name: "no-flag", branch: "topic", want: s.fork},
		{name: "branch-not-cloned", branch: "topic", flag: "origin/main", want: s.fork},
		{name: "ancestor", branch: "topic", flag: "HEAD~1", want: s.first},
		{name: "id", branch: "topic", flag: s.first, want: s.first},
		{name: "pull_request", branch: "merge", env: "GITHUB_SHA=" + s.merge, event: pull, want: s.main},
		{name: "pull_request head", branch: "topic", env: "GITHUB_SHA=" + s.merge, event: pull, want: s.fork},
		{name: "merge_group", branch: "merge", event: fmt.Sprintf(`{"merge_group": {"base_sha": %q}}`, s.main), want: s.main},
		{name: "push", branch: "topic", event: push("topic", s.first, false), want: s.fork},
		{name: "push default", branch: "main", event: push("main", s.fork, false), want: s.fork},
		{name: "push protected", branch: "topic", env: "GITHUB_REF_PROTECTED=true", event: push("topic", s.first, false), want: s.first},
		{name: "push long-lived", branch: "topic", env: "DIFFGATE_LONG_LIVED_BRANCHES=dev,top*", event: push("topic", s.first, false), want: s.first},
		{name: "push off-long-lived", branch: "later", env: "DIFFGATE_LONG_LIVED_BRANCHES=topic", event: push("later", zeros, false), want: s.tip},
		{name: "push merged-main", branch: "merge", event: push("merge", s.tip, false), want: s.main},
		{name: "workflow_dispatch topic", branch: "topic", env: "GITHUB_REF=refs/heads/topic", event: "{}", want: s.fork},
		{name: "issue_comment checks-out-a-pull", branch: "topic", env: "GITHUB_REF=refs/heads/main", event: "{}", want: s.fork},
		{name: "push new", branch: "topic", event: push("topic", zeros, false), want: s.fork},
		{name: "push forced", branch: "topic", event: push("topic", strings.Repeat("1", 40), true), want: s.fork},
		{name: "push first", branch: "main", event: push("main", zeros, false), want: ""},
		{name: "gitlab-merge-request", branch: "topic", env: "GITLAB_CI=true CI_MERGE_REQUEST_DIFF_BASE_SHA=" + s.fork, want: s.fork},
		{name: "gitlab-merged-result", branch: "merge", env: "GITLAB_CI=true CI_MERGE_REQUEST_DIFF_BASE_SHA=" + s.fork + " CI_MERGE_REQUEST_TARGET_BRANCH_SHA=" + s.main, want: s.main},
		{name: "gitlab-target-name", branch: "merge", env: "GITLAB_CI=true CI_MERGE_REQUEST_TARGET_BRANCH_NAME=topic", want: s.tip},
		{name: "gitlab-push", branch: "main", env: "GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=" + s.fork, want: s.fork},
		{name: "buildkite", branch: "topic", env: "BUILDKITE=true BUILDKITE_PULL_REQUEST_BASE_BRANCH=main", want: s.fork},
		{name: "buildkite-queue", branch: "topic", env: "BUILDKITE=true BUILDKITE_MERGE_QUEUE_BASE_COMMIT=" + s.first, want: s.first},
		{name: "jenkins-pull", branch: "topic", env: "JENKINS_URL=x BRANCH_NAME=PR-1 CHANGE_TARGET=main", want: s.fork},
		{name: "jenkins-topic", branch: "topic", env: "JENKINS_URL=x BRANCH_NAME=topic GIT_PREVIOUS_COMMIT=" + s.first, want: s.fork},
		{name: "jenkins-default", branch: "main", env: "JENKINS_URL=x BRANCH_NAME=main GIT_PREVIOUS_COMMIT=" + s.fork, want: s.fork},
		{name: "unknown-ci", branch: "topic", env: "CI=true", want: s.fork},
		{name: "unknown-ci-default", branch: "main", env: "CI=true", want: s.Git("rev-parse", "main~1")},
		{name: "buildkite-default", branch: "topic", env: "BUILDKITE=true BUILDKITE_BRANCH=topic BUILDKITE_PIPELINE_DEFAULT_BRANCH=topic", want: s.first},
	} {
		t.Run(test.name, func(t *testing.T) {
			clone := s.Clone("--depth=1", "--branch="+test.branch)
			refs := clone.Git("for-each-ref")
			if test.event != "" {
				path := filepath.Join(t.TempDir(), "event.json")
				if err := os.WriteFile(path, []byte(test.event), 0o644); err != nil {
					t.Fatal(err)
				}
				test.env += " GITHUB_ACTIONS=true GITHUB_EVENT_PATH=" + path + " GITHUB_EVENT_NAME=" + strings.Fields(test.name)[0]
			}
			setEnv(t, test.env)
			wantBases(t, clone.Dir, revisions.Request{Base: test.flag}, test.want)
			if after := clone.Git("for-each-ref"); after != refs {
				t.Errorf("the refs became %s", after)
			}
		})
	}
	t.Run("local-commit", func(t *testing.T) {
		clone := s.Clone("--depth=1", "--branch=topic")
		clone.Commit(testkit.Files{"c": "1"})
		wantBases(t, clone.Dir, revisions.Request{}, s.fork)
	})
	t.Run("remote-gone", func(t *testing.T) {
		clone := s.Clone("--depth=1", "--no-single-branch", "--branch=topic")
		clone.Git("remote", "set-url", "origin", t.TempDir())
		if _, err := choose(t, clone.Dir, revisions.Request{}); err == nil || !strings.Contains(err.Error(), "fetch-depth") {
			t.Errorf("got %v", err)
		}
	})
}

func TestBaseOfAFullClone(t *testing.T) {
	s := newServer(t)
	wantBases(t, s.Dir, revisions.Request{}, s.main)
	wantBases(t, s.Dir, revisions.Request{Head: "topic"}, s.fork)

	clone := s.Clone()
	local := clone.Commit(testkit.Files{"c": "1"})
	wantBases(t, clone.Dir, revisions.Request{}, s.main)
	wantBases(t, clone.Dir, revisions.Request{Staged: true}, local)

	clone.Git("merge", "-q", "--no-commit", "origin/topic")
	wantBases(t, clone.Dir, revisions.Request{Staged: true}, local, s.tip)
	clone.Git("merge", "--abort")

	t.Setenv("PRE_COMMIT", "1")
	wantBases(t, clone.Dir, revisions.Request{Staged: true}, s.main)

	clone.Git("checkout", "-q", "topic")
	clone.Git("rebase", "-q", "origin/main")
	t.Setenv("PRE_COMMIT_FROM_REF", s.tip)
	t.Setenv("PRE_COMMIT_TO_REF", "topic")
	wantBases(t, clone.Dir, revisions.Request{Staged: true}, s.main)
}

func TestNoBaseIsAnError(t *testing.T) {
	repo := testkit.NewRepo(t)
	repo.Commit(testkit.Files{"a": "1"})
	repo.Git("branch", "-m", "first")
	repo.Git("checkout", "-q", "--orphan", "other")
	repo.Commit(testkit.Files{"b": "1"})
	for request, want := range map[revisions.Request]string{
		{}:                            "name it with --base",
		{Base: "release-9"}:           `"release-9" names no commit`,
		{Base: "--all"}:               "names no commit",
		{Base: "first"}:               "share no history",
		{Head: "nope", Base: "first"}: "unknown head",
		{Head: "first", Staged: true}: "give one",
	} {
		if _, err := choose(t, repo.Dir, request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", request, err, want)
		}
	}
	t.Setenv("GITHUB_ACTIONS", "true")
	t.Setenv("GITHUB_EVENT_NAME", "pull_request_target")
	if _, err := choose(t, repo.Dir, revisions.Request{Base: "HEAD"}); err == nil || !strings.Contains(err.Error(), "refusing") {
		t.Errorf("pull_request_target: got %v", err)
	}
}

func TestRunWithoutAChangeReportsTheBacklog(t *testing.T) {
	s := newServer(t)
	for name, env := range map[string]string{
		"schedule": "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=schedule GITHUB_REF=refs/heads/main",
		"manual":   "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=workflow_dispatch GITHUB_REF=refs/heads/main",
		"tag":      "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=push GITHUB_REF=refs/tags/v1",
		"gitlab":   "GITLAB_CI=true CI_PIPELINE_SOURCE=schedule CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=main",
	} {
		t.Run(name, func(t *testing.T) {
			setEnv(t, env)
			clone := s.Clone("--depth=1")
			clone.Write(testkit.Files{"job.log": "left by an earlier step"})
			if choice, err := choose(t, clone.Dir, revisions.Request{}); err != nil || !choice.Backlog || choice.Notice == "" || choice.Commits[0] != s.main {
				t.Errorf("got %+v, %v", choice, err)
			}
			clone.Write(testkit.Files{"a": "updated by the job"})
			if choice, err := choose(t, clone.Dir, revisions.Request{}); err != nil || choice.Backlog {
				t.Errorf("with an edit: got %+v, %v", choice, err)
			}
		})
	}
}

func TestHeadThatIsItsOwnBaseGetsANotice(t *testing.T) {
	s := newServer(t)
	for request, want := range map[revisions.Request]bool{{}: true, {Base: "main"}: true, {Staged: true}: false, {Base: "main~1"}: false} {
		if choice, err := choose(t, s.Dir, request); err != nil || (choice.NoticeIfEmpty() != "") != want {
			t.Errorf("%+v: got %+v, %v", request, choice, err)
		}
	}
}

func TestDefaultBranchOfAnotherName(t *testing.T) {
	for _, name := range []string{"develop", "trunk"} {
		repo := testkit.NewChange(t, testkit.Files{"a": "1"}, testkit.Files{"a": "2"})
		repo.Git("branch", "-m", "main", name)
		wantBases(t, repo.Dir, revisions.Request{}, repo.Git("rev-parse", name))
	}
}

func TestNearestRemoteIsTheBase(t *testing.T) {
	project := testkit.NewRepo(t)
	old := project.Commit(testkit.Files{"a": "1"})
	stale := project.Clone()
	current := project.Commit(testkit.Files{"a": "2"})
	for _, test := range []struct {
		origin, other *testkit.Repo
		remote, track string
		want          string
	}{
		{stale, project, "upstream", "--no-track", current},
		{project, stale, "upstream", "--no-track", current},
		{stale, project, "project", "--track", current},
		{stale, project, "colleague", "--no-track", old},
	} {
		clone := test.origin.Clone()
		clone.Git("remote", "add", "--fetch", test.remote, test.other.Dir)
		start := test.remote + "/main"
		if test.origin == project {
			start = "origin/main"
		}
		clone.Git("checkout", "-q", test.track, "-b", "topic", start)
		clone.Commit(testkit.Files{"b": "1"})
		wantBases(t, clone.Dir, revisions.Request{}, test.want)
	}
}

func setEnv(t *testing.T, pairs string) {
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}
