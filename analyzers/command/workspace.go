package command

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/diffgate/diffgate/diffgate"
)

// layOut copies a side into a folder of its own, with the head's settings and
// with links to the ignored files that the tool needs.
func (t *linter) layOut(ctx context.Context, pass *diffgate.Pass) (string, error) {
	dir, err := pass.TempDir()
	if err != nil {
		return "", err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return "", err
	}
	if err := pass.Tree.CopyTo(ctx, dir); err != nil {
		return "", err
	}
	// Through a Root, no link in the tree can lead a write elsewhere.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := t.adoptConfig(pass, root); err != nil {
		return "", err
	}
	return dir, t.linkIgnored(pass.Head.Root(), root)
}

func (t *linter) adoptConfig(pass *diffgate.Pass, root *os.Root) error {
	own, wanted := t.configFiles(pass.Tree), t.configFiles(pass.Head)
	for name, file := range own {
		if file.ID != wanted[name].ID {
			if err := root.RemoveAll(name); err != nil {
				return err
			}
		}
	}
	for name, file := range wanted {
		if file.Ignored || file.ID == own[name].ID {
			continue
		}
		data, err := pass.Head.Read(name)
		if err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		// It may be the program.
		if err := root.WriteFile(name, data, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func (t *linter) linkIgnored(repository string, root *os.Root) error {
	work, err := os.OpenRoot(repository)
	if err != nil {
		return err
	}
	defer work.Close()
	for _, name := range t.Ignored {
		name = path.Clean(name)
		if _, err := fs.Stat(work.FS(), name); err != nil {
			return fmt.Errorf("%q, listed under ignored, is not in the repository; install or generate it first", name)
		}
		if _, err := root.Lstat(name); err == nil {
			continue // git does not ignore it after all
		}
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.Symlink(filepath.Join(repository, name), name); err != nil {
			return err
		}
	}
	return nil
}
