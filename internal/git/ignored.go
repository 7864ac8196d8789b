package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// ignored lists nothing if git fails, so that a unit which needs an ignored
// file fails for the lack of it.
func (r *Repo) ignored() []string {
	r.ignoredMu.Lock()
	defer r.ignoredMu.Unlock()
	if r.ignoredNames == nil {
		out, _ := run(r.command(context.Background(), []string{"GIT_INDEX_FILE=" + r.index},
			"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"), nil)
		r.ignoredNames = append([]string{}, records(out)...)
		slices.Sort(r.ignoredNames)
	}
	return r.ignoredNames
}

// Ignored lists the work tree's ignored files and folders, the latter with a
// final slash.
func (s *Snapshot) Ignored() []string {
	names := s.repo.ignored()
	if len(s.submodules) == 0 {
		return names
	}
	names = slices.Clone(names)
	for dir, inner := range s.submodules {
		if inner != nil && inner.repo.Root != s.repo.Root {
			for _, name := range inner.Ignored() {
				names = append(names, dir+"/"+name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (s *Snapshot) isIgnored(name string) bool {
	names := s.repo.ignored()
	for at := name; at != "."; at = path.Dir(at) {
		_, file := slices.BinarySearch(names, at)
		_, folder := slices.BinarySearch(names, at+"/")
		if file || folder {
			return true
		}
		if inner := s.submodules[at]; inner != nil && at != name {
			return inner.isIgnored(name[len(at)+1:])
		}
	}
	return false
}

// ignoredEntry describes the ignored file at name, or returns nil.
func (s *Snapshot) ignoredEntry(name string) *Entry {
	if !s.isIgnored(name) {
		return nil
	}
	full := filepath.Join(s.repo.Root, name)
	info, err := os.Stat(full)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	// Builds link to sources from their own folders.
	if target, err := filepath.EvalSymlinks(full); err != nil || target != full {
		rel, err := filepath.Rel(s.repo.Root, target)
		if err != nil || !filepath.IsLocal(rel) {
			return nil
		}
		if entry := s.Entry(filepath.ToSlash(rel)); entry != nil {
			return entry
		}
		return s.ignoredEntry(filepath.ToSlash(rel))
	}
	file, err := os.Open(full)
	if err != nil {
		return nil
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return nil
	}
	return &Entry{Path: name, ID: hex.EncodeToString(sum.Sum(nil)), Size: info.Size(), Ignored: true}
}

// Rescan forgets what is known of ignored files, after a build has made some.
func (s *Snapshot) Rescan() {
	s.repo.ignoredMu.Lock()
	defer s.repo.ignoredMu.Unlock()
	s.repo.ignoredNames = nil
	s.repo.lookups.Clear()
}
