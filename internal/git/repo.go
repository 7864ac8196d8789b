// Package git reads a repository through the git program. It uses plumbing
// and explicit flags, so that no setting changes an answer, and it writes only
// to a scratch area, except to fetch history that a clone lacks.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/tool/scratch"
)

// A Repo is a repository with a work tree. Its methods may be called
// concurrently, except those that fetch.
type Repo struct {
	Root string // the work tree, absolute and without symbolic links

	gitDir  string
	objects string
	index   string // the one being committed, in a hook
	sha256  bool
	env     []string
	access  Access

	scratch scratch.Area
	blobs   blobReader

	mu         sync.Mutex
	submodules map[string]*Repo // nil for one that is not checked out
	overlay    string           // an object folder for uncommitted work, once there is some
	status     *status

	listing      sync.WaitGroup // of the ignored files, ahead of need
	ignoredMu    sync.Mutex
	ignoredNames []string // nil until listed
	lookups      sync.Map // the *Entry of each lookup; they depend on the ignored files
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) { return Access{}.Open(ctx, dir) }

// Open finds the repository that holds dir, and uses it with this access.
func (a Access) Open(ctx context.Context, dir string) (*Repo, error) {
	// Only this call heeds GIT_DIR and GIT_INDEX_FILE, which may be relative.
	return a.open(ctx, dir, os.Environ())
}

func (a Access) open(ctx context.Context, dir string, env []string) (*Repo, error) {
	args := []string{"rev-parse", "--path-format=absolute", "--show-toplevel", "--absolute-git-dir",
		"--git-path", "objects", "--git-path", "index", "--show-object-format"}
	if a.Trusted != "" {
		args = append([]string{"-c", "safe.directory=" + a.Trusted}, args...)
	}
	out, err := run(command(ctx, dir, append(env, "LC_ALL=C"), args), nil)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not installed: install git 2.31 or later")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		where, _ := filepath.Abs(dir)
		return nil, fmt.Errorf("%s is not in a git repository: run diffgate inside one, or start one with git init", where)
	case err != nil && strings.Contains(err.Error(), "must be run in a work tree"):
		return nil, errors.New("this repository has no work tree here: run diffgate in a checkout of it")
	case err != nil:
		return nil, err
	}
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(lines) != 5 {
		return nil, errors.New("cannot locate the repository: it needs git 2.31 or later, and a path without line breaks")
	}
	root, err := filepath.EvalSymlinks(lines[0])
	if err != nil {
		return nil, err
	}
	r := &Repo{Root: root, gitDir: lines[1], objects: lines[2], index: lines[3], sha256: lines[4] == "sha256", access: a}
	r.env = append(Environ(), "GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.Root)
	r.submodules = map[string]*Repo{}
	return r, nil
}

// Close ends the repository's helper processes and removes its temporary files.
func (r *Repo) Close() {
	r.listing.Wait()
	for _, sub := range r.submodules {
		if sub != nil {
			sub.Close()
		}
	}
	r.blobs.close()
	r.scratch.Remove()
}

// TempDir makes a folder that Close removes.
func (r *Repo) TempDir() (string, error) { return r.scratch.Dir() }

// Run runs git at the root and returns its output without the last line end.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := run(r.command(ctx, nil, args...), nil)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (r *Repo) command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	return command(ctx, r.Root, slices.Concat(r.env, r.overlayEnv(), env), args)
}

// Environ returns an environment in which git does not prompt, refresh the
// index or take options from variables.
func Environ() []string {
	env := slices.DeleteFunc(tool.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "GIT_DIFF_OPTS" || name == "GIT_EXTERNAL_DIFF" || strings.HasSuffix(name, "_PATHSPECS")
	})
	return append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
}

func command(ctx context.Context, dir string, env, args []string) *exec.Cmd {
	settings := []string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir, cmd.Env = dir, env
	return cmd
}

func run(cmd *exec.Cmd, stdin []byte) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	out, err := cmd.Output()
	if err == nil {
		return out, nil
	}
	if said := strings.TrimSpace(stderr.String()); said != "" {
		return out, fmt.Errorf("git %s: %s", subcommand(cmd.Args[1:]), said)
	}
	return out, fmt.Errorf("git %s: %w", subcommand(cmd.Args[1:]), err)
}

func subcommand(args []string) string {
	for args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// records splits the output of a command that was given -z.
func records(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}
