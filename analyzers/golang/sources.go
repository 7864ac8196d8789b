package golang

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/diffgate"
)

// sources are a node's files, ready for the driver.
//
// The tree's files are read from git and go by their paths in the tree. Only
// cgo and passes that say so need them on disk.
type sources struct {
	driver.Input
	node  *node
	paths map[string]string // of the repository's files, by the names that the driver sees
	cgo   map[string]bool   // the names of what cgo wrote
	copy  string            // the temporary folder that holds the package, if any
}

func (n *node) read(ctx context.Context, all bool) (*sources, error) {
	s := &sources{node: n, paths: map[string]string{}, cgo: map[string]bool{}}
	s.Input = driver.Input{
		Path: n.path, GoVersion: n.goVersion(), Module: n.module,
		Sizes: n.sizes(), Suite: n.suite, WithoutC: n.usesCgo() && n.tool.IsForeign,
		Trim: !all && (n.local == nil || n.local.Module.Vendored),
	}
	if n.local != nil {
		return s, s.readLocal(ctx, all)
	}
	err := s.readListed(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		if err = n.listing.download(ctx, n.listed); err == nil {
			err = s.readListed(ctx)
		}
	}
	return s, err
}

func (s *sources) readListed(ctx context.Context) error {
	n := s.node
	var names []string
	for _, name := range n.listed.Files {
		names = append(names, filepath.Join(n.tool.Dir(n.listed), name))
	}
	if n.listed.Cgo && !s.WithoutC {
		place, err := n.listing.place()
		if err != nil {
			return err
		}
		if names, err = n.tool.Cgo(ctx, place, n.path, ""); err != nil {
			return err
		}
	}
	s.Files = nil
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		s.Files = append(s.Files, driver.Source{Name: name, Text: text})
	}
	return nil
}

func (s *sources) readLocal(ctx context.Context, all bool) (err error) {
	n, pkg := s.node, s.node.local
	cgo, disk := n.usesCgo() && !s.WithoutC, n.suite.Disk
	if !all {
		disk = n.suite.DiskForSummary()
	}
	if cgo || disk == driver.TreeOnDisk {
		var names []string
		for _, file := range slices.Concat(n.files, pkg.Other, pkg.Excluded, pkg.Included, pkg.Embedded, n.build.Manifests) {
			names = append(names, file.Name)
		}
		s.Root, err = n.pass.Tree.Dir(ctx, names...)
	} else if disk == driver.PackageOnDisk {
		s.copy, err = n.pass.TempDir()
		s.Root = s.copy
	}
	if err != nil {
		return err
	}
	if s.Files, err = s.load(n.files); err != nil {
		return err
	}
	// An external test has no assembly, and the package's own node sees the rest.
	if (all || disk != driver.NoDisk) && (n.path == pkg.Path || len(pkg.Go)+len(pkg.Tests) == 0) {
		if s.Other, err = s.load(pkg.Other); err != nil {
			return err
		}
		if s.Ignored, err = s.load(pkg.Excluded); err != nil {
			return err
		}
	}
	if all && n.suite.GoMod && !pkg.Module.Vendored {
		if s.Manifests, err = s.load([]layout.File{pkg.Module.GoMod}); err != nil {
			return err
		}
		module := *n.module
		module.Main, module.Dir, module.GoMod = true, s.nameOf(pkg.Module.Dir), s.Manifests[0].Name
		s.Module = &module
	}
	if cgo {
		return s.runCgo(ctx)
	}
	return nil
}

// nameOf returns the name of a file as passes see it.
func (s *sources) nameOf(name string) string {
	if layout.IsOutside(name) {
		return s.node.index.OnDisk(name)
	}
	return filepath.Join(s.Root, filepath.FromSlash(name))
}

func (s *sources) load(files []layout.File) (loaded []driver.Source, err error) {
	for _, file := range files {
		source := driver.Source{Name: s.nameOf(file.Name)}
		if source.Text, err = s.node.index.Read(file); err != nil {
			return nil, err
		}
		if !layout.IsOutside(file.Name) {
			s.paths[source.Name] = file.Path
			if err := s.write(source); err != nil {
				return nil, err
			}
		}
		loaded = append(loaded, source)
	}
	return loaded, nil
}

// write puts a file into the package's copy, if there is one. A pass that reads
// the disk finds nothing else there, so the key covers all that it can read.
func (s *sources) write(source driver.Source) error {
	if s.copy == "" {
		return nil
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(source.Name), 0o700), os.WriteFile(source.Name, source.Text, 0o600)); err != nil {
		return &diffgate.Failure{Kind: diffgate.FailureCrashed, Message: err.Error(), Remedy: "free some space or point TMPDIR elsewhere"}
	}
	return nil
}

func (s *sources) remove() {
	if s.copy != "" {
		_ = os.RemoveAll(s.copy) // the end of the run tries again
	}
}

// scrub removes from a message where the files lay.
func (s *sources) scrub(text string) string {
	if s.copy != "" {
		text = strings.ReplaceAll(text, s.copy+string(filepath.Separator), "")
	}
	return s.node.pass.Tree.Scrub(text)
}

// place finds a position in the repository. Line directives count only in
// cgo's output: elsewhere the file itself is what a change can touch.
func (s *sources) place(fset *token.FileSet, pos token.Pos) (rules.Place, bool) {
	position := fset.PositionFor(pos, false)
	if s.cgo[position.Filename] {
		position = fset.Position(pos)
	}
	path, ok := s.paths[position.Filename]
	return rules.Place{Path: path, Line: position.Line, Column: position.Column}, ok
}

// locate turns a compile error into a failure.
func (s *sources) locate(err error) error {
	problem, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return err
	}
	if at, ok := s.place(problem.Fset, problem.Pos); ok {
		return broken(at.Path, at.Line, s.scrub(problem.Message))
	}
	at := problem.Fset.Position(problem.Pos)
	return broken("", 0, fmt.Sprintf("%s/%s:%d: %s", s.Path, filepath.Base(at.Filename), at.Line, problem.Message))
}
