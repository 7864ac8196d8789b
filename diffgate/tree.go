package diffgate

import "github.com/diffgate/diffgate/internal/workspace"

// A Tree is the files of one side, or of a tree derived from one. Paths are
// relative to its root, with forward slashes. Its methods may be called
// concurrently.
//
// Besides those below it has Read, Dir and CopyTo for its contents; Root, Rel
// and Scrub for its paths; and HoldsUnits, Ignored and Rescan.
type Tree struct {
	*workspaceTree
	files []File
}

type workspaceTree = workspace.Tree

// A File is a file of a tree. Its ID is equal for equal contents, and known
// without reading.
type File workspace.File

func newTree(inner *workspace.Tree) *Tree {
	t := &Tree{workspaceTree: inner, files: make([]File, len(inner.Files()))}
	for i, file := range inner.Files() {
		t.files[i] = File(file)
	}
	return t
}

// Files lists, sorted by path, all files but those that git ignores.
// The caller must not change the list.
func (t *Tree) Files() []File { return t.files }

// Lookup finds a regular file, also an ignored one. It follows symbolic links
// that stay in the repository, so the file's Path may differ from name.
func (t *Tree) Lookup(name string) (File, bool) {
	file, ok := t.workspaceTree.Lookup(name)
	return File(file), ok
}

func (t *Tree) derive(edits []workspace.Edit) *Tree {
	return newTree(workspace.Derive(t.workspaceTree, edits))
}

// withConfig returns the tree itself if it has the head's configuration
// already, since analyzers tell trees apart by identity.
func (t *Tree) withConfig(head *Tree, changed []string, isConfig func(path string) bool) *Tree {
	if inner := workspace.WithConfig(t.workspaceTree, head.workspaceTree, changed, isConfig); inner != t.workspaceTree {
		return newTree(inner)
	}
	return t
}
