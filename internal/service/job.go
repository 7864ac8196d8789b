package service

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cienv"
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

// Locate fills in what the CI job and the current folder's repository, if there
// are such, know of a result's place in history and run does not say already.
func (run *Run) Locate(ctx context.Context, result *diffgate.Result) {
	job, _ := cienv.Current() // what a damaged event does not say stays unknown
	job, head := cmp.Or(job, &cienv.Job{}), result.Head.Commit
	run.PullRequest = cmp.Or(run.PullRequest, job.Number)
	if result.Head.Ref == "" {
		run.Branch = cmp.Or(run.Branch, job.Branch)
	}
	// A job may also check other commits, of which its push says nothing. A
	// run that failed early names none.
	if own := cmp.Or(job.Tip, job.Commit); own != "" && (head == job.Commit || head == own || head == "") {
		run.Push = Push{cmp.Or(run.Push.Time, job.Pushed), job.Pipeline, job.Attempt}
		if own != head {
			run.Commit = own
		}
	}
	commit := cmp.Or(run.Commit, head)
	repo, err := cienv.GitAccess().Open(ctx, ".")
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
	if job.Commit == "" && run.Push.Time.IsZero() && wasForcedTo(ctx, repo, cmp.Or(run.Branch, result.Head.Ref), commit) {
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
	if branch := repo.Branch(ctx); branch != "" && repo.IsAncestor(ctx, commit, "HEAD") {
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
	return before != "" && repo.Resolve(ctx, ref) == commit && !repo.IsAncestor(ctx, before, commit)
}
