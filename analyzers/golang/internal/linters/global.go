package linters

import (
	"sync"

	"golang.org/x/tools/go/analysis"
)

// A Global guards settings that an upstream package keeps in variables. Runs
// with equal settings overlap, and one with other settings waits for its turn.
type Global struct {
	mu      sync.RWMutex
	applied *string
}

// Do calls run while the variables hold the settings that key stands for.
// It calls apply to put them there.
func (g *Global) Do(key string, apply, run func() error) error {
	g.mu.RLock()
	for g.applied == nil || *g.applied != key {
		g.mu.RUnlock()
		if err := g.change(key, apply); err != nil {
			return err
		}
		g.mu.RLock()
	}
	defer g.mu.RUnlock()
	return run()
}

func (g *Global) change(key string, apply func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.applied = nil
	if err := apply(); err != nil {
		return err
	}
	g.applied = &key
	return nil
}

// Guard returns a pass that runs under [Global.Do].
func (g *Global) Guard(pass *analysis.Analyzer, key string, apply func() error) *analysis.Analyzer {
	return Around(pass, func(inner *analysis.Pass) (result any, err error) {
		err = g.Do(key, apply, func() error {
			result, err = pass.Run(inner)
			return err
		})
		return result, err
	})
}

// Around returns a pass like the given one, without flags, that calls run in
// its place. Run may change the Pass that it gets.
func Around(pass *analysis.Analyzer, run func(*analysis.Pass) (any, error)) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: pass.Name, Doc: pass.Doc, URL: pass.URL,
		Requires: pass.Requires, ResultType: pass.ResultType, FactTypes: pass.FactTypes,
		Run: func(outer *analysis.Pass) (any, error) {
			inner := *outer
			inner.Analyzer = pass // some look their flags up there
			return run(&inner)
		},
	}
}

// afresh makes a pass anew for each package, since it would remember the last.
func afresh(newPass func() (*analysis.Analyzer, error)) (*analysis.Analyzer, error) {
	first, err := newPass()
	if err != nil {
		return nil, err
	}
	return Around(first, func(inner *analysis.Pass) (_ any, err error) {
		if inner.Analyzer, err = newPass(); err != nil {
			return nil, err
		}
		return inner.Analyzer.Run(inner)
	}), nil
}
