package diffgate

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/git"
)

// A Tree is the files of one side. Paths are relative to its root, with
// forward slashes. Its methods may be called concurrently.
type Tree struct {
	snapshot *git.Snapshot
	files    []File
	policy   *Policy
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

func newTree(snapshot *git.Snapshot, policy *Policy) *Tree {
	files := make([]File, len(snapshot.Entries))
	for i := range snapshot.Entries {
		files[i] = fileOf(&snapshot.Entries[i])
	}
	return &Tree{snapshot: snapshot, files: files, policy: policy}
}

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
func (t *Tree) HoldsUnits(name string) bool {
	return !inFolder(name, "testdata") && !t.isForeign(name) && !t.policy.excludes(name)
}

func (t *Tree) isForeign(name string) bool {
	return !t.policy.ReportVendored && (inFolder(name, "vendor") || t.snapshot.InSubmodule(name))
}

func inFolder(name, folder string) bool {
	return strings.HasPrefix(name, folder+"/") || strings.Contains(name, "/"+folder+"/")
}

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

func layoutError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w; free some space or point TMPDIR elsewhere", cannotLayOut, err)
}

// CopyTo lays the tree out in a folder of the caller's, for a tool that
// writes among the sources.
func (t *Tree) CopyTo(ctx context.Context, dir string) error {
	return layoutError(t.snapshot.CopyTo(ctx, dir))
}

// Rel turns a path that a tool printed, absolute or relative to Dir, into the
// tree's. It reports false for a path outside the tree.
func (t *Tree) Rel(name string) (string, bool) {
	if filepath.IsAbs(name) {
		for _, root := range t.snapshot.Roots() {
			if rel, err := filepath.Rel(root, name); err == nil && filepath.IsLocal(rel) {
				name = rel
				break
			}
		}
	}
	if !filepath.IsLocal(name) {
		return "", false
	}
	name = path.Clean(filepath.ToSlash(name))
	if entry := t.snapshot.Lookup(name); entry != nil {
		return entry.Path, true
	}
	return name, true
}

// Scrub removes the tree's location from a tool's message.
func (t *Tree) Scrub(text string) string {
	roots := slices.Clone(t.snapshot.Roots())
	slices.SortFunc(roots, func(a, b string) int { return len(b) - len(a) })
	for _, root := range roots {
		text = strings.ReplaceAll(text, root+string(filepath.Separator), "")
	}
	return text
}
