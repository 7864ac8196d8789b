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
	Head *Tree // where tools' configuration files are read, for both sides

	// Changed lists the paths that differ between the sides, sorted.
	// A renamed file is listed under both names.
	Changed []string

	All     bool          // every unit of the head is wanted, not only the affected ones
	Jobs    int           // the size of the pool that all analyzers share
	Timeout time.Duration // for one run of a tool on one unit

	// Fresh asks for a real run: results of earlier ones must not be reused.
	Fresh bool

	services *services
	report   func(*Unit, Outcome)
}

// services are shared by all passes of a run.
type services struct {
	cache   *cache.Cache
	pool    *semaphore.Weighted
	tempDir func() (string, error)
	logf    func(format string, args ...any)
	notice  func(text string)
}

// Report delivers the outcome of a unit.
func (p *Pass) Report(unit *Unit, outcome Outcome) { p.report(unit, outcome) }

// Acquire waits for n of the pool's slots, at most all of them. Hold a slot
// for each busy processor, and never wait for one while holding another.
func (p *Pass) Acquire(ctx context.Context, n int) (release func(), err error) {
	slots := int64(min(max(n, 1), p.Jobs))
	if err := p.services.pool.Acquire(ctx, slots); err != nil {
		return nil, err
	}
	return func() { p.services.pool.Release(slots) }, nil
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
			if err := p.guard(func() error { outcome = analyze(unit); return nil }); err != nil {
				outcome = Outcome{Failure: &Failure{Kind: FailureBroken, Message: err.Error()}}
			}
			p.Report(unit, outcome)
		})
	}
	return nil
}

// guard turns a panic of an analyzer into an error.
func (p *Pass) guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p.Logf("%s", debug.Stack())
			err = fmt.Errorf("%s: %v (--verbose shows where)", crashed, cause)
		}
	}()
	return run()
}

// Load returns what an earlier run of the same binary stored under key.
func (p *Pass) Load(key string) (value []byte, ok bool) { return p.services.cache.Get(key) }

// Store keeps a value for later runs, as far as the cache allows. Keys are
// shared by all analyzers and repositories, and may be of any length.
func (p *Pass) Store(key string, value []byte) { p.services.cache.Put(key, value) }

// TempDir makes an empty folder that is removed when the run ends.
func (p *Pass) TempDir() (string, error) { return p.services.tempDir() }

// Logf writes a line that --verbose shows.
func (p *Pass) Logf(format string, args ...any) { p.services.logf(format, args...) }

// Noticef adds a notice to the result, once. Call it from Units: Analyze does
// not run when the cache has the answer.
func (p *Pass) Noticef(format string, args ...any) { p.services.notice(fmt.Sprintf(format, args...)) }
