package golang

// A guessed configuration is cold: none of its dependencies has been summarised.
// Analysing all importers of a low package there would cost as much as a first
// run, mostly to learn that they cannot tell. So the search asks beforehand
// whether the package's summary changed, which takes only its own imports.

import (
	"context"
	"slices"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/diffgate"
)

// reachedBy returns the units that the change of a guess's package can affect.
func (head *side) reachedBy(ctx context.Context, pass *diffgate.Pass, changed guess, base func() (*side, error)) []guess {
	reached := head.importersOf(changed)
	isOther := func(g guess) bool { return g.dir != changed.dir }
	if !slices.ContainsFunc(reached, isOther) || head.toolErr != nil {
		return reached
	}
	after, err := head.summaryOf(ctx, onSide(pass, diffgate.SideHead), changed)
	if err != nil {
		return reached
	}
	if base, err := base(); err == nil {
		if before, err := base.summaryOf(ctx, onSide(pass, diffgate.SideBase), changed); err == nil && before == after {
			return slices.DeleteFunc(reached, isOther)
		}
	}
	return reached
}

// onSide returns a pass like the given one for a side of the change itself.
func onSide(pass *diffgate.Pass, side diffgate.Side) *diffgate.Pass {
	other := *pass
	other.Side, other.Tree = side, pass.Head
	if side == diffgate.SideBase {
		other.Tree = pass.Base
	}
	return &other
}

// importersOf returns the units of a guess's package and of those that import
// it at any depth. Tests are left to the usual configuration if it builds them.
func (head *side) importersOf(changed guess) (guesses []guess) {
	head.mu.Lock()
	defer head.mu.Unlock()
	index, known := head.index.In(changed.choice), map[*layout.Package]bool{}
	for _, dir := range index.Dirs() {
		pkg := index.Package(dir)
		if pkg == nil || !pkg.Reaches(changed.dir, known) {
			continue
		}
		guesses = append(guesses, guess{choice: changed.choice, dir: dir})
		settings, err := head.settingsOf(pkg.Module)
		if err != nil {
			continue
		}
		usual := head.index.In(settings.choice).Package(dir)
		if slices.ContainsFunc(slices.Concat(pkg.Tests, pkg.XTests), func(test layout.File) bool {
			return usual == nil || slices.Contains(usual.Excluded, test)
		}) {
			guesses = append(guesses, guess{choice: changed.choice, dir: dir, withTests: true})
		}
	}
	return guesses
}

// summaryOf returns the summary of a guess's package, which is empty if the tree has none.
func (s *side) summaryOf(ctx context.Context, pass *diffgate.Pass, of guess) (driver.Summary, error) {
	n, err := s.nodeOf(ctx, pass, of)
	if n == nil {
		return "", err
	}
	return n.summary()
}

func (s *side) nodeOf(ctx context.Context, pass *diffgate.Pass, of guess) (*node, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	unit, err := s.unit(of.dir, &of)
	if unit == nil {
		return nil, err
	}
	data := unit.Data.(*unitData)
	g := newGraph(ctx, pass, data)
	if err := g.list([]*diffgate.Unit{unit}); err != nil {
		return nil, err
	}
	return g.link(g.localNode(data.pkg, data.pkg.Path, data.pkg.Go), data.pkg.Imports), nil
}
