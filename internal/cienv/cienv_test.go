package cienv_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/cienv"
)

// only makes these pairs the whole environment, for one test.
func only(t *testing.T, pairs, event string) {
	if event != "" {
		path := filepath.Join(t.TempDir(), "event.json")
		if err := os.WriteFile(path, []byte(event), 0o644); err != nil {
			t.Fatal(err)
		}
		pairs += " GITHUB_ACTIONS=true GITHUB_EVENT_PATH=" + path
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "" {
			t.Setenv(name, "")
		}
	}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

func TestCurrent(t *testing.T) {
	for name, test := range map[string]struct {
		env, event string
		want       *cienv.Job
	}{
		"a desk":        {},
		"CI says no":    {env: "CI=false"},
		"an unknown CI": {env: "TF_BUILD=True", want: &cienv.Job{}},
		"a push": {
			env:   "GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/a/b GITHUB_REF_PROTECTED=true GITHUB_SHA=c2 GITHUB_RUN_ID=9",
			event: `{"before": "c1", "repository": {"default_branch": "main", "pushed_at": 5}}`,
			want: &cienv.Job{
				Trigger: cienv.Push, Branch: "a/b", DefaultBranch: "main", Protected: true, Commit: "c2", Before: "c1", FastForward: true,
				Pushed: time.Unix(5, 0), Pipeline: 9,
			},
		},
		"a pull request": {
			env:   "GITHUB_EVENT_NAME=pull_request GITHUB_REF=refs/pull/7/merge GITHUB_REF_PROTECTED=false GITHUB_HEAD_REF=topic GITHUB_SHA=m",
			event: `{"pull_request": {"number": 7, "base": {"ref": "main"}, "head": {"sha": "c2"}}, "repository": {"pushed_at": "2030-01-01T00:00:00Z"}}`,
			want:  &cienv.Job{Trigger: cienv.PullRequest, Branch: "topic", Commit: "m", Number: 7, Target: "main", Tip: "c2", Merge: "m"},
		},
		"a push of the merge queue": {
			env: "GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/gh-readonly-queue/release/2/pr-7-c1", event: `{"before": "000"}`,
			want: &cienv.Job{Trigger: cienv.PullRequest, Branch: "gh-readonly-queue/release/2/pr-7-c1", Target: "release/2"},
		},
		"a protected tag": {
			env: "GITHUB_EVENT_NAME=push GITHUB_REF=refs/tags/v1 GITHUB_REF_PROTECTED=true", event: `{"before": "000"}`,
			want: &cienv.Job{Trigger: cienv.NoChange},
		},
		"a finished run": {
			env: "GITHUB_EVENT_NAME=workflow_run GITHUB_REF=refs/heads/main GITHUB_SHA=c2", event: "{}",
			want: &cienv.Job{Trigger: cienv.NoChange},
		},
		"Jenkins": {
			env:  "JENKINS_URL=x BRANCH_NAME=trunk BRANCH_IS_PRIMARY=true GIT_PREVIOUS_COMMIT=c1",
			want: &cienv.Job{Trigger: cienv.Push, Branch: "trunk", DefaultBranch: "trunk", Before: "c1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			only(t, test.env, test.event)
			got, err := cienv.Current()
			if diff := cmp.Diff(test.want, got); diff != "" || err != nil {
				t.Errorf("got %v; (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestBrokenEventIsAnError(t *testing.T) {
	only(t, "GITHUB_EVENT_NAME=push", "{")
	if job, err := cienv.Current(); job == nil || err == nil || !strings.Contains(err.Error(), "GITHUB_EVENT_PATH") {
		t.Errorf("got %+v, %v", job, err)
	}
}
