package git

// Uncommitted work becomes a tree object by way of a copy of the index and an
// object folder of our own, the overlay. From there on it is like any commit,
// and the repository has not been written to.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxUntrackedSize is the size past which an untracked file is taken for data
// and left out of the work tree's snapshot.
const MaxUntrackedSize = 32 << 20

// A status says how the work tree differs from the index.
type status struct {
	taken      time.Time
	dirty      bool
	incomplete bool // git does not look at some files, as in a sparse checkout
	unmerged   bool
	nested     []string // untracked repositories
	large      []string
}

// Index returns the snapshot of what would be committed.
func (r *Repo) Index(ctx context.Context) (*Snapshot, error) {
	r.listIgnoredMeanwhile()
	tree, err := r.writeTree(ctx, nil)
	if err != nil {
		if st, _ := r.readStatus(ctx); st != nil && st.unmerged {
			err = errors.New("the index has unmerged files: resolve the conflicts and git add them")
		}
		return nil, err
	}
	return r.snapshot(ctx, tree, (*Repo).submoduleCommit)
}

// Worktree returns the snapshot of the work tree, with the untracked files
// that git does not ignore.
func (r *Repo) Worktree(ctx context.Context) (*Snapshot, error) {
	r.listIgnoredMeanwhile()
	st, err := r.readStatus(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := r.writeTree(ctx, st)
	if err != nil {
		return nil, err
	}
	s, err := r.snapshot(ctx, tree, func(sub *Repo, ctx context.Context, commit string) (*Snapshot, error) {
		if sub.Root == r.Root { // not checked out, though its objects are there
			return sub.Commit(ctx, "")
		}
		return sub.Worktree(ctx)
	})
	if err != nil {
		return nil, err
	}
	s.inWorktree, s.Skipped = !st.incomplete, st.large
	return s, nil
}

// listIgnoredMeanwhile starts a walk that most runs need next, on a processor
// that would idle while the status is read.
func (r *Repo) listIgnoredMeanwhile() { r.listing.Go(func() { r.ignored() }) }

func (r *Repo) readStatus(ctx context.Context) (*status, error) {
	r.mu.Lock()
	st := r.status
	r.mu.Unlock()
	if st != nil {
		return st, nil
	}
	st = &status{taken: time.Now()}
	out, err := run(r.command(ctx, []string{"GIT_INDEX_FILE=" + r.index},
		"ls-files", "-z", "-v", "--cached", "--modified", "--others", "--exclude-standard"), nil)
	if err != nil {
		return nil, err
	}
	for _, line := range records(out) {
		switch tag, name := line[0], line[2:]; {
		case tag == 'H':
		case tag == 'S' || tag >= 'a':
			st.incomplete = true
		case tag == '?' && strings.HasSuffix(name, "/"):
			st.nested = append(st.nested, name)
		case tag == '?' && r.isLarge(name):
			st.large = append(st.large, name)
		default:
			st.dirty = true
			st.unmerged = st.unmerged || tag == 'M'
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = st
	return st, nil
}

func (r *Repo) isLarge(name string) bool {
	info, err := os.Lstat(filepath.Join(r.Root, name))
	return err == nil && info.Size() > MaxUntrackedSize
}

// writeTree stores the index as a tree, with the work tree's edits if given a status.
func (r *Repo) writeTree(ctx context.Context, st *status) (string, error) {
	index, err := r.copyIndex()
	if err != nil {
		return "", fmt.Errorf("cannot copy the index: %w; free some space or point TMPDIR elsewhere", err)
	}
	env := []string{"GIT_INDEX_FILE=" + index}
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.looseCompression=0", "-c", "core.fsync=none"}
	if st != nil && st.dirty {
		add := append(slices.Clone(settings), "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul")
		if st.incomplete {
			add = append(add, "--sparse")
		}
		paths := ".\x00"
		for _, name := range slices.Concat(st.nested, st.large) {
			paths += ":(exclude,literal)" + name + "\x00"
		}
		if _, err := run(r.command(ctx, env, add...), []byte(paths)); err != nil {
			return "", fmt.Errorf("cannot read the work tree: %w", err)
		}
	}
	out, err := run(r.command(ctx, env, append(settings, "write-tree", "--missing-ok")...), nil)
	return strings.TrimSpace(string(out)), err
}

// copyIndex also sets up the overlay.
func (r *Repo) copyIndex() (string, error) {
	dir, err := r.scratch.Dir()
	if err != nil {
		return "", err
	}
	r.mu.Lock()
	first := r.overlay == ""
	if first {
		r.overlay = dir
	}
	r.mu.Unlock()
	if first {
		// A reader that is running does not know of the overlay.
		r.blobs.mu.Lock()
		r.blobs.close()
		r.blobs.mu.Unlock()
	}

	index := filepath.Join(dir, "index")
	info, err := os.Stat(r.index)
	if os.IsNotExist(err) {
		return index, nil
	}
	data, err := os.ReadFile(r.index)
	if err == nil {
		err = os.WriteFile(index, data, 0o600)
	}
	if err != nil {
		return "", err
	}
	// By the index's time git knows which files it must read to see an edit.
	return index, os.Chtimes(index, info.ModTime(), info.ModTime())
}

func (r *Repo) overlayEnv() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.overlay == "" {
		return nil
	}
	objects := r.objects
	if strings.ContainsRune(objects, os.PathListSeparator) {
		objects = strconv.Quote(objects)
	}
	return []string{"GIT_OBJECT_DIRECTORY=" + r.overlay, "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + objects}
}

// matchesWorktree reports whether the work tree holds exactly this snapshot.
func (s *Snapshot) matchesWorktree(ctx context.Context) bool {
	if s.inWorktree || s.isDerived || len(s.submodules) > 0 {
		return s.inWorktree
	}
	st, err := s.repo.readStatus(ctx)
	if err != nil || st.dirty || st.incomplete || len(st.large) > 0 {
		return false
	}
	_, err = run(s.repo.command(ctx, []string{"GIT_INDEX_FILE=" + s.repo.index}, "diff-index", "--cached", "--quiet", s.Tree, "--"), nil)
	return err == nil
}

// Touched returns those of the named files that a tool may have seen in
// another state than the snapshot's, because they were written since.
func (s *Snapshot) Touched(names func() []string) []string {
	if !s.layout.isWorktree.Load() {
		return nil
	}
	s.repo.mu.Lock()
	taken := s.repo.status.taken
	s.repo.mu.Unlock()
	var touched []string
	for _, name := range names() {
		if s.Entry(name) == nil {
			continue
		}
		info, err := os.Lstat(filepath.Join(s.repo.Root, name))
		// A time in the future is an archive's or another machine's, not an edit.
		if err != nil || info.ModTime().After(taken) && time.Until(info.ModTime()) < time.Second {
			touched = append(touched, name)
		}
	}
	return touched
}

// DiffersOnDisk reports whether the work tree's file is no longer the snapshot's.
func (s *Snapshot) DiffersOnDisk(ctx context.Context, name string) bool {
	entry := s.Entry(name)
	id, err := entry.repo.Run(ctx, "hash-object", "--", filepath.Join(s.repo.Root, name))
	return err != nil || id != entry.ID
}
