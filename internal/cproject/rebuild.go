package cproject

// The flags of an ordinary edit come from the cache, but whether the project
// still builds does not: any edit can break the link. So the head is built
// every time, from what the last build of its recipe left. That only ever
// confirms: if it fails, the build from nothing has the last word.

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// maxProducts bounds what is kept of a built tree, in bytes before compression.
const maxProducts = 192 << 20

// products are what a build left.
type products struct {
	IDs     map[string]string // of the tree's code, by path
	Started time.Time         // no file of the tree was newer
	Times   map[string]time.Time
	Archive []byte // a zip file
}

const storedProducts = cache.Table[products]("c build products")

// keepProducts stores the files that differ from the tree's.
func (b *build) keepProducts(recipe string, kept products) {
	kept.IDs, kept.Times = map[string]string{}, stamps(b.Path)
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	zipper.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	size := 0
	for name, stamp := range kept.Times {
		if file, ok := b.tree.Lookup(name); ok && !file.Ignored && (Covers(name) || !stamp.After(kept.Started)) {
			kept.IDs[name] = file.ID
			continue
		}
		data, mode, err := readEntry(filepath.Join(b.Path, name))
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		header.SetMode(mode)
		var w io.Writer
		if err == nil {
			w, err = zipper.CreateHeader(header)
		}
		if err == nil {
			_, err = w.Write(replaceInText(data, filepath.Dir(b.Path), rootMark))
		}
		if size += len(data); err != nil || size > maxProducts {
			b.pass.Logf("what the build left is not kept, so the next one starts from nothing")
			return
		}
	}
	if zipper.Close() == nil {
		kept.Archive = archive.Bytes()
		storedProducts.Store(b.pass, recipe, kept)
	}
}

// readEntry returns a file's contents, or a link's target.
func readEntry(name string) ([]byte, fs.FileMode, error) {
	info, err := os.Lstat(name)
	switch {
	case err != nil:
		return nil, 0, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(name)
		return []byte(target), info.Mode(), err
	case !info.Mode().IsRegular() || info.Size() > maxProducts:
		return nil, 0, fs.ErrInvalid
	}
	data, err := os.ReadFile(name)
	return data, info.Mode(), err
}

// rebuilds reports whether the head builds from the products of its recipe.
func (p *Project) rebuilds(ctx context.Context, pass *diffgate.Pass, recipe string) bool {
	kept, ok := storedProducts.Load(pass, recipe)
	if !ok {
		return false
	}
	b, err := startBuild(ctx, pass, pass.Head, nil)
	if err == nil {
		defer b.end()
		err = b.restore(&kept, p.includedNames(pass.Head))
	}
	if err == nil {
		_, err = b.run(ctx, "c.build", p.options.Build)
	}
	if err != nil {
		pass.Logf("building from nothing, since building on the last result failed: %v", err)
		return false
	}
	b.keepProducts(recipe, kept)
	return true
}

// restore puts the products in place, with the ages that they had. Only what
// the tree has changed is new. A makefile need not know what includes what, so
// after a change to an included file every source is.
func (b *build) restore(kept *products, included map[string]bool) error {
	archive, err := zip.NewReader(bytes.NewReader(kept.Archive), int64(len(kept.Archive)))
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(b.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	// Another machine's clock may be ahead, and nothing kept may look newer than an edit.
	now := time.Now()
	if ahead := slices.MaxFunc(append(slices.Collect(maps.Values(kept.Times)), kept.Started), time.Time.Compare).Sub(now); ahead > -time.Second {
		kept.Started = kept.Started.Add(-ahead - time.Second)
		for name, stamp := range kept.Times {
			kept.Times[name] = stamp.Add(-ahead - time.Second)
		}
	}
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		if err == nil {
			err = writeEntry(root, file.Name, replaceInText(data, rootMark, filepath.Dir(b.Path)), file.Mode(), kept.Times[file.Name])
		}
		if err != nil {
			return err
		}
	}
	isChanged := func(file diffgate.File) bool { return Covers(file.Path) && kept.IDs[file.Path] != file.ID }
	all := slices.ContainsFunc(b.tree.Files(), func(file diffgate.File) bool {
		return isChanged(file) && (!IsSource(file.Path) || included[path.Base(file.Path)])
	})
	for _, file := range b.tree.Files() {
		stamp := kept.Times[file.Path]
		if isChanged(file) || all && IsSource(file.Path) {
			stamp = now
		}
		if !file.Link {
			_ = root.Chtimes(file.Path, stamp, stamp) // a file that the copy lacks has no age to get wrong
		}
	}
	return nil
}
