package cproject

// Some builds reach the sources indirectly: Bazel through links in its execroot
// and under _virtual_includes, others through a link in the build folder, Xcode
// through header maps. All of those lead to the work tree, so the base would be
// analysed with the head's files. Each is replaced by a path in the tree or,
// where a header is reached under another name, by a header that includes it.

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/sets"
)

const (
	forwardingFolder = "_diffgate_links"

	// A folder outside the repository is searched for links only so far.
	maxLinkDepth   = 6
	maxLinkEntries = 4000
)

type unlinker struct {
	tree *diffgate.Tree
	db   *database
	dirs map[string][]string // what stands for each include folder
}

// unlink makes the commands name the tree's files by paths that each side has.
func (db *database) unlink(tree *diffgate.Tree) {
	u := &unlinker{tree: tree, db: db, dirs: map[string][]string{}}
	for i := range db.Commands {
		command := &db.Commands[i]
		command.Path = u.resolve(command.Path)
		var flags []string
		for flag := range compdb.Flags(command.Flags) {
			values := []string{flag.Value}
			if flag.IsSearchDir() && !isSystemDir(flag.Value) {
				values = u.includeDirs(flag.Value)
			}
			for _, flag.Value = range values {
				flags = append(flags, flag.Words()...)
			}
		}
		command.Flags = flags
	}
	slices.SortStableFunc(db.Commands, func(a, b compdb.Command) int { return strings.Compare(a.Path, b.Path) })
}

// resolve follows the links in a path that git ignores. Others are each side's own.
func (u *unlinker) resolve(name string) string {
	if !u.isIgnored(name) {
		return name
	}
	real := realPath(filepath.Join(u.tree.Root(), name))
	if inside, ok := u.tree.Rel(real); ok {
		return compdb.Operand(inside)
	}
	return real
}

func (u *unlinker) isIgnored(name string) bool {
	ignored := u.tree.Ignored()
	for at := name; filepath.IsLocal(at) && at != "."; at = path.Dir(at) {
		if sets.Has(ignored, at) || sets.Has(ignored, at+"/") {
			return true
		}
	}
	return false
}

func (u *unlinker) includeDirs(dir string) []string {
	if known, ok := u.dirs[dir]; ok {
		return known
	}
	real := u.resolve(dir)
	onDisk := real
	if !filepath.IsAbs(real) {
		onDisk = filepath.Join(u.tree.Root(), real)
	}
	var links map[string]string
	dirs := []string{real}
	switch {
	case hasExt(real, ".hmap"):
		data, _ := os.ReadFile(onDisk) // clang too passes over a map that is missing
		links, dirs = compdb.ParseHeaderMap(data), nil
	case filepath.IsAbs(real): // the tree itself follows links in its ignored folders
		links = linksIn(onDisk)
	}
	u.dirs[dir] = append(u.standIns(links), dirs...)
	return u.dirs[dir]
}

// linksIn returns the real targets of the links below a folder, by their names.
func linksIn(dir string) map[string]string {
	links, entries := map[string]string{}, 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case err != nil || entries > maxLinkEntries:
			return fs.SkipAll
		case entry.IsDir() && (strings.Count(name, "/") >= maxLinkDepth || entry.Name() == "bazel-out" || entry.Name() == "CMakeFiles"):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0:
			links[name] = realPath(filepath.Join(dir, name))
		}
		return nil
	})
	return links
}

// standIns returns include folders in which the names of some links lead to
// the side's own files.
func (u *unlinker) standIns(links map[string]string) (dirs []string) {
	forwards, key := map[string]string{}, cache.NewKey("links")
	for _, name := range slices.Sorted(maps.Keys(links)) {
		target := links[name]
		if !filepath.IsAbs(target) {
			target = cmp.Or(links[target], target) // a header map may name another of its entries
		}
		target, inside := u.tree.Rel(target)
		if !inside || u.isIgnored(target) || !filepath.IsLocal(name) {
			continue
		}
		_, isFile := u.tree.Lookup(target)
		switch {
		case isFile && isIncludable(name):
			forwards[name] = target
		case isFile:
		case name == target: // an execroot repeats the root
			dirs = []string{"."}
		default:
			for _, file := range u.tree.Files() {
				if rest, ok := strings.CutPrefix(file.Path, target+"/"); ok && isIncludable(rest) {
					forwards[name+"/"+rest] = file.Path
				}
			}
		}
		key.Add(name, target)
	}
	if len(forwards) == 0 {
		return dirs
	}
	dir := forwardingFolder + "/" + key.String()[:8]
	if u.db.Generated == nil {
		u.db.Generated = map[string][]byte{}
	}
	for name, target := range forwards {
		name = dir + "/" + name
		u.db.Generated[name] = []byte(`#include "` + strings.Repeat("../", strings.Count(name, "/")) + target + "\"\n")
	}
	return append(dirs, dir)
}
