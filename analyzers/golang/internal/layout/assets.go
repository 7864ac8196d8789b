package layout

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// addEmbedded finds the files that a Go file embeds.
func (x *Index) addEmbedded(file File, h *header, embedded *[]File, failure **diffgate.Failure) {
	if IsOutside(file.Name) || !slices.Contains(h.Imports, "embed") {
		return
	}
	for _, e := range h.Embeds {
		matches := x.glob(path.Dir(file.Name), strings.TrimPrefix(e.Pattern, "all:"))
		*embedded = append(*embedded, matches...)
		if len(matches) == 0 && *failure == nil {
			*failure = &diffgate.Failure{
				Kind: diffgate.FailureBroken, Path: file.Path, Line: e.Line,
				Message: fmt.Sprintf("pattern %s: no matching files found", e.Pattern),
				Remedy:  "restore the embedded files, or generate them before the check",
			}
		}
	}
}

// glob returns the files that a pattern matches, and those in the folders that it matches.
func (x *Index) glob(dir, pattern string) (matches []File) {
	if !fs.ValidPath(pattern) {
		return nil
	}
	prefix := strings.TrimPrefix(dir+"/", "./")
	literal := pattern
	if i := strings.IndexAny(pattern, `*?[\`); i >= 0 {
		literal = pattern[:i]
	}
	depth := strings.Count(pattern, "/") + 1
	files := x.Tree.Files()
	start, _ := slices.BinarySearchFunc(files, prefix+literal, func(f diffgate.File, name string) int {
		return strings.Compare(f.Path, name)
	})
	for _, file := range files[start:] {
		if !strings.HasPrefix(file.Path, prefix+literal) {
			break
		}
		parts := strings.Split(file.Path[len(prefix):], "/")
		if ok, _ := path.Match(pattern, strings.Join(parts[:min(depth, len(parts))], "/")); ok {
			matches = append(matches, File{file.Path, file})
		}
	}
	if len(matches) > 0 {
		return matches
	}
	// Build output is the same on both sides, so one file of it is proof enough.
	disk := os.DirFS(x.OnDisk(dir))
	names, _ := fs.Glob(disk, pattern)
	for _, name := range names {
		_ = fs.WalkDir(disk, name, func(name string, _ fs.DirEntry, _ error) error { // what cannot be read is no match
			if file, ok := x.lookup(prefix + name); ok {
				matches = append(matches, file)
				return fs.SkipAll
			}
			return nil
		})
	}
	return matches
}

// included returns the repository's files that a package's C code may
// include. It errs towards too many: conditions are not evaluated.
func (x *Index) included(f *Folder) (found []File) {
	queue := slices.Concat(f.Go, f.Other)
	seen := map[string]bool{}
	dirs := []string{f.Dir}
	for _, file := range queue {
		seen[file.Name] = true
		if h, err := x.memory.header(file, x.Read); err == nil {
			for _, dir := range h.IncludeDirs {
				dirs = append(dirs, join(f.Dir, dir))
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		h, err := x.memory.header(queue[0], x.Read)
		if err != nil {
			continue // cgo will say so
		}
		for _, include := range h.Includes {
			candidates := x.endingIn(include) // for folders that CGO_CFLAGS or pkg-config add
			for _, dir := range append(dirs, path.Dir(queue[0].Name)) {
				candidates = append(candidates, join(dir, include))
			}
			for _, name := range candidates {
				if seen[name] || IsOutside(name) {
					continue
				}
				seen[name] = true
				if file, ok := x.lookup(name); ok {
					found, queue = append(found, file), append(queue, file)
				}
			}
		}
	}
	return found
}

func (x *Index) endingIn(suffix string) (names []string) {
	if x.byBase == nil {
		x.byBase = map[string][]string{}
		for _, file := range x.Tree.Files() {
			base := path.Base(file.Path)
			x.byBase[base] = append(x.byBase[base], file.Path)
		}
	}
	for _, name := range x.byBase[path.Base(suffix)] {
		if strings.HasSuffix("/"+name, "/"+suffix) {
			names = append(names, name)
		}
	}
	return names
}
