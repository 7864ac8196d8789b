package cproject

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/c/directive"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/workspace"
)

// A Layout is a side on disk, with the generated headers that it needs.
type Layout struct {
	// Dir is where the commands run. It may be the work tree, so nothing may
	// be written there.
	Dir string

	*workspace.Paths
	generated map[string][]byte
	aliases   map[string]string
}

func (s *Side) layoutOf(dir *workspace.Dir) *Layout {
	return &Layout{Dir: dir.Path, Paths: dir.Paths, generated: s.db.Generated, aliases: s.aliases}
}

// PathsIn returns a layout that only maps paths, for a tool that ran in a folder
// without the side's files.
func (s *Side) PathsIn(dir string) *Layout {
	return s.layoutOf(&workspace.Dir{Path: dir, Paths: workspace.NewPaths(s.pass.Tree, dir)})
}

// Layout lays the side out, on first use. It also gets those of the named files
// that git ignores, such as a tool's own settings.
func (s *Side) Layout(ctx context.Context, more ...string) (*Layout, error) {
	return s.layouts.Do(strings.Join(more, "\x00"), func() (*Layout, error) {
		ignored, isAnchored := s.ignoredFiles()
		ignored = append(ignored, more...)
		if !isAnchored && !s.db.Built && len(s.db.Generated) == 0 {
			dir, err := workspace.Shared(ctx, s.pass.Tree, ignored...)
			if err != nil {
				return nil, err
			}
			return s.layoutOf(dir), nil
		}
		dir, err := workspace.Private(ctx, s.pass.Tree)
		if err != nil {
			return nil, err
		}
		return s.layoutOf(dir), s.fill(dir, ignored)
	})
}

// ignoredFiles lists the names under which the sources reach files that are not
// the tree's own. isAnchored says that one of them includes a file by its
// absolute path, which would lead from the base into the work tree.
func (s *Side) ignoredFiles() (names []string, isAnchored bool) {
	for _, file := range s.files.known {
		if file == nil || !file.ignored {
			continue
		}
		names = append(names, file.name)
		isAnchored = isAnchored || slices.ContainsFunc(file.scan.Includes, func(include directive.Include) bool {
			_, anchored := s.files.anchored(include.Name)
			return anchored
		})
	}
	return names, isAnchored
}

// fill writes the generated and the ignored files into a private copy.
func (s *Side) fill(dir *workspace.Dir, ignored []string) (err error) {
	here := []byte(filepath.ToSlash(dir.Path) + "/")
	for name, data := range s.db.Generated {
		err = errors.Join(err, dir.Write(name, bytes.ReplaceAll(data, []byte(rootMark+"/"), here), 0o644))
	}
	for _, name := range ignored {
		data, readErr := s.pass.Tree.Read(name)
		data = bytes.ReplaceAll(data, []byte(filepath.ToSlash(s.pass.Tree.Root())+"/"), here)
		err = errors.Join(err, readErr, dir.Write(name, data, 0o644))
	}
	return err
}

// Rel turns a path that a tool printed into the tree's. It reports false for
// one outside the tree, or that only a private build has.
func (l *Layout) Rel(printed string) (string, bool) {
	name, ok := l.Find(cmp.Or(l.aliases[path.Clean(printed)], printed))
	_, isGenerated := l.generated[name]
	return name, ok && !isGenerated
}

// Database returns the side's compile commands for a tool of the user's. The
// key stands for the commands and for what they include besides the tree's
// files. write puts those files into a private copy, and returns the contents
// of a compile_commands.json for it.
func (p *Project) Database(ctx context.Context, pass *diffgate.Pass) (key string, write func(*workspace.Dir) ([]byte, error), err error) {
	s, err := p.Side(ctx, pass)
	if err != nil || s.isIdle {
		return "", func(*workspace.Dir) ([]byte, error) { return []byte("[]\n"), nil }, err
	}
	if err := s.RequireDatabase(); err != nil {
		return "", nil, err
	}
	sources := slices.DeleteFunc(slices.Concat(s.Sources, s.Foreign), func(source *Source) bool { return source.Guessed })
	hash := cache.NewKey("compile database")
	for _, source := range sources {
		hash.Add(source.command, source.system)
		for _, file := range source.closure.files {
			if file.path == "" || file.ignored {
				hash.Add(string(file.digest))
			}
		}
	}
	return hash.String(), func(dir *workspace.Dir) ([]byte, error) {
		entries := make([]compdb.Entry, len(sources))
		for i, source := range sources {
			entries[i] = source.Entry(dir.Path)
		}
		ignored, _ := s.ignoredFiles()
		data, err := json.Marshal(entries)
		return data, errors.Join(err, s.fill(dir, ignored))
	}, nil
}
