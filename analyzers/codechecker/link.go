package codechecker

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/symbol"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

// link returns the side's graphs for C (false) and C++ (true). Clang imports
// nothing from one language into the other.
func (a *analyzer) link(ctx context.Context, pass *diffgate.Pass, side *cproject.Side) (map[bool]*linkGraph, error) {
	sources := map[bool][]*cproject.Source{}
	for _, source := range slices.Concat(side.Sources, side.Foreign) {
		sources[source.CXX] = append(sources[source.CXX], source)
	}
	// A missing clang or database is reported once a unit needs it.
	clang, missing := findAnalyzer(clangSA)
	graphs := map[bool]*linkGraph{}
	for isCXX, sources := range sources {
		scanned := make([]*symbol.Table, len(sources))
		var scanning sync.WaitGroup
		for i, source := range sources {
			if missing != nil || !side.HasDatabase() {
				break
			}
			scanning.Go(func() {
				var err error
				scanned[i], err = a.scans.Do(source.Key, func() (*symbol.Table, error) { return a.scan(ctx, pass, side, clang, source) })
				if err != nil && !source.Guessed {
					pass.Logf("codechecker: any unit may import any other, because of %s: %v", source.Path, err)
				}
			})
		}
		scanning.Wait()
		graphs[isCXX] = newLinkGraph(sources, scanned)
	}
	return graphs, ctx.Err()
}

const storedSymbols = cache.Table[symbol.Table]("c symbols")

func (a *analyzer) scan(ctx context.Context, pass *diffgate.Pass, side *cproject.Side, clang string, source *cproject.Source) (*symbol.Table, error) {
	version, err := a.project.Version(ctx, clang)
	if err != nil {
		return nil, err
	}
	if found, ok := storedSymbols.Load(pass, version+source.Key); ok {
		return &found, nil
	}
	layout, err := side.Layout(ctx)
	if err != nil {
		return nil, err
	}
	release, err := pass.Acquire(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer release()
	found, err := readSymbols(ctx, layout, clang, source, analysisFlags(ctx, side, clang, source), pass.Timeout)
	if err == nil && !side.WasEdited(source) {
		storedSymbols.Store(pass, version+source.Key, *found)
	}
	return found, err
}

func readSymbols(ctx context.Context, layout *cproject.Layout, clang string, source *cproject.Source, flags []string, timeout time.Duration) (*symbol.Table, error) {
	run := func(args ...string) (string, error) {
		out, err := tool.Command{Args: append(args, flags...), Dir: layout.Dir, Timeout: timeout}.Run(ctx)
		if err == nil && out.ExitCode != 0 {
			err = errors.New(layout.FirstError(out.Stderr).Message)
		}
		return string(out.Stdout), err
	}
	file := sourcePath(layout, source)
	if !source.CXX {
		preprocessed, err := run(clang, "-E", file)
		if err != nil {
			return nil, err
		}
		return symbol.Scan(preprocessed)
	}
	lister, err := findDefinitionLister(clang)
	if err != nil {
		return nil, err
	}
	preprocessed, preprocessErr := run(clang, "-E", "-P", "-x", "c++", source.Operand())
	listing, listErr := run(lister, file, "--")
	if err := cmp.Or(preprocessErr, listErr); err != nil {
		return nil, err
	}
	return symbol.ScanCXX(preprocessed, listing), nil
}

// analysisFlags make clang see a source as its analyzer does.
func analysisFlags(ctx context.Context, side *cproject.Side, clang string, source *cproject.Source) []string {
	return slices.Concat(side.ClangFlags(ctx, clang, source), assertions(source), []string{"-D__clang_analyzer__", "-w"})
}

// assertions returns the flag that undoes a -DNDEBUG, which CodeChecker takes
// out of gcc's commands.
func assertions(source *cproject.Source) []string {
	if slices.Contains(source.Flags, "-DNDEBUG") && !strings.Contains(filepath.Base(source.Compiler), "clang") {
		return []string{"-UNDEBUG"}
	}
	return nil
}
