package git

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// deepenSteps are the fetches by which a shallow clone grows.
var deepenSteps = []string{"--deepen=16", "--deepen=128", "--deepen=1024", "--unshallow"}

// Remote returns the name of the remote that the repository came from, or "".
func (r *Repo) Remote(ctx context.Context) string {
	out, _ := r.Run(ctx, "remote")
	names := strings.Fields(out)
	if len(names) == 0 {
		return ""
	}
	return names[max(slices.Index(names, "origin"), 0)]
}

// WebURL returns the address of the remote's pages, without credentials, or "".
func (r *Repo) WebURL(ctx context.Context) string {
	address, _ := r.Run(ctx, "config", "--get", "remote.origin.url")
	return webURL(address)
}

func webURL(address string) string {
	if host, name, ok := strings.Cut(address, ":"); ok && len(host) > 1 && !strings.Contains(host, "/") && !strings.HasPrefix(name, "//") {
		address = "ssh://" + host + "/" + strings.TrimPrefix(name, "/")
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	web := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git")}
	if u.Scheme != "http" && u.Scheme != "https" {
		web.Scheme, web.Host = "https", u.Hostname()
	}
	return web.String()
}

// RemoteTip asks the remote for the commit of a branch or tag, and obtains it.
// No ref is written.
func (r *Repo) RemoteTip(ctx context.Context, name string) (string, error) {
	out, err := r.atRemote(ctx, nil, []string{"ls-remote"}, "refs/heads/"+name, "refs/tags/"+name)
	if err != nil {
		return "", err
	}
	id, _, _ := strings.Cut(out, "\t")
	if !IsObjectID(id) {
		return "", fmt.Errorf("the remote has no branch or tag %q", name)
	}
	if err := r.Obtain(ctx, id); err != nil {
		return "", err
	}
	return r.Resolve(ctx, id), nil
}

// RemoteBranches asks the remote for the names of its branches.
func (r *Repo) RemoteBranches(ctx context.Context) (names []string, err error) {
	out, err := r.atRemote(ctx, nil, []string{"ls-remote", "--heads"})
	for line := range strings.Lines(out) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "\trefs/heads/")
		names = append(names, name)
	}
	return names, err
}

// RemoteDefaultBranch asks the remote for its default branch, or returns "".
func (r *Repo) RemoteDefaultBranch(ctx context.Context) string {
	out, _ := r.atRemote(ctx, nil, []string{"ls-remote", "--symref"}, "HEAD")
	line, _, _ := strings.Cut(out, "\t")
	if branch, ok := strings.CutPrefix(line, "ref: refs/heads/"); ok {
		return branch
	}
	return ""
}

// Obtain fetches a commit that the clone lacks.
func (r *Repo) Obtain(ctx context.Context, commit string) error {
	if !IsObjectID(commit) {
		return fmt.Errorf("%q is not a commit id", commit)
	}
	if r.Resolve(ctx, commit) != "" {
		return nil
	}
	var flags []string
	if r.IsShallow() { // a depth would make a full clone shallow
		flags = []string{"--depth=1"}
	}
	err := r.fetch(ctx, nil, flags, commit)
	// Some servers give out only what a branch leads to.
	for step := 0; err != nil && r.IsShallow() && r.Deepen(ctx, step) == nil; step++ {
		if r.Resolve(ctx, commit) != "" {
			return nil
		}
	}
	if err != nil {
		return fmt.Errorf("commit %.12s is not in this clone and cannot be fetched: %w; clone with full history (fetch-depth: 0)", commit, err)
	}
	return nil
}

// Deepen fetches more history behind the tips and the remote's branches, the
// more the higher the step. It fails after the step that fetches everything.
func (r *Repo) Deepen(ctx context.Context, step int, tips ...string) error {
	if step >= len(deepenSteps) {
		return errors.New("the remote has no more history")
	}
	flags := []string{deepenSteps[step]}
	if len(tips) > 0 && r.fetch(ctx, nil, flags, tips...) == nil {
		return nil
	}
	// The remote does not know a tip that was committed here.
	return r.fetch(ctx, nil, flags, "refs/heads/*")
}

// IsPartial reports whether the clone fetches files only when it needs them.
func (r *Repo) IsPartial() bool {
	packs, _ := os.ReadDir(filepath.Join(r.objects, "pack"))
	return slices.ContainsFunc(packs, func(pack os.DirEntry) bool { return strings.HasSuffix(pack.Name(), ".promisor") })
}

// fetchPromised gets, in one request, the files of a tree that a partial clone
// lacks. If it fails, git asks for them one by one.
func (r *Repo) fetchPromised(ctx context.Context, tree string) {
	if !r.IsPartial() {
		return
	}
	out, _ := r.Run(ctx, "rev-list", "--objects", "--no-object-names", "--missing=print", tree)
	var missing []byte
	for line := range strings.Lines(out + "\n") {
		if id, ok := strings.CutPrefix(line, "?"); ok {
			missing = append(missing, id...)
		}
	}
	if missing != nil {
		_ = r.fetch(ctx, missing, []string{"--filter=blob:none", "--stdin"})
	}
}

func (r *Repo) fetch(ctx context.Context, stdin []byte, flags []string, wanted ...string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"}
	if stdin != nil {
		args = append([]string{"-c", "fetch.negotiationAlgorithm=noop"}, args...)
	}
	if slices.Contains(wanted, "refs/heads/*") {
		// A pattern without a destination is refused, and one would write refs.
		branches, err := r.RemoteBranches(ctx)
		if err != nil {
			return err
		}
		for _, name := range branches {
			stdin = append(stdin, "refs/heads/"+name+"\n"...)
		}
		args, wanted = append(args, "--stdin"), nil
	}
	_, err := r.atRemote(ctx, stdin, slices.Concat(args, []string{"--refmap="}, flags), wanted...)
	return err
}

// atRemote runs a command that talks to the remote. What it fetches goes into
// the repository, not the overlay.
func (r *Repo) atRemote(ctx context.Context, stdin []byte, args []string, names ...string) (string, error) {
	remote := r.Remote(ctx)
	if remote == "" {
		return "", errors.New("the repository has no remote")
	}
	args = slices.Concat(args, []string{"--end-of-options", remote}, names)
	var failures []error
	for _, settings := range r.waysToRemote(ctx, remote) {
		out, err := run(command(ctx, r.Root, slices.Concat(r.env, asEnviron(settings)), args), stdin)
		if err == nil {
			return string(out), nil
		}
		failures = append(failures, err)
	}
	return "", errors.Join(failures...)
}
