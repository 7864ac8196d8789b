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
}

// Choose finds the two sides, and fetches what a shallow clone lacks of them.
func Choose(ctx context.Context, repo *git.Repo, request Request) (*Choice, error) {
	if request.Staged && request.Head != "" {
		return nil, errors.New("--head and --staged name two different heads: give one")
	}
	if err := refuseUnsafeEvent(request); err != nil {
		return nil, err
	}
	c := &chooser{Repo: repo, ctx: ctx, head: repo.Resolve(ctx, "HEAD"), branch: repo.Branch(ctx)}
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
	default:
		choice.Base, err = c.unaided()
	}
	choice.Reason += note
	return choice, cmp.Or(ctx.Err(), err)
}

func (c *chooser) chooseHead(request Request) (*Choice, error) {
	if request.Head == "" {
		c.merging = append(c.MergeHeads(), automaticMergeHeads()...)
		slices.Sort(c.merging)
		c.merging = slices.Compact(c.merging)
		choice := &Choice{Kind: Worktree, Head: c.head, HeadRef: cmp.Or(branchInCI(), c.branch)}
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

// automaticMergeHeads serves the pre-merge-commit hook, which runs before
// MERGE_HEAD is written.
func automaticMergeHeads() (commits []string) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if id, ok := strings.CutPrefix(name, "GITHEAD_"); ok && git.IsObjectID(id) {
			commits = append(commits, id)
		}
	}
	return commits
}

// heedPreCommit covers the runs of the pre-commit framework in which the index
// is not what is to be judged, and would pass as an empty change.
func (c *chooser) heedPreCommit(request Request) (_ Request, note string) {
	from, to := os.Getenv("PRE_COMMIT_FROM_REF"), os.Getenv("PRE_COMMIT_TO_REF")
	switch {
	case request.Base != "" || request.Head != "":
	case from != "" && to != "":
		return Request{Base: from, Head: to}, ""
	case os.Getenv("PRE_COMMIT_REMOTE_NAME") != "":
		return Request{Head: cmp.Or(os.Getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD")}, ""
	case request.Staged && os.Getenv("PRE_COMMIT") != "" && os.Getenv("GIT_INDEX_FILE") == "" && c.head != "" && !c.HasStaged(c.ctx, c.head):
		return Request{}, "; nothing is staged"
	}
	return request, ""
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
	if remote != "" && (c.IsShallow() || os.Getenv("CI") != "") {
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
		err = fmt.Errorf("the head and %s share no history: name another base with --base", ref)
	}
	if !slices.Equal(bases, []string{commit}) {
		role = "the merge base; " + role
	}
	return Base{bases, ref, role}, err
}

// sincePush compares with what a branch was before a push. After a rebase or a
// merge, what came with the default branch is not the pusher's either.
func (c *chooser) sincePush(before string) (Base, error) {
	base, err := c.forkFromNamed(before, "where the pushed commits start")
	if main, ok := c.remoteDefault(); ok && err == nil && main.commit != c.head {
		if commit := c.Resolve(c.ctx, before); commit != "" {
			if bases, err := c.MergeBases(c.ctx, c.head, commit, main.commit); err == nil && len(bases) > 0 && bases[0] != c.head {
				base.Commits = bases
			}
		}
	}
	return base, err
}
