package diffgate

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

// inAll returns the added lines of some changed files, by path.
func (a *addedLines) inAll(ctx context.Context, paths []string) (map[string][]int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	missing := slices.DeleteFunc(slices.Concat(a.pending, paths), func(path string) bool {
		_, isKnown := a.known[path]
		_, isChanged := a.files.Names(diff.InHead(path))
		return isKnown || !isChanged
	})
	found, err := coverage.AddedLines(ctx, a.files, sets.Sorted(missing))
	a.pending = nil
	maps.Copy(a.known, found)
	added := make(map[string][]int, len(paths))
	for _, path := range paths {
		added[path] = a.known[path]
	}
	return added, err
}

// in returns the added lines of one file. One that cannot be read has none
// here, and ends the run in the survey.
func (a *addedLines) in(ctx context.Context, path string) []int {
	added, _ := a.inAll(ctx, []string{path})
	return added[path]
}
