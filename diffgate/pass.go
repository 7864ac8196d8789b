package diffgate

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/diffgate/diffgate/internal/cache"
)

// A Pass gives an analyzer one side of the change and the means to work on it.
// Its methods may be called concurrently.
type Pass struct {
	Side Side
	Tree *Tree // the side to analyse
	Head *Tree
	Base *Tree // that of the change, also where Tree is another

	// Changed lists the paths that differ between the sides, sorted.
	// A renamed file is listed under both names.
	Changed []string

	All     bool          // every unit of the head is wanted, not only the affected ones
	Jobs    int           // the size of the pool that all analyzers share
	Timeout time.Duration // for one run of a tool on one unit

	// Fresh asks for a real run: results of earlier ones must not be reused.
	Fresh bool

	services services
}

// services are what a run does for a pass.
type services struct {
	Cache      cache.Store
	Pool       *semaphore.Weighted
	TempDir    func() (string, error)
	Logf       func(format string, args ...any)
	Notice     func(text string)
	AddedLines func(path string) []int
	Report     func(*Unit, Outcome)
}

// WithReport returns a pass like this one whose outcomes go to report, for an
// analyzer that adds to them before it passes them on.
func (p *Pass) WithReport(report func(*Unit, Outcome)) *Pass {
	other := *p
	other.services.Report = report
	return &other
}

// AddedLines returns, in order, the lines of code that the change adds to a
// file of the head. An analyzer may list further units in order to read them.
func (p *Pass) AddedLines(path string) []int { return p.services.AddedLines(path) }

// Report delivers the outcome of a unit.
func (p *Pass) Report(unit *Unit, outcome Outcome) { p.services.Report(unit, outcome) }

// Acquire waits for n of the pool's slots, at most all of them. Hold a slot
// for each busy processor, and never wait for one while holding another.
func (p *Pass) Acquire(ctx context.Context, n int) (release func(), err error) {
	slots := int64(min(max(n, 1), p.Jobs))
	if err := p.services.Pool.Acquire(ctx, slots); err != nil {
		return nil, err
	}
	return func() { p.services.Pool.Release(slots) }, nil
}

// Each analyses the units in the pool, the costliest first, and reports their
// outcomes. A panic fails its unit alone.
func (p *Pass) Each(ctx context.Context, units []*Unit, analyze func(*Unit) Outcome) error {
	var running sync.WaitGroup
	defer running.Wait()
	costliestFirst := func(a, b *Unit) int { return cmp.Compare(b.Cost, a.Cost) }
	for _, unit := range slices.SortedStableFunc(slices.Values(units), costliestFirst) {
		release, err := p.Acquire(ctx, 1)
		if err != nil {
			return err
		}
		running.Go(func() {
			defer release()
			var outcome Outcome
			if err := guard(p, func() error { outcome = analyze(unit); return nil }); err != nil {
				outcome = Outcome{Failure: FailureOf(err)}
			}
			p.Report(unit, outcome)
		})
	}
	return nil
}

// guard turns a panic of an analyzer into an error.
func guard(p *Pass, run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p.Logf("%s", debug.Stack())
			err = &Failure{Kind: FailureCrashed, Message: fmt.Sprintf("the analyzer crashed: %v (--verbose shows where)", cause)}
		}
	}()
	return run()
}

// Load returns what an earlier run of the same binary stored under key.
func (p *Pass) Load(key string) (value []byte, ok bool) { return p.services.Cache.Load(key) }

// Store keeps a value for later runs, as far as the cache allows. Keys are
// shared by all analyzers and repositories, and may be of any length.
func (p *Pass) Store(key string, value []byte) { p.services.Cache.Store(key, value) }

// TempDir makes an empty folder that is removed when the run ends.
func (p *Pass) TempDir() (string, error) { return p.services.TempDir() }

// Logf writes a line that --verbose shows.
func (p *Pass) Logf(format string, args ...any) { p.services.Logf(format, args...) }

// Noticef adds a notice to the result, once. Call it from Units: Analyze does
// not run when the cache has the answer.
func (p *Pass) Noticef(format string, args ...any) { p.services.Notice(fmt.Sprintf(format, args...)) }
