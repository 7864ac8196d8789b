// Package layout finds the modules and packages of a tree and the imports
// between them, by the go command's rules but without running it.
//
// It works from git's object ids and remembered file headers, so a tree need
// not be on disk. Whatever can change without go.mod changing is its business:
// the repository's modules, vendor folders and the targets of replace
// directives. The rest is the go command's.
package layout

import (
	"crypto/sha256"
	"encoding/hex"
	"go/build"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// A File is a file as the go command sees it.
type File struct {
	Name string // from the repository's root; it may lead outside, or through a link
	diffgate.File
}

// Settings are the choices that decide what is built.
type Settings struct {
	Context build.Context
	NoWork  bool   // go.work is not used
	Mod     string // the value of the flag -mod, if any
	NoTests bool
}

// An Index answers questions about one tree. It is not safe for concurrent
// use, except for Read.
type Index struct {
	Tree *diffgate.Tree

	settings Settings
	headers  *Headers
	sources  map[string][]string // names by folder
	byBase   map[string][]string // all paths by their last element
	folders  map[string]*Folder
	modules  map[string]*Module // by any folder inside
	builds   map[string]*Build
}

// NewIndex indexes a tree.
func NewIndex(tree *diffgate.Tree, settings Settings, headers *Headers) *Index {
	x := &Index{
		Tree: tree, settings: settings, headers: headers,
		sources: map[string][]string{}, folders: map[string]*Folder{}, modules: map[string]*Module{}, builds: map[string]*Build{},
	}
	add := func(name string) {
		if isSource(name) {
			dir := path.Dir(name)
			x.sources[dir] = append(x.sources[dir], name)
		}
	}
	for _, file := range tree.Files() {
		add(file.Path)
	}
	for _, name := range tree.Ignored() {
		add(name)
	}
	return x
}

// isSource reports whether the go command would look at a file of this name.
func isSource(name string) bool {
	switch path.Ext(name) {
	case ".go", ".s", ".S", ".sx", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m":
		return !isHidden(path.Base(name))
	}
	return false
}

func isHidden(base string) bool { return base[0] == '.' || base[0] == '_' }

// Packages lists the packages that "./..." matches in any module, by folder.
func (x *Index) Packages() []*Package {
	var packages []*Package
	for dir, names := range x.sources {
		if !slices.ContainsFunc(names, x.isOwnGo) {
			continue
		}
		module := x.moduleOf(dir)
		if module == nil || !module.matches(dir) {
			continue
		}
		p := x.buildOf(module).packageAt(module, dir)
		if len(p.Go)+len(p.Tests)+len(p.XTests) > 0 || p.Failure != nil {
			packages = append(packages, p)
		}
	}
	slices.SortFunc(packages, func(a, b *Package) int { return strings.Compare(a.Dir, b.Dir) })
	return packages
}

func (x *Index) isOwnGo(name string) bool {
	if !strings.HasSuffix(name, ".go") || !x.Tree.HoldsUnits(name) {
		return false
	}
	file, ok := x.Tree.Lookup(name)
	return ok && !file.Ignored
}

// list returns the source files of a folder, sorted.
func (x *Index) list(dir string) []File {
	names := x.sources[dir]
	if names == nil {
		names = x.listUnlisted(dir)
	}
	var files []File
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if file, ok := x.lookup(name); ok {
			files = append(files, file)
		}
	}
	return files
}

// listUnlisted guesses the files of a folder in which git lists none, because
// it is ignored, linked or outside.
func (x *Index) listUnlisted(dir string) (names []string) {
	entries, _ := os.ReadDir(x.OnDisk(dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if !isSource(name) {
			continue
		}
		names = append(names, name)
		// Behind a link, this side may have files that the work tree lacks.
		if file, ok := x.Tree.Lookup(name); ok && !file.Ignored && len(names) == 1 {
			for _, sibling := range x.sources[path.Dir(file.Path)] {
				names = append(names, path.Join(dir, path.Base(sibling)))
			}
		}
	}
	return names
}

// IsOutside reports whether a path, which go.mod or go.work named, leaves the repository.
func IsOutside(name string) bool {
	return name == ".." || strings.HasPrefix(name, "../") || filepath.IsAbs(filepath.FromSlash(name))
}

// OnDisk returns where a path lies as seen from the work tree.
func (x *Index) OnDisk(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(x.Tree.Root(), name)
}

func (x *Index) lookup(name string) (File, bool) {
	if !IsOutside(name) {
		file, ok := x.Tree.Lookup(name)
		return File{name, file}, ok
	}
	if info, err := os.Stat(x.OnDisk(name)); err != nil || !info.Mode().IsRegular() {
		return File{}, false
	}
	text, err := os.ReadFile(x.OnDisk(name))
	sum := sha256.Sum256(text)
	return File{name, diffgate.File{Path: name, ID: hex.EncodeToString(sum[:]), Size: int64(len(text))}}, err == nil
}

// Read returns a file's contents.
func (x *Index) Read(file File) ([]byte, error) {
	if IsOutside(file.Name) {
		return os.ReadFile(x.OnDisk(file.Name))
	}
	return x.Tree.Read(file.Name)
}

// join resolves a path that a file in dir gives.
func join(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.ToSlash(filepath.Clean(name))
	}
	return path.Join(dir, filepath.ToSlash(name))
}

// below returns the part of name below dir.
func below(dir, name string) (string, bool) {
	switch dir {
	case name:
		return "", true
	case ".":
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}
