package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Tags lists the repository's tags, as a file of packed references has them.
// If git cannot list them, there are none.
func (s *Snapshot) Tags(ctx context.Context) string {
	out, _ := run(s.repo.command(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"), nil)
	return string(out)
}

// InitAt makes a copy of the snapshot a repository whose HEAD is a commit. It
// borrows the objects and has the tags, but none of the settings, hooks or
// remotes, and nothing that is done in it reaches the real repository.
func (s *Snapshot) InitAt(ctx context.Context, dir, commit string) error {
	config := "[core]\nrepositoryformatversion = 0\n"
	if s.repo.sha256 {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	files := map[string]string{"config": config, "HEAD": commit + "\n", "packed-refs": s.Tags(ctx), "objects/info/alternates": s.repo.objects + "\n"}
	if commit == "" {
		files["HEAD"] = "ref: refs/heads/main\n"
	}
	if shallow, err := os.ReadFile(filepath.Join(filepath.Dir(s.repo.objects), "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	gitDir := filepath.Join(dir, ".git")
	err := errors.Join(os.MkdirAll(filepath.Join(gitDir, "objects", "info"), 0o755), os.Mkdir(filepath.Join(gitDir, "refs"), 0o755))
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(gitDir, name), []byte(text), 0o644))
	}
	if err != nil || commit == "" {
		return err
	}
	inCopy := func(args ...string) (string, error) {
		out, err := run(command(ctx, dir, append(Environ(), "GIT_DIR="+gitDir), args), nil)
		return strings.TrimSpace(string(out)), err
	}
	if _, err := inCopy("read-tree", commit); err != nil {
		return err
	}
	// Without the files' times the index makes all of them look edited.
	_, _ = inCopy("update-index", "-q", "--refresh") // it fails where some really are
	for name, inner := range s.submodules {
		innerDir := filepath.Join(dir, name)
		if real, _ := filepath.EvalSymlinks(innerDir); inner == nil || real != innerDir || inGitFolder(name) {
			continue
		}
		// A submodule that only the work tree has is in no commit.
		if innerCommit, unknown := inCopy("rev-parse", "--verify", commit+":"+name); unknown == nil {
			err = errors.Join(err, inner.InitAt(ctx, innerDir, innerCommit))
		}
	}
	return err
}
