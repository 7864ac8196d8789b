package cproject

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/directive"
)

// A Layout is a side on disk, with the generated headers that it needs.
type Layout struct {
	// Dir is where the commands run. It may be the work tree, so nothing may
	// be written there.
	Dir string

	tree      *diffgate.Tree
	generated map[string][]byte
}

// Layout lays the side out, on first use.
func (s *Side) Layout(ctx context.Context) (*Layout, error) {
	s.layoutOnce.Do(func() { s.layout, s.layoutErr = s.LayoutWith(ctx, nil) })
	return s.layout, s.layoutErr
}

// LayoutWith lays the side out anew with some files replaced, or removed where
// the contents are nil.
func (s *Side) LayoutWith(ctx context.Context, replaced map[string][]byte) (*Layout, error) {
	tree := s.pass.Tree
	layout := &Layout{tree: tree, generated: s.db.Generated}
	var ignored []string
	private := s.db.Built || len(replaced) > 0
	for _, file := range s.files.known {
		if file != nil && file.ignored {
			ignored = append(ignored, file.name)
			// An absolute include would lead from the base into the work tree.
			private = private || slices.ContainsFunc(file.scan.Includes, func(include directive.Include) bool {
				_, anchored := s.files.anchored(include.Name)
				return anchored
			})
		}
	}
	var err error
	if !private {
		layout.Dir, err = tree.Dir(ctx, ignored...)
		return layout, err
	}
	if layout.Dir, err = privateCopy(ctx, s.pass, tree); err == nil {
		err = layout.fill(ignored, replaced)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lay out a tree: %w; free some space or point TMPDIR elsewhere", err)
	}
	return layout, nil
}

func privateCopy(ctx context.Context, pass *diffgate.Pass, tree *diffgate.Tree) (string, error) {
	dir, err := pass.TempDir()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "tree")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	return dir, tree.CopyTo(ctx, dir)
}

func (l *Layout) fill(ignored []string, replaced map[string][]byte) error {
	root, err := os.OpenRoot(l.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	here := []byte(filepath.ToSlash(l.Dir) + "/")
	for name, data := range l.generated {
		err = errors.Join(err, replace(root, name, bytes.ReplaceAll(data, []byte(rootMark+"/"), here), 0o644))
	}
	for _, name := range ignored {
		data, readErr := l.tree.Read(name)
		data = bytes.ReplaceAll(data, []byte(filepath.ToSlash(l.tree.Root())+"/"), here)
		err = errors.Join(err, readErr, replace(root, name, data, 0o644))
	}
	for name, data := range replaced {
		if data != nil {
			err = errors.Join(err, replace(root, name, data, 0o644))
		} else {
			err = errors.Join(err, root.RemoveAll(name))
		}
	}
	return err
}

// replace writes a file, and never through a symbolic link of that name.
func replace(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	return errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name), root.WriteFile(name, data, mode))
}

// Rel turns a path that a tool printed into the tree's. It reports false for
// one outside the tree, or that only a private build has.
func (l *Layout) Rel(name string) (string, bool) {
	if rel, err := filepath.Rel(l.Dir, name); err == nil && filepath.IsLocal(rel) {
		name = rel
	}
	name, ok := l.tree.Rel(name)
	if _, generated := l.generated[name]; !ok || generated {
		return "", false
	}
	_, ok = l.tree.Lookup(name)
	return name, ok
}

// Scrub removes the layout's location from a tool's message.
func (l *Layout) Scrub(text string) string {
	return l.tree.Scrub(strings.ReplaceAll(text, l.Dir+string(filepath.Separator), ""))
}
