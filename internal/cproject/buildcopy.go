package cproject

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

const (
	maxCarriedSize   = 32 << 20  // of one ignored file that is copied for a build
	maxCarriedFiles  = 50_000    // in one ignored folder
	maxGeneratedSize = 256 << 20 // of all generated files that are kept
)

// A carriedFile is an ignored file of the work tree that a build may need.
// With no c.configure, those hold the configuration.
type carriedFile struct {
	name string
	info fs.FileInfo
}

func listCarried(tree *diffgate.Tree) []carriedFile {
	var carried []carriedFile
	for _, top := range tree.Ignored() {
		var found []carriedFile
		// What cannot be listed is left out; a build that needs it says so.
		_ = filepath.WalkDir(filepath.Join(tree.Root(), top), func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			base := entry.Name()
			if entry.IsDir() && (base == "node_modules" || base[0] == '.' && base != ".deps" || isCacheFolder(file)) {
				return filepath.SkipDir
			}
			if len(found) > maxCarriedFiles {
				found = nil
				return filepath.SkipAll
			}
			info, err := entry.Info()
			if err == nil && !entry.IsDir() && info.Size() <= maxCarriedSize && !hasExt(base, ".o", ".lo", ".obj", ".log") && !isInert(base) {
				name, _ := filepath.Rel(tree.Root(), file)
				found = append(found, carriedFile{filepath.ToSlash(name), info})
			}
			return nil
		})
		carried = append(carried, found...)
	}
	return carried
}

func isCacheFolder(dir string) bool {
	return firstExisting([]string{filepath.Join(dir, "CACHEDIR.TAG"), filepath.Join(dir, "pyvenv.cfg")}) != ""
}

// prepareCopy makes a copy look to make as the work tree does, but with all code
// and every file that differs newer than what was built from it.
func prepareCopy(tree *diffgate.Tree, dir string, carried []carriedFile) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range carried {
		if _, err := root.Lstat(file.name); err == nil {
			continue
		}
		if err := carry(root, tree.Root(), file); err != nil {
			return err
		}
	}
	now := time.Now()
	for _, file := range tree.Files() {
		stamp := now
		if file.Link {
			continue
		}
		original := filepath.Join(tree.Root(), file.Path)
		if info, err := os.Lstat(original); err == nil && !Covers(file.Path) && info.Size() == file.Size && isCopyOf(root, file.Path, original) {
			stamp = info.ModTime()
		}
		// A file that the copy lacks has no age to get wrong.
		_ = root.Chtimes(file.Path, stamp, stamp)
	}
	return nil
}

func isCopyOf(root *os.Root, name, original string) bool {
	ours, _ := root.ReadFile(name)
	theirs, err := os.ReadFile(original)
	return err == nil && bytes.Equal(ours, theirs)
}

// carry copies an ignored file. A configured build names its tree by an
// absolute path, which must lead to the copy.
func carry(root *os.Root, from string, file carriedFile) error {
	data, mode, err := readEntry(filepath.Join(from, file.name))
	if errors.Is(err, fs.ErrInvalid) {
		return nil // a socket or the like
	} else if err != nil {
		return err
	}
	return writeEntry(root, file.name, replaceInText(data, from, root.Name()), mode, file.info.ModTime())
}

// writeEntry writes a file or a link, and never through a link of that name.
func writeEntry(root *os.Root, name string, data []byte, mode fs.FileMode, stamp time.Time) error {
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name)); err != nil {
		return err
	}
	if mode&fs.ModeSymlink != 0 {
		return root.Symlink(string(data), name)
	}
	return errors.Join(root.WriteFile(name, data, mode.Perm()|0o600), root.Chtimes(name, stamp, stamp))
}

// replaceInText is like replaceFolder, but leaves a binary file as it is.
func replaceInText(data []byte, old, replacement string) []byte {
	if bytes.Contains(data, []byte{0}) {
		return data
	}
	return replaceFolder(data, old, replacement)
}

// replaceFolder replaces a folder's absolute path where it is not part of another's.
func replaceFolder(text []byte, old, replacement string) []byte {
	isName := func(c byte) bool {
		return c == '_' || c == '-' || c == '.' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	var result []byte
	for {
		before, after, found := bytes.Cut(text, []byte(old))
		if result = append(result, before...); !found {
			return result
		}
		continued := len(before) > 0 && isName(before[len(before)-1]) && !bytes.HasSuffix(before, []byte("-I"))
		if continued || len(after) > 0 && isName(after[0]) {
			result = append(result, old...)
		} else {
			result = append(result, replacement...)
		}
		text = after
	}
}

// stamps returns the time at which each file under dir was last written.
func stamps(dir string) map[string]time.Time {
	times := map[string]time.Time{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				times[name] = info.ModTime()
			}
		}
		return nil
	})
	return times
}

// keepGenerated keeps the files that a build left and that code could include.
func (db *database) keepGenerated(built *build, configured, after map[string]time.Time, included map[string]bool) error {
	db.Generated = map[string][]byte{}
	total := 0
	for name, stamp := range after {
		file := filepath.Join(built.Path, name)
		if entry, ok := built.tree.Lookup(name); ok && !entry.Ignored || strings.Contains(name, "/CompilerId") {
			continue
		}
		if !isIncludable(name) && !included[path.Base(name)] && !isLinkToFolder(file) {
			continue
		}
		for name, data := range readGenerated(built.Path, name) {
			if total += len(data); total > maxGeneratedSize {
				return fmt.Errorf("the build generates more than %d MiB of sources; build it yourself and set only c.compile-commands", maxGeneratedSize>>20)
			}
			db.Generated[name] = replaceFolder(data, built.Path, rootMark)
		}
		if !stamp.Equal(configured[name]) && (Covers(name) || included[path.Base(name)]) {
			db.Volatile = true
		}
		// A link's target is not in the recipe, and may be any header.
		if info, err := os.Lstat(file); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			db.Volatile = true
		}
	}
	db.Volatile = db.Volatile || db.copiesHeader(built)
	return nil
}

func isLinkToFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

// readGenerated reads a generated file, or the headers behind a generated link
// to a folder. It follows no link out of the copy.
func readGenerated(dir, name string) map[string][]byte {
	found := map[string][]byte{}
	real, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil || !strings.HasPrefix(real, dir+string(filepath.Separator)) {
		return nil
	}
	_ = filepath.WalkDir(real, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && (file == real || isIncludable(file)) {
			if data, err := os.ReadFile(file); err == nil && !bytes.Contains(data, []byte{0}) {
				found[name+filepath.ToSlash(file[len(real):])] = data
			}
		}
		return nil
	})
	return found
}

// copiesHeader reports whether a generated file has the name of one of the
// tree's headers, as when configuring gathers those in one folder.
func (db *database) copiesHeader(built *build) bool {
	names := map[string]bool{}
	for name := range db.Generated {
		names[path.Base(name)] = true
	}
	return slices.ContainsFunc(built.tree.Files(), func(file diffgate.File) bool {
		return isHeader(file.Path) && names[path.Base(file.Path)]
	})
}
