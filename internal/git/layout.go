package git

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A layout is a snapshot's folder on disk.
type layout struct {
	mu         sync.Mutex
	dir        atomic.Pointer[string]
	isWorktree atomic.Bool
	err        error
	brought    map[string]bool // ignored files
}

// Dir returns a folder that holds the snapshot and, of the named files, the
// ignored ones. That is the work tree itself when it can be.
func (s *Snapshot) Dir(ctx context.Context, names []string) (string, error) {
	l := &s.layout
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dir.Load() == nil && l.err == nil {
		l.err = s.layOut(ctx)
	}
	if l.err != nil {
		return "", l.err
	}
	dir := *l.dir.Load()
	if l.isWorktree.Load() {
		return dir, nil
	}
	return dir, s.bringIgnored(dir, names)
}

// Roots returns the folders in which a tool may have seen the snapshot's files.
func (s *Snapshot) Roots() []string {
	if dir := s.layout.dir.Load(); dir != nil && *dir != s.repo.Root {
		return []string{*dir, s.repo.Root}
	}
	return []string{s.repo.Root}
}

func (s *Snapshot) layOut(ctx context.Context) error {
	if s.matchesWorktree(ctx) {
		s.layout.isWorktree.Store(true)
		s.layout.dir.Store(&s.repo.Root)
		return nil
	}
	dir, err := s.repo.scratch.Dir()
	if err != nil {
		return err
	}
	s.layout.brought = map[string]bool{}
	if err := s.CopyTo(ctx, dir); err != nil {
		return err
	}
	s.layout.dir.Store(&dir)
	return nil
}

// CopyTo writes the snapshot's files into dir as git stores them: no filter
// runs, and no path or link of the tree's leads a write out of dir.
func (s *Snapshot) CopyTo(ctx context.Context, dir string) error {
	w, err := newTreeWriter(dir)
	if err != nil {
		return err
	}
	defer w.close()
	byRepo := map[*Repo][]*Entry{}
	for i := range s.Entries {
		switch entry := &s.Entries[i]; {
		case entry.IsLink() || inGitFolder(entry.Path):
		case entry.data == nil:
			byRepo[entry.repo] = append(byRepo[entry.repo], entry)
		default:
			if err := w.writeEntry(entry, strings.NewReader(*entry.data)); err != nil {
				return err
			}
		}
	}
	for repo, entries := range byRepo {
		if err := repo.streamBlobs(ctx, entries, w.writeEntry); err != nil {
			return err
		}
	}
	for name := range s.submodules {
		// One that is not checked out is an empty folder.
		if !inGitFolder(name) {
			_ = w.enter(name) // a derived tree may have a file there
		}
	}
	for name, link := range s.links {
		target, err := s.Read(link)
		if err != nil {
			return err
		}
		if !inGitFolder(name) {
			w.link(name, s.linkTarget(name, string(target)))
		}
	}
	return nil
}

// inGitFolder finds the paths that git refuses to check out: a tool that runs
// git there would take settings from them.
func inGitFolder(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
}

// linkTarget makes a link that leaves the repository mean on both sides what
// it means in the work tree.
func (s *Snapshot) linkTarget(name, target string) string {
	if joined := path.Join(path.Dir(name), target); !path.IsAbs(target) && !filepath.IsLocal(joined) {
		return filepath.Join(s.repo.Root, joined)
	}
	return target
}

func (s *Snapshot) bringIgnored(dir string, names []string) error {
	var w *treeWriter
	for _, name := range names {
		entry := s.Lookup(name)
		if entry == nil || s.Entry(name) != nil || s.layout.brought[name] {
			continue
		}
		s.layout.brought[name] = true
		if w == nil {
			var err error
			if w, err = newTreeWriter(dir); err != nil {
				return err
			}
			defer w.close()
		}
		if entry.Ignored && (entry.Path == name || !s.layout.brought[entry.Path]) {
			s.layout.brought[entry.Path] = true
			if err := w.copy(entry.Path, filepath.Join(s.repo.Root, entry.Path)); err != nil {
				return err
			}
		}
		if entry.Path != name { // an ignored link, unless the tree's own links lead there already
			w.link(name, filepath.Join(dir, entry.Path))
		}
	}
	return nil
}

// A treeWriter writes files below one folder.
type treeWriter struct {
	root    *os.Root
	dirName string
	dir     *os.Root // the folder of the last file, which is mostly that of the next
	buffer  []byte
}

func newTreeWriter(dir string) (*treeWriter, error) {
	root, err := os.OpenRoot(dir)
	return &treeWriter{root: root, buffer: make([]byte, 64<<10)}, err
}

func (w *treeWriter) close() {
	if w.dir != nil {
		_ = w.dir.Close()
	}
	_ = w.root.Close()
}

func (w *treeWriter) enter(dirName string) error {
	if dirName == w.dirName {
		return nil
	}
	if err := w.root.MkdirAll(dirName, 0o755); err != nil {
		return err
	}
	dir, err := w.root.OpenRoot(dirName)
	if err != nil {
		return err
	}
	if w.dir != nil {
		_ = w.dir.Close()
	}
	w.dir, w.dirName = dir, dirName
	return nil
}

func (w *treeWriter) writeEntry(entry *Entry, contents io.Reader) error {
	if entry.mode == modeExecutable {
		return w.write(entry.Path, 0o755, contents)
	}
	return w.write(entry.Path, 0o644, contents)
}

func (w *treeWriter) write(name string, mode fs.FileMode, contents io.Reader) error {
	if err := w.enter(path.Dir(name)); err != nil {
		return err
	}
	file, err := w.dir.OpenFile(path.Base(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, contents, w.buffer)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

func (w *treeWriter) copy(name, from string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return w.write(name, info.Mode().Perm()|0o600, file)
}

// link makes a symbolic link where the system allows it. A unit that needs a
// missing one fails with its own error.
func (w *treeWriter) link(name, target string) {
	if w.enter(path.Dir(name)) == nil {
		_ = w.dir.Symlink(target, path.Base(name))
	}
}
