// Package layout finds the modules and packages of a tree and the imports
// between them, by the go command's rules but without running it.
//
// It works from git's object ids and remembered file headers, so a tree need
// not be on disk. Whatever can change without go.mod changing is its business:
// the repository's modules, vendor folders and the targets of replace
// directives. The rest is the go command's.
package layout

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"go/build"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
	"github.com/diffgate/diffgate/diffgate"
)

// A File is a file as the go command sees it.
type File struct {
	Name string // from the repository's root; it may lead outside, or through a link
	diffgate.File
}

// Settings are what the go command says of itself.
type Settings struct {
	Context build.Context
	NoWork  bool   // go.work is not used
	Mod     string // the value of the flag -mod, if any
}

// A Choice decides which files belong to a package.
type Choice struct {
	toolchain.Configuration
	NoTests bool
}

// An Index answers questions about one tree under one choice. A tree's indexes
// are not safe for concurrent use, apart from Read, ConstraintOf and CanBuild.
type Index struct {
	*catalog

	choice  Choice
	context build.Context
	folders map[string]*Folder
	builds  map[*Module]*Build // by a module of theirs
	works   map[string]*Build  // by the name of their go.work
}

// A catalog is what holds for a tree under any choice.
type catalog struct {
	Tree *diffgate.Tree

	settings Settings
	memory   *Memory
	indexes  map[Choice]*Index

	sources map[string]*sources // by folder
	dirs    []string            // of the project's own Go files, sorted
	byBase  map[string][]string // all paths by their last element
	modules map[string]*Module  // by any folder inside
}

// sources are what git lists in a folder.
type sources struct {
	files    []File   // the regular ones that it tracks, sorted
	others   []string // links and ignored files, which must be looked up
	isOwn    bool     // some Go file holds units
	hasGoMod bool
}

// NewIndex indexes a tree under the go command's own choice.
func NewIndex(tree *diffgate.Tree, settings Settings, memory *Memory) *Index {
	c := &catalog{
		Tree: tree, settings: settings, memory: memory,
		indexes: map[Choice]*Index{}, sources: make(map[string]*sources, len(tree.Files())/4),
	}
	// Files come in runs of one folder, which share one array and one look-up.
	for files := tree.Files(); len(files) > 0; {
		dir, _ := path.Split(files[0].Path)
		end := slices.IndexFunc(files, func(file diffgate.File) bool {
			base, ok := strings.CutPrefix(file.Path, dir)
			return !ok || strings.Contains(base, "/")
		})
		if end < 0 {
			end = len(files)
		}
		c.add(dir, files[:end])
		files = files[end:]
	}
	for _, name := range tree.Ignored() {
		dir, _ := path.Split(name)
		c.add(dir, []diffgate.File{{Path: name, Ignored: true}})
	}
	slices.Sort(c.dirs)
	c.modules = make(map[string]*Module, len(c.dirs))
	return c.In(Choice{Configuration: toolchain.ConfigurationOf(&settings.Context)})
}

// add notes files that lie directly under a prefix, which is empty or ends in a slash.
func (c *catalog) add(prefix string, files []diffgate.File) {
	dir := cmp.Or(strings.TrimSuffix(prefix, "/"), ".")
	s := c.sources[dir]
	for i, file := range files {
		base := file.Path[len(prefix):]
		if base != "go.mod" && !isSource(base) {
			continue
		}
		if s == nil {
			s = &sources{files: make([]File, 0, len(files)-i)}
			c.sources[dir] = s
		}
		switch {
		case base == "go.mod":
			s.hasGoMod = true
		case file.Link || file.Ignored:
			s.others = append(s.others, file.Path)
		default:
			s.files = append(s.files, File{file.Path, file})
		}
		if !s.isOwn && c.isOwnGo(file) {
			s.isOwn, c.dirs = true, append(c.dirs, dir)
		}
	}
}

func (c *catalog) isOwnGo(file diffgate.File) bool {
	if file.Ignored || !strings.HasSuffix(file.Path, ".go") || !c.Tree.HoldsUnits(file.Path) {
		return false
	}
	if !file.Link {
		return true
	}
	target, ok := c.Tree.Lookup(file.Path)
	return ok && !target.Ignored
}

// In returns the tree's index under a choice.
func (c *catalog) In(choice Choice) *Index {
	if c.indexes[choice] == nil {
		c.indexes[choice] = &Index{
			catalog: c, choice: choice, context: choice.Apply(c.settings.Context),
			folders: make(map[string]*Folder, len(c.dirs)), builds: map[*Module]*Build{}, works: map[string]*Build{},
		}
	}
	return c.indexes[choice]
}

// Choice returns the index's choice.
func (x *Index) Choice() Choice { return x.choice }

// isSource reports whether the go command would look at a file of this name.
func isSource(name string) bool {
	switch path.Ext(name) {
	case ".go", ".s", ".S", ".sx", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m":
		return !isHidden(path.Base(name))
	}
	return false
}

func isHidden(base string) bool { return base[0] == '.' || base[0] == '_' }

// Dirs lists, sorted, the folders that hold Go files of the project's own.
func (x *Index) Dirs() []string { return x.dirs }

// Package returns the package that "./..." matches in one of Dirs, or nil.
func (x *Index) Package(dir string) *Package {
	module := x.ModuleOf(dir)
	if s := x.sources[dir]; s == nil || !s.isOwn || module == nil || !module.Matches(dir) {
		return nil
	}
	if p := x.buildOf(module).packageAt(module, dir); !p.IsEmpty() {
		return p
	}
	return nil
}

// Program returns the package that one file makes on its own, whatever its
// constraints, as it does for "go run". It is nil if no module has the file.
func (x *Index) Program(name string) *Package {
	dir := path.Dir(name)
	module := x.ModuleOf(dir)
	file, ok := x.lookup(name)
	if module == nil || !ok {
		return nil
	}
	around := x.buildOf(module).packageAt(module, dir)
	return &Package{Folder: x.newProgram(dir, file), Path: path.Join(around.Path, path.Base(name)), Module: module, Build: around.Build}
}

// list returns the source files of a folder, sorted.
func (x *Index) list(dir string) []File {
	s := x.sources[dir]
	if s == nil {
		s = &sources{others: x.listUnlisted(dir)}
	}
	if len(s.others) == 0 {
		return s.files
	}
	files := slices.Clone(s.files)
	for _, name := range s.others {
		if file, ok := x.lookup(name); ok {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(files)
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
			for _, sibling := range x.listedIn(path.Dir(file.Path)) {
				names = append(names, path.Join(dir, path.Base(sibling.Name)))
			}
		}
	}
	return names
}

func (x *Index) listedIn(dir string) []File {
	if x.sources[dir] == nil {
		return nil
	}
	return x.list(dir)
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
