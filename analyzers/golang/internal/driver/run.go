package driver

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/tools/go/analysis"
)

// A Crash is a panic of a pass.
type Crash struct {
	Pass  string
	Cause any
	Stack []byte
}

func (c *Crash) Error() string { return fmt.Sprintf("the pass %s crashed: %v", c.Pass, c.Cause) }

// A Run is a set of passes under way on one package.
type Run struct {
	pkg     *Package
	actions map[*analysis.Analyzer]*action
	queue   []*action
	taken   atomic.Int64
}

type action struct {
	pass        *analysis.Analyzer
	once        sync.Once
	result      any
	diagnostics []analysis.Diagnostic
	err         error
}

// Start prepares to run the passes and the suite's producers. A pass in given
// does not run: its result is the one given.
func (p *Package) Start(passes []*analysis.Analyzer, given map[*analysis.Analyzer]any) *Run {
	r := &Run{pkg: p, actions: map[*analysis.Analyzer]*action{}}
	for _, pass := range withRequired(slices.Concat(passes, p.input.Suite.Producers)) {
		a := &action{pass: pass}
		if result, ok := given[pass]; ok {
			a.once.Do(func() { a.result = result })
		}
		r.actions[pass] = a
		r.queue = append(r.queue, a)
	}
	// Those that others wait for go first, so that workers seldom block.
	depth := map[*analysis.Analyzer]int{}
	for _, a := range slices.Backward(r.queue) {
		for _, required := range a.pass.Requires {
			depth[required] = max(depth[required], depth[a.pass]+1)
		}
	}
	slices.SortStableFunc(r.queue, func(a, b *action) int { return depth[b.pass] - depth[a.pass] })
	return r
}

// Work runs passes until none is left to start. Several goroutines may call it.
func (r *Run) Work() {
	for {
		next := int(r.taken.Add(1)) - 1
		if next >= len(r.queue) {
			return
		}
		r.do(r.queue[next])
	}
}

// Wait finishes the run and returns its first error.
func (r *Run) Wait() error {
	r.Work()
	for _, a := range r.queue {
		if r.do(a); a.err != nil {
			return a.err
		}
	}
	return nil
}

// Output returns what a pass of a finished run reported and returned.
func (r *Run) Output(pass *analysis.Analyzer) ([]analysis.Diagnostic, any) {
	return r.actions[pass].diagnostics, r.actions[pass].result
}

func (r *Run) do(a *action) {
	a.once.Do(func() {
		results := make(map[*analysis.Analyzer]any, len(a.pass.Requires))
		for _, pass := range a.pass.Requires {
			required := r.actions[pass]
			if r.do(required); required.err != nil {
				a.err = required.err
				return
			}
			results[pass] = required.result
		}
		defer func() {
			if cause := recover(); cause != nil {
				a.err = &Crash{a.pass.Name, cause, debug.Stack()}
			}
		}()
		if a.result, a.err = a.pass.Run(r.pkg.newPass(a, results)); a.err != nil {
			a.err = fmt.Errorf("the pass %s failed: %w", a.pass.Name, a.err)
		}
	})
}

func (p *Package) newPass(a *action, results map[*analysis.Analyzer]any) *analysis.Pass {
	pass := &analysis.Pass{
		Analyzer:     a.pass,
		Fset:         p.Fset,
		Files:        p.Files,
		OtherFiles:   names(p.input.Other),
		IgnoredFiles: names(p.input.Ignored),
		Pkg:          p.Types,
		TypesInfo:    p.Info,
		TypesSizes:   p.input.Sizes,
		Module:       p.input.Module,
		ResultOf:     results,
		Report:       func(d analysis.Diagnostic) { a.diagnostics = append(a.diagnostics, d) },
		ReadFile:     p.ReadFile,
	}
	p.facts.bind(pass)
	return pass
}

func names(sources []Source) (names []string) {
	for _, source := range sources {
		names = append(names, source.Name)
	}
	return names
}
