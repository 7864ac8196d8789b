package run

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/judge/coverage"
	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// addedLines finds the lines of code that a change adds, when first asked.
type addedLines struct {
	files *diff.Files

	mu      sync.Mutex
	pending []string // files that are likely to be asked for, to be diffed in one go
	known   map[string][]int
}

// load makes sure that known holds the named files.
func (a *addedLines) load(ctx context.Context, paths ...string) error {
	missing := slices.DeleteFunc(slices.Concat(a.pending, paths), func(path string) bool {
		_, isKnown := a.known[path]
		_, isChanged := a.files.Names(diff.InHead(path))
		return isKnown || !isChanged
	})
	found, err := coverage.AddedLines(ctx, a.files, sets.Sorted(missing))
	a.pending = nil
	maps.Copy(a.known, found)
	return err
}

// in returns the added lines of one file. One that cannot be read has none
// here, and ends the run when the coverage is measured.
func (a *addedLines) in(ctx context.Context, path string) []int {
	a.mu.Lock()
	defer a.mu.Unlock()
	_ = a.load(ctx, path)
	return a.known[path]
}
