package revisions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/diffgate/diffgate/internal/cienv"
)

// A job is judged by what a merge would bring. For a pull request, and for a
// push to a topic branch, that is the whole branch: the two run under one check
// name, and must not disagree. Nothing merges a long-lived branch, so there it
// is what the push brought. A job that nothing was pushed for has no change,
// and reports the backlog.

// maxLongLived bounds the fetches spent on finding where a topic branch starts.
const maxLongLived = 10

func (c *chooser) chooseInCI(choice *Choice) (err error) {
	switch job := c.job; {
	case job.Base != "":
		choice.Base, err = c.exactly(job.Base, job.BaseRole)
	case job.Trigger == cienv.PullRequest:
		choice.Base, err = c.pullRequest()
	case job.Trigger == cienv.Unknown:
		return c.chooseInUnknownCI(choice)
	case !c.isOnLongLivedBranch():
		choice.Base, err = c.topic()
	case job.Trigger == cienv.Push:
		choice.Base, err = c.push()
	default: // the job may have checked out something else, such as a pull request
		choice.Base, err = c.forkFromNamed(cmp.Or(job.Branch, c.branch), "the job's branch")
	}
	if c.job.Trigger == cienv.NoChange && choice.isItsOwnBase() && !c.hasEdits(choice) {
		choice.Backlog, choice.Reason = true, "this run has no change to judge"
		choice.Notice = "this run has no change to judge, so it reports the existing findings, which do not fail it"
	}
	return err
}

// chooseInUnknownCI goes by the branches, as at a desk. On the default branch
// that would compare a commit with itself, so there the last commit is judged.
func (c *chooser) chooseInUnknownCI(choice *Choice) (err error) {
	choice.Base, err = c.fromBranches()
	switch {
	case err != nil || !choice.isItsOwnBase():
	case c.hasEdits(choice):
		choice.Reason += "; only the uncommitted edits are judged"
	default:
		choice.Base, err = c.parent()
	}
	return err
}

// hasEdits overlooks untracked files, of which any job leaves some.
func (c *chooser) hasEdits(choice *Choice) bool {
	return choice.Kind == Worktree && c.HasEdits(c.ctx, c.head)
}

// pullRequest takes the first parent of the CI's test merge. The base that an
// event names can lag it, which would blame other people's commits.
func (c *chooser) pullRequest() (Base, error) {
	info, err := c.Describe(c.head)
	if err != nil {
		return Base{}, err
	}
	if job := c.job; len(info.Parents) == 2 && c.head != job.Tip && (c.head == job.Merge || info.Parents[1] == job.Tip) {
		base, err := c.exactly(info.Parents[0], "the first parent of the pull request's merge")
		base.Ref = job.Target
		return base, err
	}
	return c.forkFromNamed(c.job.Target, "the pull request's target")
}

// isOnLongLivedBranch also settles the job's default branch, where the CI names none.
func (c *chooser) isOnLongLivedBranch() bool {
	job := c.job
	if job.DefaultBranch == "" {
		main, _ := c.defaultBranch()
		job.DefaultBranch = main.name
	}
	switch branch := cmp.Or(job.Branch, c.branch); {
	case branch == "":
		return false
	case branch == job.DefaultBranch || job.DefaultBranch == "" && slices.Contains(usualNames, branch):
		return true
	case job.IsNew || job.Forced:
		return false // its earlier tip, if any, may be out of reach
	default:
		return job.Protected || cienv.IsLongLived(branch)
	}
}

// topic compares a branch with the default branch, or with the long-lived
// branch that it left more recently.
func (c *chooser) topic() (Base, error) {
	if c.job.DefaultBranch == "" {
		return Base{}, errNoDefaultBranch
	}
	base, err := c.forkFromNamed(c.job.DefaultBranch, "the default branch")
	if err != nil || len(cienv.LongLivedPatterns()) == 0 {
		return base, err
	}
	names, _ := c.RemoteBranches(c.ctx) // without them the default branch serves
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == c.job.Branch || name == c.job.DefaultBranch || !cienv.IsLongLived(name)
	})
	// Of many release branches, the last by name are likely the live ones.
	for _, name := range names[max(len(names)-maxLongLived, 0):] {
		if other, err := c.forkFromNamed(name, "a long-lived branch"); err == nil {
			base = c.nearer(base, other)
		}
	}
	return base, nil
}

// push compares a long-lived branch with what it was before.
func (c *chooser) push() (Base, error) {
	switch job := c.job; {
	case job.IsNew:
		return Base{Commits: []string{""}, Reason: "the first push of the default branch"}, nil
	case job.Before == "" || job.Before == c.head: // as in a build that is repeated
		return c.parent()
	case job.Forced:
		return c.forkFromNamed(job.Before, "the tip before the forced push")
	case job.FastForward:
		return c.exactly(job.Before, "the tip before the push")
	}
	return c.forkFromNamed(c.job.Before, "the tip before the push")
}

// parent serves a job on a long-lived branch that is not told what was pushed.
func (c *chooser) parent() (Base, error) {
	info, err := c.Describe(c.head)
	if err != nil || len(info.Parents) == 0 {
		return Base{Commits: []string{""}, Reason: "this is the first commit"}, err
	}
	return c.exactly(info.Parents[0], "the previous commit, since the job names no base")
}

func (c *chooser) exactly(commit, reason string) (Base, error) {
	if err := c.Obtain(c.ctx, commit); err != nil {
		return Base{}, fmt.Errorf("unknown base: %w", err)
	}
	return Base{Commits: []string{commit}, Reason: reason}, nil
}
