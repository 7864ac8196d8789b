// Package scratch keeps a run's temporary files in one folder, and removes
// the folders that killed runs left behind.
package scratch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	prefix   = "diffgate-run-"
	lockName = "lock"

	// A folder this young may belong to a run that has yet to lock it.
	lockGrace = 2 * time.Second
)

// An Area is a temporary folder, made on first use. The zero value is ready.
type Area struct {
	once sync.Once
	dir  string
	lock *flock.Flock
	err  error
}

// Dir makes a new, empty folder in the area.
func (a *Area) Dir() (string, error) {
	a.once.Do(func() { a.err = a.create() })
	dir, err := "", a.err
	if err == nil {
		dir, err = os.MkdirTemp(a.dir, "")
	}
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w; free some space or point TMPDIR elsewhere", err)
	}
	return dir, nil
}

func (a *Area) create() error {
	// Tools print resolved, absolute paths, which must be recognised later.
	parent, err := filepath.Abs(os.TempDir())
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err != nil {
		return err
	}
	sweep(parent)
	if a.dir, err = os.MkdirTemp(parent, prefix); err != nil {
		return err
	}
	a.lock = flock.New(filepath.Join(a.dir, lockName))
	_, _ = a.lock.TryLock() // where locks do not work, no sweep gets one either
	return nil
}

// Remove deletes the area.
func (a *Area) Remove() {
	if a.dir != "" {
		_ = a.lock.Close()
		removeAll(a.dir)
	}
}

// sweep removes the areas whose owners no longer hold their locks.
func sweep(parent string) {
	folder, err := os.Open(parent)
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1)
	for _, name := range names {
		if matches, _ := filepath.Match(prefix+"*", name); !matches {
			continue
		}
		dir := filepath.Join(parent, name)
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || time.Since(info.ModTime()) < lockGrace {
			continue
		}
		lock := flock.New(filepath.Join(dir, lockName))
		abandoned, _ := lock.TryLock()
		_ = lock.Close()
		if abandoned {
			removeAll(dir)
		}
	}
}

// removeAll also removes the read-only folders that builds leave. What it
// cannot remove is left to a later sweep.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
