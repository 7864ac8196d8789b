package cproject

// The sources that a build generates, and the project's code in them.

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// holdsOwnCode reports whether a generated source is the only way to some of
// the project's code: a parser whose #line leads to its grammar, or an
// amalgamation of sources that need each other.
func (b *builder) holdsOwnCode(source *Source) bool {
	isUnity := strings.Contains(source.Path, "/Unity/unity_") || strings.Contains(path.Base(source.Path), "-unity")
	if isUnity || filepath.IsAbs(source.Path) {
		return false
	}
	// What lies in the work tree is a copy of the head's code, and of no use to the base.
	return b.db.Built && len(b.origins(source.closure.files[0])) > 0 || slices.ContainsFunc(source.closure.files[:source.closure.certain], func(f *file) bool {
		return f.path != "" && !f.ignored && IsSource(f.path) && b.pass.Tree.HoldsUnits(f.path)
	})
}

// origins lists the project's files that a generated source's #line marks name.
func (b *builder) origins(generated *file) (paths []string) {
	if generated.path != "" && !generated.ignored {
		return nil
	}
	for _, name := range generated.scan.Origins {
		anchored, _ := b.files.anchored(name)
		// The name is as the generator was given it, in a folder that is not known.
		for _, candidate := range []string{anchored, path.Clean(name), path.Join(dirOf(generated.name), name), strings.TrimLeft(name, "./")} {
			if origin, ok := b.pass.Tree.Lookup(candidate); ok && !origin.Ignored && b.pass.Tree.HoldsUnits(origin.Path) {
				paths = append(paths, origin.Path)
				b.aliases[path.Clean(name)] = origin.Path
				break
			}
		}
	}
	return sets.Sorted(paths)
}

// addUnified adds the sources that one of a build system's unity files
// includes. Each can be compiled alone with the same command.
func (b *builder) addUnified(ctx context.Context, unity *Source, command compdb.Command) {
	for _, include := range unity.closure.files[0].scan.Includes {
		name, ok := b.files.anchored(include.Name)
		if !ok || !IsSource(name) || b.included[name] || !b.pass.Tree.HoldsUnits(name) {
			continue
		}
		if file := b.files.find(name); file != nil && file.path != "" && !file.ignored {
			command.Path = name
			source := b.source(ctx, file, command)
			b.Sources = append(b.Sources, source)
			b.cover(source)
		}
	}
}
