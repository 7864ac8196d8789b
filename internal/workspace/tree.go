// Package workspace holds the trees that analyzers read. It is the one place
// that derives a tree from another, lays one on disk for a tool, and maps the
// tool's paths back.
package workspace

import (
	"context"
	"io/fs"

	"github.com/diffgate/diffgate/internal/git"
)

// A Tree is the files of one side. Paths are relative to its root, with
// forward slashes. Its methods may be called concurrently.
type Tree struct {
	snapshot *git.Snapshot
	files    []File
	commit   string
	scope    func() Scope
}

// A File is a file of a tree.
type File struct {
	Path string
	ID   string // equal for equal contents: git's object id, known without reading
	Size int64

	Link      bool // a symbolic link; ID stands for the name of its target
	Submodule bool // it lies in a submodule
	Ignored   bool // git ignores it, so both sides see the work tree's copy
}

// NewTree returns the tree of a snapshot, which is a commit's or was made from it.
// The scope is asked for late, since the tree supplies the configuration.
func NewTree(snapshot *git.Snapshot, commit string, scope func() Scope) *Tree {
	files := make([]File, len(snapshot.Entries))
	for i := range snapshot.Entries {
		files[i] = fileOf(&snapshot.Entries[i])
	}
	return &Tree{snapshot: snapshot, files: files, commit: commit, scope: scope}
}

// A Holder is a [Tree], or a type that embeds one, as the public one does.
type Holder interface{ inner() *Tree }

func (t *Tree) inner() *Tree { return t }

// SnapshotOf returns what git knows of a tree. Like CommitOf it is no method,
// since Tree's methods are public API.
func SnapshotOf(t Holder) *git.Snapshot { return t.inner().snapshot }

// CommitOf returns the commit that a tree is or was made from, or "" if the
// repository has none yet.
func CommitOf(t Holder) string { return t.inner().commit }

func fileOf(e *git.Entry) File {
	return File{Path: e.Path, ID: e.ID, Size: e.Size, Link: e.IsLink(), Submodule: e.Submodule, Ignored: e.Ignored}
}

// Files lists, sorted by path, all files but those that git ignores.
// The caller must not change the list.
func (t *Tree) Files() []File { return t.files }

// Ignored lists the work tree's files and folders that git ignores, sorted.
// A folder ends in a slash and stands for all that is in it.
func (t *Tree) Ignored() []string { return t.snapshot.Ignored() }

// Rescan forgets what is known of ignored files, after a build has made some.
func (t *Tree) Rescan() { t.snapshot.Rescan() }

// Lookup finds a regular file, also an ignored one. It follows symbolic links
// that stay in the repository, so the file's Path may differ from name.
func (t *Tree) Lookup(name string) (File, bool) {
	entry := t.snapshot.Lookup(name)
	if entry == nil {
		return File{}, false
	}
	return fileOf(entry), true
}

// Read returns the contents of the file that Lookup finds.
func (t *Tree) Read(name string) ([]byte, error) {
	entry := t.snapshot.Lookup(name)
	if entry == nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return t.snapshot.Read(entry)
}

// HoldsUnits reports whether a file may be the source of a unit: it is not
// excluded, vendored, test data or part of a submodule.
func (t *Tree) HoldsUnits(name string) bool { return OmissionOf(t, name) == NotOmitted }

// Root returns the absolute path of the repository's work tree, whichever
// side this is. Nothing may be written there.
func (t *Tree) Root() string { return t.snapshot.Root() }

// Dir returns a folder that holds the tree, laying it out on first use, and
// makes the ignored ones among the named files visible in it. The folder may
// be the work tree itself, so nothing may be written there.
func (t *Tree) Dir(ctx context.Context, files ...string) (string, error) {
	dir, err := t.snapshot.Dir(ctx, files)
	return dir, layoutError(err)
}

// CopyTo lays the tree out in a folder of the caller's, for a tool that
// writes among the sources.
func (t *Tree) CopyTo(ctx context.Context, dir string) error {
	return layoutError(t.snapshot.CopyTo(ctx, dir))
}

// Rel turns a path that a tool printed, absolute or relative to Dir, into the
// tree's. It reports false for a path outside the tree.
func (t *Tree) Rel(name string) (string, bool) { return NewPaths(t).Rel(name) }

// Scrub removes the tree's location from a tool's message.
func (t *Tree) Scrub(text string) string { return NewPaths(t).Scrub(text) }
