package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Repo is a git repository in a temporary folder.
type Repo struct {
	Dir string
	t   testing.TB
}

// Files maps paths to contents.
type Files = map[string]string

// NewRepo makes a repository with no commit, on the branch main.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{Dir: dir, t: t}
	r.Git("init", "-q", "-b", "main")
	return r
}

// NewChange commits base on main and head on top of it, on the branch topic.
func NewChange(t testing.TB, base, head Files) *Repo {
	t.Helper()
	r := NewRepo(t)
	r.Commit(base)
	r.Git("checkout", "-q", "-b", "topic")
	r.Commit(head)
	return r
}

// Write writes files into the work tree. Empty contents delete a file.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, text := range files {
		path := filepath.Join(r.Dir, filepath.FromSlash(name))
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && text == "" {
			err = os.Remove(path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			r.t.Fatal(err)
		}
	}
}

// Commit writes files, commits the whole work tree and returns the commit's id.
func (r *Repo) Commit(files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", "change")
	return r.Git("rev-parse", "HEAD")
}

// Git runs git and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = r.Dir, Environ()
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Environ returns the environment without the user's git settings and without
// the signs of a CI job or a hook.
func Environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return slices.ContainsFunc(
			[]string{"GIT_", "GITHUB_", "GITLAB_", "BUILDKITE", "CI=", "CI_", "PRE_COMMIT", "DIFFGATE_"},
			func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
	})
	return append(env,
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
}

// Isolate gives the test's own process the environment of [Environ]. Call it
// from TestMain. CI stays set, since a missing tool must then fail.
func Isolate() {
	env, ci := Environ(), os.Getenv("CI")
	os.Clearenv()
	for _, pair := range append(env, "CI="+ci) {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value) // it came from the environment
	}
}

// Clone clones the repository, as from a server.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	r.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	r.Git("config", "uploadpack.allowFilter", "true")
	clone := &Repo{Dir: r.t.TempDir(), t: r.t}
	clone.Git(slices.Concat([]string{"clone", "-q"}, flags, []string{"file://" + r.Dir, "."})...)
	return clone
}

// State returns the name, time and size of everything in the repository's
// folder, git's own files too, and so changes if anything is written there.
func (r *Repo) State() (state []string) {
	r.t.Helper()
	err := filepath.Walk(r.Dir, func(path string, info os.FileInfo, err error) error {
		switch {
		case err != nil:
		case info.IsDir() || strings.Contains(path, filepath.Join(".git", "objects")):
			state = append(state, path) // git refreshes the times of objects that it would have written
		default:
			state = append(state, fmt.Sprint(path, info.ModTime(), info.Size()))
		}
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return state
}
