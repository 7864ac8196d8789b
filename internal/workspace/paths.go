package workspace

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Paths maps the paths that a tool prints back to those of a tree. It only
// ever asks the tree, so no printed path can reach a file outside it.
type Paths struct {
	tree  *Tree
	roots []string // with forward slashes and a last one, the longest first
}

// NewPaths returns the mapping for a tool that saw the tree in one of these
// absolute folders, in the work tree, or where [Tree.Dir] has put it so far.
func NewPaths(holder Holder, roots ...string) *Paths {
	tree := holder.inner()
	p := &Paths{tree: tree}
	for _, root := range slices.Concat(roots, tree.snapshot.Roots()) {
		p.roots = append(p.roots, strings.TrimSuffix(filepath.ToSlash(root), "/")+"/")
	}
	// A temporary folder may lie inside the work tree.
	slices.SortStableFunc(p.roots, func(a, b string) int { return len(b) - len(a) })
	return p
}

// Rel turns a printed path, absolute or relative to the root, into one of the
// tree, following the tree's links. The file need not exist. It reports false
// for a path outside the tree.
func (p *Paths) Rel(printed string) (string, bool) {
	name := path.Clean(filepath.ToSlash(printed))
	if IsAbs(name) {
		i := slices.IndexFunc(p.roots, func(root string) bool { return strings.HasPrefix(name+"/", root) })
		if i < 0 {
			return "", false
		}
		name = path.Clean((name + "/")[len(p.roots[i]):])
	}
	if printed == "" || !filepath.IsLocal(name) {
		return "", false
	}
	if file, ok := p.tree.Lookup(name); ok {
		return file.Path, true
	}
	return name, true
}

// Find is like Rel, but only for a file that the tree has.
func (p *Paths) Find(printed string) (string, bool) {
	name, inside := p.Rel(printed)
	_, exists := p.tree.Lookup(name)
	return name, inside && exists
}

// Scrub removes the tree's locations from a tool's message.
func (p *Paths) Scrub(text string) string {
	for _, root := range p.roots {
		if root != "/" {
			text = strings.ReplaceAll(strings.ReplaceAll(text, root, ""), filepath.FromSlash(root), "")
		}
	}
	return text
}

// FormerRoot finds where a tree lay for a tool that ran on another machine or
// in a container: the folder below which the most of its absolute paths name
// files of the tree. It returns "" if none does.
func FormerRoot(holder Holder, printed []string) string {
	tree := holder.inner()
	names, votes := map[string]bool{}, map[string]int{}
	for _, name := range printed {
		if name = filepath.ToSlash(name); IsAbs(name) {
			names[path.Clean(name)] = true
		}
	}
	for name := range names {
		for i, c := range name {
			if c != '/' {
				continue
			}
			if _, ok := tree.Lookup(name[i+1:]); ok {
				votes[cmp.Or(name[:i], "/")]++
			}
		}
	}
	if len(votes) == 0 {
		return ""
	}
	// Of equals, the shortest folder explains the most of each path.
	return slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(a, b string) int {
		return cmp.Or(cmp.Compare(votes[a], votes[b]), cmp.Compare(len(b), len(a)), cmp.Compare(b, a))
	})
}

// IsAbs reports whether a path with forward slashes is absolute on any system.
func IsAbs(name string) bool { return path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/" }
