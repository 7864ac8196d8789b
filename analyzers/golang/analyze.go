package golang

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// Every node works out its results on demand, in a goroutine of its own. Only
// type-checking and running passes take a slot of the pool, and a node waits
// for its imports before it asks for one. So at most Jobs packages have their
// syntax in memory, and of the others only the summaries remain.

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	if _, err := a.tool(ctx, pass); err != nil {
		return err
	}
	// The units of one graph share their imports' summaries.
	type graphID struct {
		build *layout.Build
		suite *driver.Suite
	}
	var graphs []graphID
	members := map[graphID][]*diffgate.Unit{}
	for _, unit := range units {
		data := unit.Data.(*unitData)
		id := graphID{data.pkg.Build, data.suite}
		if members[id] == nil {
			graphs = append(graphs, id)
		}
		members[id] = append(members[id], unit)
	}
	var running sync.WaitGroup
	for _, id := range graphs {
		for _, finish := range plan(ctx, pass, members[id]) {
			running.Go(finish)
		}
	}
	running.Wait()
	return ctx.Err()
}

// plan builds the graph for units of one build and suite, and returns for each the
// function that reports its outcome.
func plan(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) (work []func()) {
	first := units[0].Data.(*unitData)
	first.side.mu.Lock()
	defer first.side.mu.Unlock()
	defer first.side.memory.Save()

	g := newGraph(ctx, pass, first)
	err := g.list(units)
	for _, unit := range units {
		data := unit.Data.(*unitData)
		if err != nil {
			pass.Report(unit, diffgate.Outcome{Failure: g.explain(err, data)})
			continue
		}
		roots, plain := g.roots(data)
		work = append(work, func() {
			outcome, err := gather(roots, plain)
			if err != nil {
				outcome = diffgate.Outcome{Failure: g.explain(err, data)}
			}
			if ctx.Err() == nil {
				pass.Report(unit, outcome)
			}
		})
	}
	return work
}

func (g *graph) list(units []*diffgate.Unit) error {
	if err := g.build.Unreadable(); err != nil {
		return err
	}
	var imports []string
	for _, unit := range units {
		data := unit.Data.(*unitData)
		imports = append(imports, data.pkg.Imports...)
		if data.withTests() {
			imports = append(imports, slices.Concat(data.pkg.TestImports, data.pkg.XTestImports)...)
		}
	}
	return g.listing.complete(g.ctx, g.build, imports)
}

// gather joins the reports of a unit's nodes.
func gather(roots []*node, plain *node) (diffgate.Outcome, error) {
	reports, errs := inParallel(roots, func(n *node) (*report, error) { return n.report() })
	outcome := diffgate.Outcome{Reused: true}
	for i, report := range reports {
		if errs[i] != nil {
			return outcome, errs[i]
		}
		if report.LeansOnTests && plain != nil {
			if _, err := plain.summary(); err != nil {
				return outcome, err
			}
		}
		outcome.Findings = append(outcome.Findings, report.Findings...)
		outcome.Gaps = append(outcome.Gaps, report.Gaps...)
		outcome.Reused = outcome.Reused && !roots[i].analyzed.Load()
	}
	return outcome, nil
}

func inParallel[In, Out any](items []In, work func(In) (Out, error)) ([]Out, []error) {
	results, errs := make([]Out, len(items)), make([]error, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		running.Go(func() { results[i], errs[i] = work(item) })
	}
	running.Wait()
	return results, errs
}

func (n *node) awaitImports() ([]driver.Import, error) {
	if n.broken != nil {
		return nil, n.broken
	}
	imports, errs := inParallel(n.edges, func(e edge) (driver.Import, error) {
		summary, err := e.to.summary()
		return driver.Import{Spelled: e.spelled, Path: e.to.path, Summary: summary}, err
	})
	for i, err := range errs {
		if err != nil {
			return nil, n.placeAtImport(err, n.edges[i].spelled)
		}
	}
	return imports, nil
}

// summaryKey hashes all that the node's summary depends on.
func (n *node) summaryKey(imports []driver.Import) string {
	key := cache.NewKey("go summary").Add(n.ownKey)
	for _, imp := range imports {
		key.Add(imp.Spelled, imp.Path, imp.Summary.Hash())
	}
	return key.String()
}

func (n *node) findSummary() (driver.Summary, error) {
	// The deep key leads to the summary without a visit to each import.
	if key, ok := storedShortcuts.Load(n.pass, n.deepKey); ok {
		if summary, err := n.loadSummary(key); err == nil {
			return summary, nil
		}
	}
	imports, err := n.imports()
	if err != nil {
		return "", err
	}
	key := n.summaryKey(imports)
	summary, err := n.summaries.Try(key, func() (driver.Summary, error) {
		if summary, err := n.loadSummary(key); err == nil {
			return summary, nil
		}
		if n.config != nil { // one run of the type checker serves both
			if report, err := n.report(); err != nil {
				return "", err
			} else if report.summary != "" {
				return report.summary, nil
			}
		}
		report, err := n.run(imports, nil)
		if err != nil {
			return "", err
		}
		return report.summary, nil
	})
	if err == nil {
		storedShortcuts.Store(n.pass, n.deepKey, key)
	}
	return summary, err
}

const (
	storedReports   = cache.Table[*report]("go report")
	storedSummaries = cache.Table[string]("go summary")
	storedShortcuts = cache.Table[string]("go summary key") // by deep key
)

var errNotStored = errors.New("not in the cache")

func (n *node) loadSummary(key string) (driver.Summary, error) {
	return n.loaded.Try(key, func() (driver.Summary, error) {
		if text, ok := storedSummaries.Load(n.pass, key); ok {
			return driver.Summary(text), nil
		}
		return "", errNotStored
	})
}

// reportKey hashes all that the node's findings depend on.
func (n *node) reportKey(imports []driver.Import) string {
	key := cache.NewKey("go report").Add(n.summaryKey(imports), n.config.Key, n.local.Module.Dir)
	layout.AddFiles(key, "unbuilt", n.unbuilt)
	if n.suite.GoMod {
		key.Add("go.mod", n.local.Module.GoMod.ID)
	}
	return key.String()
}

func (n *node) findReport() (*report, error) {
	imports, err := n.imports()
	if err != nil {
		return nil, err
	}
	key := n.reportKey(imports)
	analyze := func() (*report, error) {
		report, err := n.run(imports, n.config)
		if err != nil {
			return nil, err
		}
		n.analyzed.Store(true)
		storedReports.Store(n.pass, key, report)
		return report, nil
	}
	if n.pass.Fresh {
		return analyze()
	}
	return n.reports.Try(key, func() (*report, error) {
		if stored, ok := storedReports.Load(n.pass, key); ok {
			return stored, nil
		}
		return analyze()
	})
}
