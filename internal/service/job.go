package service

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/git"
)

// MaxAncestors is how far back an upload names its commit's first parents.
const MaxAncestors = 50

// A Push says when a commit became the tip of its branch or pull request.
// Unlike the time of an upload, that stays the same when a job is run again,
// which tells a force push back to a commit from a late job for it.
type Push struct {
	Time    time.Time // zero if unknown
	Job     int64     // a number that rises with each pipeline; 0 if unknown
	Attempt int64     // of that job
}

// A job is what a CI system says of the one that is running.
type job struct {
	branch      string
	pullRequest int
	commit      string // that it was started for
	authored    string // the pull request's own head, where commit is a test merge
	push        Push
}

// Locate fills in what the CI job and the current folder's repository, if there
// are such, know of a result's place in history and run does not say already.
func (run *Run) Locate(ctx context.Context, result *diffgate.Result) {
	j, head := currentJob(), result.Head.Commit
	run.PullRequest = cmp.Or(run.PullRequest, j.pullRequest)
	if result.Head.Ref == "" {
		run.Branch = cmp.Or(run.Branch, j.branch)
	}
	// A job may also check other commits, of which its push says nothing. A
	// run that failed early names none.
	if j.commit != "" && (head == j.commit || head == j.authored || head == "") {
		j.push.Time = cmp.Or(run.Push.Time, j.push.Time)
		run.Push = j.push
		if own := cmp.Or(j.authored, j.commit); own != head {
			run.Commit = own
		}
	}
	commit := cmp.Or(run.Commit, head)
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return
	}
	defer repo.Close()
	if !git.IsObjectID(commit) {
		return
	}
	run.Ancestors = firstParents(ctx, repo, commit)
	if cmp.Or(run.Branch, result.Head.Ref) == "" {
		run.Branch = branchOf(ctx, repo, commit)
	}
	if j.commit == "" && run.Push.Time.IsZero() && wasForcedTo(ctx, repo, cmp.Or(run.Branch, result.Head.Ref), commit) {
		run.Push.Time = time.Now()
	}
}

func firstParents(ctx context.Context, repo *git.Repo, commit string) (ancestors []string) {
	listed, err := repo.Run(ctx, "rev-list", "--first-parent", "--max-count="+strconv.Itoa(MaxAncestors), commit, "--")
	if err != nil || listed == "" {
		return nil
	}
	chain := strings.Fields(listed)
	// At the edge of a shallow clone only the commit itself names its parent.
	if last, err := repo.Describe(chain[len(chain)-1]); err == nil && len(last.Parents) > 0 {
		chain = append(chain, last.Parents[0])
	}
	return chain[1:]
}

// branchOf returns the checked-out branch if it holds a commit, else the one
// branch that ends in it, else "".
func branchOf(ctx context.Context, repo *git.Repo, commit string) string {
	if branch := repo.Branch(ctx); branch != "" && isAncestor(ctx, repo, commit, "HEAD") {
		return branch
	}
	listed, _ := repo.Run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--points-at", commit, "refs/heads/")
	if names := strings.Fields(listed); len(names) == 1 {
		return names[0]
	}
	return ""
}

// wasForcedTo reports whether a branch, on the remote if it is there, was last
// moved to a commit from one that is not its ancestor.
func wasForcedTo(ctx context.Context, repo *git.Repo, branch, commit string) bool {
	ref := "refs/remotes/" + repo.Remote(ctx) + "/" + branch
	if repo.Resolve(ctx, ref) == "" {
		ref = "refs/heads/" + branch
	}
	before := repo.Resolve(ctx, ref+"@{1}")
	return before != "" && repo.Resolve(ctx, ref) == commit && !isAncestor(ctx, repo, before, commit)
}

func isAncestor(ctx context.Context, repo *git.Repo, ancestor, commit string) bool {
	_, err := repo.Run(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

func currentJob() job {
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(os.Getenv(name), 10, 64) // 0 stands for unknown
		return max(n, 0)
	}
	switch {
	case os.Getenv("GITHUB_EVENT_NAME") != "":
		j := githubJob()
		j.push.Job, j.push.Attempt = number("GITHUB_RUN_ID"), number("GITHUB_RUN_ATTEMPT")
		return j
	case os.Getenv("GITLAB_CI") != "":
		created, _ := time.Parse(time.RFC3339, os.Getenv("CI_PIPELINE_CREATED_AT"))
		return job{
			branch:      cmp.Or(os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), os.Getenv("CI_COMMIT_BRANCH")),
			pullRequest: int(number("CI_MERGE_REQUEST_IID")),
			commit:      os.Getenv("CI_COMMIT_SHA"), authored: os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
			push: Push{Time: created},
		}
	case os.Getenv("BUILDKITE") != "":
		j := job{branch: os.Getenv("BUILDKITE_BRANCH"), pullRequest: int(number("BUILDKITE_PULL_REQUEST")), commit: os.Getenv("BUILDKITE_COMMIT")}
		// A rebuild of an old commit gets a new number.
		j.push.Job = cmp.Or(number("BUILDKITE_REBUILT_FROM_BUILD_NUMBER"), number("BUILDKITE_BUILD_NUMBER"))
		return j
	}
	return job{}
}

func githubJob() job {
	var event struct {
		PullRequest struct {
			Number    int
			Head      struct{ SHA string }
			UpdatedAt time.Time `json:"updated_at"`
		} `json:"pull_request"`
		Repository struct {
			PushedAt json.RawMessage `json:"pushed_at"` // a number only in a push's event
		}
	}
	name := os.Getenv("GITHUB_EVENT_NAME")
	if name == "workflow_run" {
		return job{} // its branch and commit are the default branch's, not the result's
	}
	// What the event does not say stays unknown.
	payload, _ := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	_ = json.Unmarshal(payload, &event)
	pull := event.PullRequest
	j := job{branch: os.Getenv("GITHUB_HEAD_REF"), pullRequest: pull.Number, commit: os.Getenv("GITHUB_SHA"), authored: pull.Head.SHA}
	j.push.Time = pull.UpdatedAt
	if pushed, ok := strings.CutPrefix(os.Getenv("GITHUB_REF"), "refs/heads/"); ok && j.branch == "" {
		j.branch = pushed
	}
	if seconds, err := strconv.ParseInt(string(event.Repository.PushedAt), 10, 64); err == nil && name == "push" {
		j.push.Time = time.Unix(seconds, 0)
	}
	return j
}
