package c

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// A unit is one file, but it may learn from any other, and finding out from
// which would cost more than checking it. So its key names whole trees, which
// takes no reading. A file that the change reaches is judged in its own side's
// tree and against the base. Any other is judged in the base's tree on both
// sides, so that its two keys are equal.

// mostSearched bounds the bytes that are read to find the users of a changed contract.
const mostSearched = 32 << 20

type task struct {
	isReached  bool
	formerPath string // of the base's version, if there is one that differs
}

// A listing is the C files of a tree.
type listing struct {
	files  []diffgate.File
	paths  []string
	digest string
}

func (a *analyzer) list(tree *diffgate.Tree) *listing {
	l, _ := a.listings.Do(tree, func() (*listing, error) {
		l, key := &listing{}, cache.NewKey("C files")
		for _, file := range tree.Files() {
			if Covers(file.Path) && !file.Link {
				l.files, l.paths = append(l.files, file), append(l.paths, file.Path)
				key.Add(file.Path, file.ID)
			}
		}
		l.digest = key.String()
		return l, nil
	})
	return l
}

// id returns "" for a file that the tree lacks.
func (l *listing) id(name string) string {
	if i, ok := slices.BinarySearch(l.paths, name); ok {
		return l.files[i].ID
	}
	return ""
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) (units []*diffgate.Unit, err error) {
	var reached []string
	for _, tree := range []*diffgate.Tree{pass.Head, pass.Tree} {
		names, err := a.reaches.Try([2]*diffgate.Tree{pass.Base, tree}, func() ([]string, error) { return a.reach(ctx, pass.Base, tree) })
		if err != nil {
			return nil, err
		}
		reached = append(reached, names...)
	}
	slices.Sort(reached)
	base, own, edited := a.list(pass.Base), a.list(pass.Tree), a.edited(pass.Base, pass.Tree)
	for _, file := range own.files {
		if !pass.Tree.HoldsUnits(file.Path) {
			continue
		}
		unit := &diffgate.Unit{ID: file.Path, Key: base.digest + file.Path, Files: []string{file.Path}, Cost: file.Size, Data: task{}}
		if sets.Has(reached, file.Path) && own.digest != base.digest {
			unit.Key, unit.Data = own.digest+unit.Key, task{true, formerPath(file, base, own, edited)}
			unit.Inputs = func() []string { return edited }
		}
		units = append(units, unit)
	}
	return units, nil
}

// formerPath follows a move to another folder.
func formerPath(file diffgate.File, base, own *listing, edited []string) string {
	switch base.id(file.Path) {
	case file.ID:
		return ""
	case "":
		i := slices.IndexFunc(edited, func(name string) bool { return own.id(name) == "" && path.Base(name) == path.Base(file.Path) })
		if i < 0 {
			return ""
		}
		return edited[i]
	}
	return file.Path
}

// edited lists, sorted, the C files in which two trees differ.
func (a *analyzer) edited(base, tree *diffgate.Tree) (names []string) {
	before, after := a.list(base), a.list(tree)
	for _, file := range after.files {
		if before.id(file.Path) != file.ID {
			names = append(names, file.Path)
		}
	}
	for _, name := range before.paths {
		if after.id(name) == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// reach lists the files that a change edits, and those that name a function or
// a macro whose contract it alters. Few changes alter one, so few need a search.
func (a *analyzer) reach(ctx context.Context, base, tree *diffgate.Tree) ([]string, error) {
	reached, r := a.edited(base, tree), &reader{analyzer: a}
	if len(reached) == 0 {
		return nil, nil
	}
	before, after := r.program(base), r.program(tree)
	var names []string
	var origin string
	for _, name := range reached {
		if a.list(base).id(name) != "" && a.list(tree).id(name) != "" && ctx.Err() == nil {
			if changed := program.ChangedContracts(before.Source(name), after.Source(name)); len(changed) > 0 {
				names, origin = append(names, changed...), name
			}
		}
	}
	if len(names) == 0 {
		return reached, cmp.Or(ctx.Err(), r.failure())
	}
	searched := 0
	for _, name := range program.Nearest(a.list(tree).paths, origin) {
		data, err := tree.Read(name)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(data, []byte(name)) }) {
			reached = append(reached, name)
		}
		if searched += len(data); searched > mostSearched || ctx.Err() != nil {
			break
		}
	}
	return reached, cmp.Or(ctx.Err(), r.failure())
}
