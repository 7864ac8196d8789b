package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// With returns a snapshot that differs from s in the named files: each has the
// given entry, which may be of another snapshot or path, or is gone for nil.
// Nothing is written, and Tree stays that of s.
func (s *Snapshot) With(files map[string]*Entry) *Snapshot {
	derived := &Snapshot{Tree: s.Tree, repo: s.repo, submodules: s.submodules, links: map[string]*Entry{}, isDerived: true}
	derived.Entries = slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool {
		_, replaced := files[e.Path]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name] == nil {
			continue
		}
		entry := *files[name]
		entry.Path = name
		at, _ := slices.BinarySearchFunc(derived.Entries, name, func(e Entry, name string) int { return strings.Compare(e.Path, name) })
		derived.Entries = slices.Insert(derived.Entries, at, entry)
	}
	derived.indexLinks()
	return derived
}

// Holding returns an entry for [Snapshot.With] that has the given contents
// and the mode of the file at name. Its ID is the one that git would give it,
// so a unit that is edited back to what it was finds its answer in the cache.
func (s *Snapshot) Holding(name string, data []byte) *Entry {
	entry := &Entry{mode: modeRegular, repo: s.repo}
	if old := s.Entry(name); old != nil && !old.IsLink() {
		*entry = *old
	}
	sum := sha1.New()
	if entry.repo.sha256 {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00%s", len(data), data)
	entry.ID, entry.Size, entry.data = hex.EncodeToString(sum.Sum(nil)), int64(len(data)), new(string(data))
	return entry
}
