// Package revisions decides what a run compares: from the flags, else from a
// hook's or a CI job's environment, else from the repository's branches.
package revisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/git"
)

// A Request is what the user asked for.
type Request struct {
	Base, Head string
	Staged     bool
}

// A Kind is where the head's files come from.
type Kind int

// The kinds of head.
const (
	Worktree Kind = iota
	Index
	Commit
)

// A Choice is the two sides.
type Choice struct {
	Kind    Kind
	Head    string // HEAD for an index or work tree; empty before the first commit
	HeadRef string
	Base

	// Backlog says that the job has no change to judge, so that it is to report
	// all the findings of the head.
	Backlog bool

	// Notice bears on the comparison, or is empty.
	Notice string
}

// NoticeIfEmpty returns what to say if the two sides turn out to hold the same
// files because the head is its own base. That would be a pass for nothing.
func (c *Choice) NoticeIfEmpty() string {
	if c.Kind == Index || !c.isItsOwnBase() {
		return ""
	}
	return "nothing was compared, since the head is its own base: name an earlier one with --base, or list the existing findings with --all"
}

func (c *Choice) isItsOwnBase() bool {
	return c.Head != "" && slices.Equal(c.Commits, []string{c.Head})
}

// A Base is what the head is compared with.
type Base struct {
	// Commits has several where the head joins several lines of history: a
	// finding is new only if it is new against each. "" is the empty tree.
	Commits []string
	Ref     string
	Reason  string
}

type chooser struct {
	*git.Repo
	ctx     context.Context
	head    string
	branch  string   // that the head is the tip of, if known
	merging []string // commits that are being merged into head

	job *cienv.Job // nil outside CI
}

// Choose finds the two sides, and fetches what a shallow clone lacks of them.
func Choose(ctx context.Context, repo *git.Repo, request Request) (*Choice, error) {
	if request.Staged && request.Head != "" {
		return nil, errors.New("--head and --staged name two different heads: give one")
	}
	if err := cienv.RefuseUnsafeEvent(request.Base != ""); err != nil {
		return nil, err
	}
	job, jobErr := cienv.Current()
	c := &chooser{Repo: repo, ctx: ctx, head: repo.Resolve(ctx, "HEAD"), branch: repo.Branch(ctx), job: job}
	request, note := c.heedPreCommit(request)
	choice, err := c.chooseHead(request)
	if err != nil {
		return nil, err
	}
	switch pushedFrom := os.Getenv("PRE_COMMIT_FROM_REF"); {
	case request.Base != "" && request.Base == pushedFrom:
		choice.Base, err = c.sincePush(request.Base)
	case request.Base != "":
		choice.Base, err = c.forkFromNamed(request.Base, "")
	case c.head == "":
		choice.Base = Base{Commits: []string{""}, Reason: "there is no commit yet"}
	case request.Staged && len(c.merging) > 0:
		choice.Base = Base{append([]string{c.head}, c.merging...), "HEAD", "and the commits being merged: a finding must be new against each"}
	case request.Staged:
		choice.Base = Base{[]string{c.head}, "HEAD", "the last commit"}
	case jobErr != nil:
		err = fmt.Errorf("%w; name the base with --base", jobErr)
	case job != nil:
		err = c.chooseInCI(choice)
	default:
		choice.Base, err = c.fromBranches()
	}
	choice.Reason += note
	return choice, cmp.Or(ctx.Err(), err)
}

func (c *chooser) chooseHead(request Request) (*Choice, error) {
	if request.Head == "" {
		c.merging = append(c.MergeHeads(), automaticMergeHeads()...)
		slices.Sort(c.merging)
		c.merging = slices.Compact(c.merging)
		choice := &Choice{Kind: Worktree, Head: c.head, HeadRef: c.branch}
		if c.job != nil {
			choice.HeadRef = cmp.Or(c.job.Branch, c.branch)
		}
		if request.Staged {
			choice.Kind = Index
		}
		return choice, nil
	}
	commit, err := c.find(request.Head, false)
	if err != nil {
		return nil, fmt.Errorf("unknown head: %w", err)
	}
	switch full, _ := c.Run(c.ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", request.Head); {
	case strings.HasPrefix(full, "refs/heads/"):
		c.branch = strings.TrimPrefix(full, "refs/heads/")
	case commit != c.head:
		c.branch = ""
	}
	c.head = commit
	return &Choice{Kind: Commit, Head: commit, HeadRef: c.branch}, nil
}

// find resolves a revision, here or on the remote. With fresh, a branch is
// first asked of the remote, since a CI machine's copy may be stale.
func (c *chooser) find(name string, fresh bool) (string, error) {
	if fresh {
		if commit, err := c.RemoteTip(c.ctx, name); err == nil {
			return commit, nil
		}
	} else if commit := c.Resolve(c.ctx, name); commit != "" {
		return commit, nil
	}
	remote := c.Remote(c.ctx)
	if commit := cmp.Or(c.Resolve(c.ctx, "refs/remotes/"+remote+"/"+name), c.Resolve(c.ctx, name)); commit != "" {
		return commit, nil
	}
	if remote != "" && git.IsObjectID(name) {
		return name, c.Obtain(c.ctx, name)
	}
	if remote != "" && (c.IsShallow() || c.job != nil) {
		if commit, err := c.RemoteTip(c.ctx, strings.TrimPrefix(name, remote+"/")); err == nil {
			return commit, nil
		}
		// Such as HEAD~3, or a short id.
		mayBeOlder := strings.ContainsAny(name, "~^") || strings.Trim(name, "0123456789abcdef") == ""
		for step := 0; mayBeOlder && c.IsShallow() && c.Deepen(c.ctx, step, c.head) == nil; step++ {
			if commit := c.Resolve(c.ctx, name); commit != "" {
				return commit, nil
			}
		}
	}
	return "", fmt.Errorf("%q names no commit in this repository: check the spelling, or fetch it first", name)
}

// forkFromNamed compares with the merge base of the head and a revision. A
// role says what the revision is to a CI job.
func (c *chooser) forkFromNamed(name, role string) (Base, error) {
	if name == "HEAD" && c.head == "" {
		return Base{Commits: []string{""}, Reason: "there is no commit yet"}, nil
	}
	commit, err := c.find(name, role != "" && !git.IsObjectID(name))
	if err != nil {
		return Base{}, fmt.Errorf("unknown base: %w", err)
	}
	return c.forkFrom(commit, name, cmp.Or(role, "as --base says"))
}

func (c *chooser) forkFrom(commit, ref, role string) (Base, error) {
	if c.head == "" {
		return Base{[]string{commit}, ref, role}, nil
	}
	bases, err := c.MergeBases(c.ctx, commit, append([]string{c.head}, c.merging...)...)
	if err == nil && len(bases) == 0 {
		err = fmt.Errorf("the head and %s share no history: choose another base and name it with --base", ref)
	}
	if !slices.Equal(bases, []string{commit}) {
		role = "the merge base; " + role
	}
	return Base{bases, ref, role}, err
}
