package cproject

// A unit whose outline is the same on both sides has the same findings on both,
// so it needs no analysis at all, even with an empty cache. The base's unit then
// takes the key of the head's, which makes it unaffected.

import (
	"context"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
)

// A listing is the units of one analyzer on one side.
type listing struct {
	side    *Side
	units   map[string]listed // by ID
	outline func(*diffgate.Unit) string
}

type listed struct {
	*diffgate.Unit
	source *Source
}

type listingKey struct {
	analyzer   string
	head, base *diffgate.Tree
}

// Spare makes the units unaffected whose code the change does not alter. An
// analyzer calls it on both sides, with each unit's source. outline returns the
// finer key of a unit with its settings, or "" if it has none.
func (s *Side) Spare(ctx context.Context, analyzer string, units map[*diffgate.Unit]*Source, outline func(*diffgate.Unit) string) {
	own := &listing{side: s, units: map[string]listed{}, outline: outline}
	for unit, source := range units {
		own.units[unit.ID] = listed{unit, source}
	}
	key := listingKey{analyzer, s.pass.Head, s.pass.Base}
	if s.pass.Tree == s.pass.Head {
		s.project.listings.Store(key, own)
		return
	}
	// A derived tree is analysed whether it is affected or not, so it needs its true keys.
	stored, ok := s.project.listings.Load(key)
	if !ok || s.pass.Tree != s.pass.Base {
		return
	}
	head := stored.(*listing)
	var comparing sync.WaitGroup
	defer comparing.Wait()
	for id, before := range own.units {
		after, ok := head.units[id]
		if !ok || before.Key == after.Key || after.Speculative || head.side.mustRead(ctx, after.source) {
			continue
		}
		release, err := s.pass.Acquire(ctx, 1)
		if err != nil {
			return
		}
		comparing.Go(func() {
			defer release()
			if fine := head.fineKey(ctx, after); fine != "" && fine == own.fineKey(ctx, before) {
				before.Key = after.Key
			}
		})
	}
}

// fineKey also covers what the build's compiler reads, since that must accept the unit.
func (l *listing) fineKey(ctx context.Context, unit listed) string {
	key := l.outline(unit.Unit)
	if key == "" || !l.side.IsCompiled(ctx, unit.source) {
		return key
	}
	view, err := l.side.CompilerView(ctx, unit.source)
	if err != nil {
		return ""
	}
	return key + view.Hash
}

// mustRead reports whether a source of the head is needed to read added lines,
// such as a macro that nothing uses yet.
func (s *Side) mustRead(ctx context.Context, source *Source) bool {
	p := s.plan(ctx)
	return len(s.pass.AddedLines(source.Path)) > 0 || p.witnesses[source.ID] ||
		slices.ContainsFunc(p.unsettled, func(name string) bool { return slices.Contains(source.Files, name) })
}
