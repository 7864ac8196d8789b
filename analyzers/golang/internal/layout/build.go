package layout

import (
	"cmp"
	"fmt"
	"go/version"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// A Build is a module on its own or a workspace: the scope in which an import
// path has one meaning.
type Build struct {
	Dir      string
	Vendored bool

	// Manifests are the files that select the versions of other modules, and
	// Key is their hash.
	Manifests []File
	Key       string

	// Failure is set if a manifest cannot be read.
	Failure *diffgate.Failure

	choiceKey string
	index     *Index
	work      *modfile.WorkFile
	main      []*Module
	local     map[string]*Module // by module path: the main, replaced and vendored ones
	packages  map[packageID]*Package
	resolved  map[string]*Package
}

// A packageID tells packages apart, since a replace directive can give a folder a second path.
type packageID struct{ modulePath, dir string }

// buildOf returns the nearest workspace if it uses the module, else the module alone.
func (x *Index) buildOf(m *Module) *Build {
	if x.builds[m] == nil {
		x.builds[m] = x.findBuild(m)
	}
	return x.builds[m]
}

func (x *Index) findBuild(m *Module) *Build {
	for dir := m.Dir; !x.settings.NoWork; dir = path.Dir(dir) {
		if file, ok := x.lookup(path.Join(dir, "go.work")); ok {
			if b := x.workspace(file); b.Failure != nil || slices.Contains(b.main, m) {
				return b
			}
			break
		}
		if dir == "." {
			break
		}
	}
	return (&Build{Dir: m.Dir, index: x, main: []*Module{m}}).complete()
}

func (x *Index) workspace(file File) *Build {
	if b := x.works[file.Name]; b != nil {
		return b
	}
	b := &Build{Dir: path.Dir(file.Name), index: x}
	x.works[file.Name] = b
	b.addManifests(b.Dir, "go.work", "go.work.sum")
	var err error
	if b.work, err = parseFile(x, file, modfile.ParseWork); err != nil {
		b.Failure = manifestFailure(file, err)
		return b.complete()
	}
	for _, use := range b.work.Use {
		// A go.work that git ignores may name a module that only one side has.
		if m := x.moduleAt(b.locate(b.Dir, use.Path)); m != nil {
			b.main = append(b.main, m)
		}
	}
	return b.complete()
}

func (b *Build) complete() *Build {
	b.local = map[string]*Module{}
	size := 0
	if b.Dir == "." { // most likely it has most of the tree's packages
		size = len(b.index.dirs)
	}
	b.packages, b.resolved = make(map[packageID]*Package, size), make(map[string]*Package, size)
	for _, m := range b.main {
		b.local[m.Path] = m
		b.Failure = cmp.Or(b.Failure, m.failure)
		b.addManifests(m.Dir, "go.mod", "go.sum")
	}
	if !b.addVendored() {
		if b.work != nil {
			b.addReplaced(b.Dir, b.work.Replace)
		}
		for _, m := range b.main {
			b.addReplaced(m.Dir, m.file.Replace)
		}
	}
	b.Key = AddFiles(cache.NewKey("go build"), "manifests", b.Manifests).String()
	b.choiceKey = fmt.Sprint(b.index.choice.Configuration, b.index.choice.NoTests)
	return b
}

func (b *Build) addManifests(dir string, names ...string) {
	for _, name := range names {
		if file, ok := b.index.lookup(path.Join(dir, name)); ok {
			b.Manifests = append(b.Manifests, file)
		}
	}
}

// locate resolves a folder that a manifest in dir names. A path that leaves
// the repository and comes back means this side's folder.
func (b *Build) locate(dir, name string) string {
	if name = join(dir, name); IsOutside(name) {
		if inside, ok := b.index.Tree.Rel(b.index.OnDisk(name)); ok {
			return inside
		}
	}
	return name
}

func (b *Build) addReplaced(dir string, replaces []*modfile.Replace) {
	for _, r := range replaces {
		if r.New.Version != "" || b.local[r.Old.Path] != nil || r.Old.Version != "" && !b.requires(r.Old.Path, r.Old.Version) {
			continue
		}
		if target := b.index.moduleAt(b.locate(dir, r.New.Path)); target != nil {
			renamed := *target
			renamed.Path = r.Old.Path
			b.local[renamed.Path] = &renamed
			b.addManifests(target.Dir, "go.mod")
		}
	}
}

func (b *Build) requires(path, version string) bool {
	return slices.ContainsFunc(b.main, func(m *Module) bool {
		return slices.ContainsFunc(m.file.Require, func(r *modfile.Require) bool {
			return r.Mod.Path == path && r.Mod.Version == version
		})
	})
}

// addVendored reports whether other modules come from a vendor folder.
func (b *Build) addVendored() bool {
	dir := path.Join(b.Dir, "vendor")
	file, ok := b.index.lookup(path.Join(dir, "modules.txt"))
	if !ok || cmp.Or(b.index.settings.Mod, "vendor") != "vendor" || b.Failure != nil ||
		b.work == nil && version.Compare("go"+b.main[0].GoVersion, "go1.14") < 0 {
		return false
	}
	text, err := b.index.Read(file)
	if err != nil {
		b.Failure = manifestFailure(file, err)
		return false
	}
	modules, versions := parseVendored(dir, text)
	// A vendor folder that git ignores may fit one side only.
	if file.Ignored && b.work == nil && slices.ContainsFunc(b.main[0].file.Require, func(r *modfile.Require) bool {
		return versions[r.Mod.Path] != r.Mod.Version
	}) {
		return false
	}
	for _, m := range modules {
		b.local[m.Path] = cmp.Or(b.local[m.Path], m)
	}
	b.Vendored, b.Manifests = true, append(b.Manifests, file)
	return true
}

// Choice returns the choice under which the build's packages are made.
func (b *Build) Choice() Choice { return b.index.choice }

// Resolve returns the package that an import path names, or nil if it is for
// the go command to find.
func (b *Build) Resolve(importPath string) *Package {
	p, ok := b.resolved[importPath]
	if !ok {
		p = b.resolve(importPath)
		b.resolved[importPath] = p
	}
	return p
}

func (b *Build) resolve(importPath string) *Package {
	if !fs.ValidPath(importPath) {
		return nil
	}
	for prefix := importPath; prefix != "."; prefix = path.Dir(prefix) {
		m := b.local[prefix]
		if m == nil {
			continue
		}
		dir := path.Join(m.Dir, importPath[len(prefix):])
		if !m.Vendored && b.index.ModuleOf(dir).Dir != m.Dir {
			continue
		}
		if f := b.index.folder(dir); len(f.Go)+len(f.Excluded) > 0 || f.Failure != nil {
			return b.packageAt(m, dir)
		}
	}
	return nil
}

func (b *Build) packageAt(m *Module, dir string) *Package {
	id := packageID{m.Path, dir}
	if b.packages[id] == nil {
		rel, _ := below(m.Dir, dir)
		b.packages[id] = &Package{Folder: b.index.folder(dir), Path: path.Join(m.Path, rel), Module: m, Build: b}
	}
	return b.packages[id]
}
