package cproject

import (
	"cmp"
	"crypto/sha256"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/directive"
	"github.com/diffgate/diffgate/internal/cache"
)

// rootMark stands for the repository's root in the generated files of a build.
const rootMark = "/@diffgate-root@"

// maxOutsideSize bounds a header that is read from outside the repository.
const maxOutsideSize = 64 << 20

// A file is something that a compiler could open.
type file struct {
	name   string // as it is reached: relative to the root, or absolute
	path   string // in the tree, after symbolic links; empty if it is not the tree's
	id     string
	digest []byte // stands for the file in a key
	size   int64

	ignored bool
	scan    *directive.File
	read    func() ([]byte, error)
}

// files finds the files of one side: the tree's, those that a build generated,
// and those in include folders outside the repository.
type files struct {
	tree  *diffgate.Tree
	db    *database
	scans *scans
	known map[string]*file // nil for a name that is none
	seen  map[*file]bool   // by the closure under way
	err   error            // the first file that could not be read
}

func (f *files) find(name string) *file {
	found, known := f.known[name]
	if !known {
		found = f.open(name)
		f.known[name] = found
	}
	return found
}

func (f *files) open(name string) *file {
	found, read := f.locate(name)
	if found == nil {
		return nil
	}
	found.read = read
	var err error
	if found.scan, err = f.scans.of(found.id, read); err != nil {
		f.err = cmp.Or(f.err, err)
		return nil
	}
	label := name
	if filepath.IsAbs(name) {
		label = filepath.Base(name)
	}
	digest := sha256.Sum256([]byte(label + "\x00" + found.path + "\x00" + found.id))
	found.digest = digest[:20]
	return found
}

func (f *files) locate(name string) (found *file, read func() ([]byte, error)) {
	data, generated := f.db.Generated[name]
	switch {
	case generated:
	case filepath.IsAbs(name):
		info, err := os.Stat(name)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxOutsideSize {
			return nil, nil
		}
		if data, err = os.ReadFile(name); err != nil {
			return nil, nil
		}
	default:
		entry, ok := f.tree.Lookup(name)
		if !ok || entry.Ignored && f.db.Built {
			return nil, nil
		}
		return &file{name: name, path: entry.Path, id: entry.ID, size: entry.Size, ignored: entry.Ignored},
			func() ([]byte, error) { return f.tree.Read(name) }
	}
	return &file{name: name, id: cache.NewKey("contents").Add(string(data)).String(), size: int64(len(data))},
		func() ([]byte, error) { return data, nil }
}

// in finds the header that name means in a folder. The repository's code leads
// outside it only into the include folders of its commands.
func (f *files) in(dir, name string, trusted bool) *file {
	if rel, ok := f.anchored(name); ok {
		return f.find(rel)
	}
	switch {
	case filepath.IsAbs(name):
		return nil
	case !filepath.IsAbs(dir):
		if name = path.Join(dir, name); filepath.IsLocal(name) {
			return f.find(name)
		}
	case trusted || filepath.IsLocal(name):
		return f.find(filepath.Join(dir, name))
	}
	return nil
}

// anchored returns the place in the repository of an absolute name, such as
// CMake writes into unity sources and precompiled headers.
func (f *files) anchored(name string) (string, bool) {
	if !strings.HasPrefix(name, "/") && !filepath.IsAbs(name) {
		return "", false
	}
	for _, root := range []string{rootMark, filepath.ToSlash(f.tree.Root())} {
		if rel, ok := strings.CutPrefix(name, root+"/"); ok && filepath.IsLocal(rel) {
			return path.Clean(rel), true
		}
	}
	return "", false
}

// isSystemDir reports whether a folder holds installed headers. Like the
// compiler's own folders, those are in no closure: see systemHeaders.
func isSystemDir(dir string) bool {
	return slices.ContainsFunc([]string{
		"/usr/include", "/usr/lib", "/usr/local/include", "/usr/local/cuda", "/usr/local/Cellar",
		"/opt/homebrew/", "/nix/store/", "/Library/", "/Applications/",
	}, func(prefix string) bool { return strings.HasPrefix(dir, prefix) })
}
