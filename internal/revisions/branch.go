package revisions

import (
	"errors"
	"os"
	"slices"
	"strings"
)

// The names that a default branch is known by. The second kind also names
// other branches, so it counts only where the remote cannot be asked.
var (
	usualNames = []string{"main", "master"}
	otherNames = []string{"trunk", "develop", "development", "devel", "dev", "mainline", "default"}
)

var errNoDefaultBranch = errors.New("cannot tell the base: there is no main, master, trunk or develop branch, and no remote names a default one; name it with --base")

// A branch is a default branch.
type branch struct {
	name   string // "main"
	ref    string // "origin/main"
	commit string
}

// fromBranches finds the base when neither a flag nor a job names one.
func (c *chooser) fromBranches() (Base, error) {
	main, ok := c.defaultBranch()
	if !ok {
		return Base{}, errNoDefaultBranch
	}
	base, err := c.fromDefaultBranch(main)
	if err != nil {
		return base, err
	}
	// In a fork, origin's default branch lags the project's. In a project that
	// has left its upstream, it is the other way round.
	for _, remote := range c.otherRemotes(main.name) {
		if theirs, ok := c.knownDefault(remote, append([]string{main.name}, usualNames...)); ok {
			if other, err := c.forkFrom(theirs.commit, theirs.ref, "the default branch of "+remote); err == nil {
				base = c.nearer(base, other)
			}
		}
	}
	return base, nil
}

func (c *chooser) fromDefaultBranch(main branch) (Base, error) {
	if main.name != c.branch {
		return c.forkFrom(main.commit, main.ref, "the default branch")
	}
	upstream, _ := c.Run(c.ctx, "for-each-ref", "--format=%(upstream:short)", "refs/heads/"+c.branch)
	if commit := c.Resolve(c.ctx, c.branch+"@{upstream}"); commit != "" {
		return c.forkFrom(commit, upstream, "the upstream of "+c.branch)
	}
	if os.Getenv("PRE_COMMIT_REMOTE_NAME") != "" {
		return Base{Commits: []string{""}, Reason: "the first push of " + c.branch}, nil
	}
	return Base{append([]string{c.head}, c.merging...), "HEAD", c.branch + " is the default branch and has no upstream"}, nil
}

// otherRemotes returns those besides the first that may hold the project
// itself: one named upstream, and those that the branches follow. Any other may
// be a colleague's or a deployment's, and hold the very change.
func (c *chooser) otherRemotes(defaultBranch string) []string {
	out, _ := c.Run(c.ctx, "remote")
	remotes := strings.Fields(out)
	if len(remotes) < 2 {
		return nil
	}
	wanted := []string{"upstream"}
	for _, name := range []string{defaultBranch, c.branch} {
		followed, _ := c.Run(c.ctx, "config", "--get", "branch."+name+".remote")
		wanted = append(wanted, followed)
	}
	first := c.Remote(c.ctx)
	return slices.DeleteFunc(remotes, func(remote string) bool { return remote == first || !slices.Contains(wanted, remote) })
}

// nearer returns the other base if it is the later, so that less is blamed on the head.
func (c *chooser) nearer(base, other Base) Base {
	if len(base.Commits) == 1 && len(other.Commits) == 1 && base.Commits[0] != other.Commits[0] &&
		c.IsAncestor(c.ctx, base.Commits[0], other.Commits[0]) {
		return other
	}
	return base
}

func (c *chooser) defaultBranch() (branch, bool) {
	if main, ok := c.remoteDefault(); ok {
		return main, true
	}
	return c.localDefault(slices.Concat(usualNames, otherNames))
}

func (c *chooser) remoteDefault() (branch, bool) {
	remote := c.Remote(c.ctx)
	if remote == "" {
		return branch{}, false
	}
	if main, ok := c.knownDefault(remote, usualNames); ok {
		return main, true
	}
	if _, ok := c.localDefault(usualNames); ok && !c.IsShallow() {
		return branch{}, false // no need for the network
	}
	// A clone of one branch knows nothing of the others.
	if name := c.RemoteDefaultBranch(c.ctx); name != "" {
		if commit, err := c.RemoteTip(c.ctx, name); err == nil {
			return branch{name, remote + "/" + name, commit}, true
		}
	}
	return c.knownDefault(remote, otherNames)
}

// knownDefault returns a remote's default branch as far as this clone knows it:
// the one that its HEAD names, or else the first of the names.
func (c *chooser) knownDefault(remote string, names []string) (branch, bool) {
	prefix := "refs/remotes/" + remote + "/"
	target, _ := c.Run(c.ctx, "symbolic-ref", "--quiet", prefix+"HEAD")
	for _, name := range append([]string{strings.TrimPrefix(target, prefix)}, names...) {
		if commit := c.Resolve(c.ctx, prefix+name); commit != "" {
			return branch{name, remote + "/" + name, commit}, true
		}
	}
	return branch{}, false
}

func (c *chooser) localDefault(names []string) (branch, bool) {
	for _, name := range names {
		if commit := c.Resolve(c.ctx, "refs/heads/"+name); commit != "" {
			return branch{name, name, commit}, true
		}
	}
	return branch{}, false
}
