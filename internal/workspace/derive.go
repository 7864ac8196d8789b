package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/git"
)

// An Edit says what one file of a derived tree is.
type Edit struct {
	Path string

	// From, if set, supplies the file as it has it at Path. If it has none
	// there, neither has the derived tree.
	From *Tree

	Data []byte // the contents, if From is nil
}

// Derive returns a tree with some edits applied, such as hunks taken back or
// fixes put in. It is a tree like any other, so its units have keys and most
// of their answers are in the cache. Nothing is written until a tool needs it.
func Derive(tree *Tree, edits []Edit) *Tree {
	if len(edits) == 0 {
		return tree
	}
	files := make(map[string]*git.Entry, len(edits))
	for _, edit := range edits {
		if edit.From != nil {
			files[edit.Path] = edit.From.snapshot.Entry(edit.Path)
		} else {
			files[edit.Path] = tree.snapshot.Holding(edit.Path, edit.Data)
		}
	}
	return NewTree(tree.snapshot.With(files), tree.commit, tree.scope)
}

// WithConfig returns a side with the head's configuration files in place of
// its own, so that one set of rules judges both. Only the changed paths can
// differ. It returns the side itself if none of them is such a file.
func WithConfig(side, head *Tree, changed []string, isConfig func(path string) bool) *Tree {
	var edits []Edit
	for _, name := range changed {
		// A folder that the change renames or removes takes its configuration along.
		if isConfig(name) && head.hasFolder(path.Dir(name)) && !sameEntry(side, head, name) {
			edits = append(edits, Edit{Path: name, From: head})
		}
	}
	return Derive(side, edits)
}

func sameEntry(a, b *Tree, name string) bool {
	ours, theirs := a.snapshot.Entry(name), b.snapshot.Entry(name)
	return ours == theirs || ours != nil && theirs != nil && ours.ID == theirs.ID
}

func (t *Tree) hasFolder(dir string) bool {
	at, _ := slices.BinarySearchFunc(t.files, dir+"/", func(f File, prefix string) int { return strings.Compare(f.Path, prefix) })
	return dir == "." || at < len(t.files) && strings.HasPrefix(t.files[at].Path, dir+"/")
}
