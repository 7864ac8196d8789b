package revisions

import (
	"errors"
	"os"
	"strings"
)

// A branch is a default branch.
type branch struct {
	name   string // "main"
	ref    string // "origin/main"
	commit string
}

// unaided finds the base when no flag names one.
func (c *chooser) unaided() (Base, error) {
	if base, found, err := c.fromCI(); found || err != nil {
		return base, err
	}
	main, ok := c.remoteDefault()
	if !ok {
		main, ok = c.localDefault()
	}
	switch {
	case !ok:
		return Base{}, errors.New("cannot tell the base: there is no main or master branch, and no remote names a default one; name it with --base")
	case main.name != c.branch:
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

func (c *chooser) remoteDefault() (branch, bool) {
	remote := c.Remote(c.ctx)
	if remote == "" {
		return branch{}, false
	}
	prefix := "refs/remotes/" + remote + "/"
	target, _ := c.Run(c.ctx, "symbolic-ref", "--quiet", prefix+"HEAD")
	for _, name := range []string{strings.TrimPrefix(target, prefix), "main", "master"} {
		if commit := c.Resolve(c.ctx, prefix+name); commit != "" {
			return branch{name, remote + "/" + name, commit}, true
		}
	}
	if _, ok := c.localDefault(); ok && !c.IsShallow() {
		return branch{}, false // no need for the network
	}
	// A clone of one branch knows nothing of the others.
	if name := c.RemoteDefaultBranch(c.ctx); name != "" {
		if commit, err := c.RemoteTip(c.ctx, name); err == nil {
			return branch{name, remote + "/" + name, commit}, true
		}
	}
	return branch{}, false
}

func (c *chooser) localDefault() (branch, bool) {
	for _, name := range []string{"main", "master"} {
		if commit := c.Resolve(c.ctx, "refs/heads/"+name); commit != "" {
			return branch{name, name, commit}, true
		}
	}
	return branch{}, false
}
