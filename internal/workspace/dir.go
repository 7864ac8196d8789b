package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// ErrLayout is wrapped by the errors of putting a tree on disk. They are the
// machine's fault, not the code's.
var ErrLayout = errors.New("cannot lay out a tree")

func layoutError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w; free some space or point TMPDIR elsewhere", ErrLayout, err)
}

// A Dir is a tree on disk, for a tool to read.
type Dir struct {
	*Paths
	Path string // absolute

	isPrivate bool
}

// Shared returns the folder that all readers of a tree share, with the ignored
// ones among the named files. It may be the work tree, so it cannot be written.
func Shared(ctx context.Context, holder Holder, files ...string) (*Dir, error) {
	tree := holder.inner()
	dir, err := tree.Dir(ctx, files...)
	if err != nil {
		return nil, err
	}
	return &Dir{Paths: NewPaths(tree, dir), Path: dir}, nil
}

// Private returns a copy of a tree for a tool that writes among the sources or
// needs more files there. It is removed when the run ends.
func Private(ctx context.Context, holder Holder) (*Dir, error) {
	tree := holder.inner()
	dir, err := tree.snapshot.TempDir()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // tools print real paths
	}
	if err == nil {
		// A build may write beside its sources, as in ../build.
		dir = filepath.Join(dir, "tree")
		err = os.Mkdir(dir, 0o700)
	}
	if err == nil {
		err = tree.snapshot.CopyTo(ctx, dir)
	}
	if err != nil {
		return nil, layoutError(err)
	}
	return &Dir{Paths: NewPaths(tree, dir), Path: dir, isPrivate: true}, nil
}

// Write puts a file into a private copy, in place of whatever has its name.
func (d *Dir) Write(name string, data []byte, mode fs.FileMode) error {
	return d.replace(name, func(root *os.Root) error { return root.WriteFile(name, data, mode) })
}

// Link makes a file or folder of the work tree, such as an ignored one,
// visible in a private copy.
func (d *Dir) Link(name string) error {
	return d.replace(name, func(root *os.Root) error { return root.Symlink(filepath.Join(d.tree.Root(), name), name) })
}

// replace works through a Root, so that no link in the tree leads a write elsewhere.
func (d *Dir) replace(name string, create func(*os.Root) error) error {
	if !d.isPrivate {
		panic("workspace: a write to a shared folder")
	}
	root, err := os.OpenRoot(d.Path)
	if err != nil {
		return layoutError(err)
	}
	defer root.Close()
	return layoutError(errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name), create(root)))
}

// AddRepository makes a private copy a git repository of its own, at the commit
// that its tree is or was made from, for a build that asks git for its version.
func (d *Dir) AddRepository(ctx context.Context) error {
	if !d.isPrivate {
		panic("workspace: a write to a shared folder")
	}
	return layoutError(d.tree.snapshot.InitAt(ctx, d.Path, d.tree.commit))
}
