// Package codechecker runs Ericsson's CodeChecker, and through it clang's
// static analyzer, clang-tidy and cppcheck.
//
// A unit is a translation unit. CodeChecker takes seconds to start, so units
// run in batches (batch.go), and the results are taken apart again by the files
// that it leaves (results.go). It exits 0 for much that it did not do, so a
// unit counts as analysed only on positive evidence (failures.go).
//
// With cross-translation-unit analysis (CTU) a unit's findings also depend on
// the units whose functions clang imports. That is covered twice. The unit's
// key holds all that it could import, judged by names alone (symbols.go,
// reach.go), which decides whether it is affected. Behind that, a finer key
// holds what it really imported (reuse.go), which decides whether it must run.
package codechecker

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/cache"
)

// Options are the keys of c.codechecker in the configuration.
type Options struct {
	// CTU lets clang follow calls into other translation units.
	CTU bool `yaml:"ctu,omitempty"`

	// Config is the project's CodeChecker configuration, in YAML or JSON.
	Config string `yaml:"config,omitempty"`

	// Args are more arguments of "CodeChecker analyze", after those of Config.
	Args []string `yaml:"args,omitempty"`
}

// New returns the analyzer "codechecker".
func New(project *cproject.Project, options Options) *diffgate.Analyzer {
	a := &analyzer{project: project, options: options, started: time.Now()}
	a.public = &diffgate.Analyzer{
		Name:         "codechecker",
		Units:        a.units,
		Tool:         a.identify,
		Analyze:      a.analyze,
		Covers:       a.covers,
		Describe:     describe,
		Rules:        listRules,
		Unrepeatable: options.CTU,
	}
	return a.public
}

type analyzer struct {
	project *cproject.Project
	options Options
	public  *diffgate.Analyzer
	started time.Time // before the trees were read

	loading     sync.Once
	settings    atomic.Pointer[settings]
	settingsErr error

	tools  memo[*toolchain]
	scans  memo[*symbols] // by source key, shared by the sides
	claims claims
}

// A job is the Data of a unit.
type job struct {
	source *cproject.Source
	key    string // of the source and the settings, without what CTU imports

	// With CTU: the units around this one, and those that it could import.
	graph *linkGraph
	reach []*cproject.Source
}

func jobOf(unit *diffgate.Unit) *job { return unit.Data.(*job) }

func (a *analyzer) loadSettings(pass *diffgate.Pass) (*settings, error) {
	a.loading.Do(func() {
		var names []string
		for _, file := range pass.Head.Files() {
			names = append(names, file.Path)
		}
		var s *settings
		if s, a.settingsErr = readSettings(a.options, repository{pass.Head.Root(), names, pass.Head.Read}); s != nil {
			a.settings.Store(s)
			if s.ctu && !a.options.CTU {
				a.public.Unrepeatable = true // the project's own configuration asks for CTU
			}
		}
	})
	return a.settings.Load(), a.settingsErr
}

func (a *analyzer) covers(name string) bool {
	s := a.settings.Load()
	return cproject.Covers(name) && (s == nil || !s.skips(name))
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	s, err := a.loadSettings(pass)
	if err != nil {
		return nil, err
	}
	side, err := a.project.Side(ctx, pass)
	if err != nil {
		return nil, err
	}
	var graphs map[bool]*linkGraph
	if s.ctu {
		if graphs, err = a.link(ctx, pass, side); err != nil {
			return nil, err
		}
	}
	var units []*diffgate.Unit
	for _, source := range side.Sources {
		if s.skipUnits.skips(s.root, source.Path) {
			continue
		}
		unit := source.Unit(s.key)
		j := &job{source: source, key: unit.Key, graph: graphs[source.CXX]}
		key := cache.NewKey("codechecker unit").Add("own", j.key)
		if j.graph != nil {
			j.reach = j.graph.reach(source)
			for _, other := range j.reach {
				key.Add("may import", other.Key)
			}
			unit.Files = filesOf(source, j.reach)
		}
		// Skip patterns match absolute paths, so their effect is keyed, not their text.
		skipped := slices.DeleteFunc(slices.Clone(unit.Files), func(name string) bool { return !s.skips(name) })
		unit.Key, unit.Data = key.Add("skipped", skipped...).String(), j
		units = append(units, unit)
	}
	if len(units) == 0 && len(side.Sources) > 0 && pass.Side == diffgate.SideHead {
		pass.Noticef("codechecker analyses nothing: its skip file leaves out every source")
	}
	return units, nil
}

func filesOf(source *cproject.Source, others []*cproject.Source) []string {
	var files []string
	seen := map[string]bool{}
	for _, s := range append([]*cproject.Source{source}, others...) {
		for _, name := range s.Files {
			if !seen[name] {
				seen[name] = true
				files = append(files, name)
			}
		}
	}
	return files
}

func (a *analyzer) toolchain(ctx context.Context, pass *diffgate.Pass) (*toolchain, error) {
	s, err := a.loadSettings(pass)
	if err != nil {
		return nil, err
	}
	return a.tools.get("", func() (*toolchain, error) { return findToolchain(ctx, s) })
}

func (a *analyzer) identify(ctx context.Context, pass *diffgate.Pass) (string, error) {
	tools, err := a.toolchain(ctx, pass)
	if err != nil {
		return "", err
	}
	return tools.identity, nil
}

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	side, err := a.project.Side(ctx, pass)
	if err != nil {
		return err
	}
	if err := side.RequireDatabase(); err != nil {
		return err
	}
	r := &runner{pass: pass, side: side, settings: a.settings.Load(), started: a.started}
	if r.tools, err = a.toolchain(ctx, pass); err != nil {
		return err
	}
	if !r.settings.ctu || pass.Fresh {
		return r.run(ctx, units)
	}
	// Where both sides need the same source, the second may be able to reuse the first's result.
	mine, others, release := a.claims.take(units)
	err = func() error {
		defer release()
		return r.run(ctx, r.reuse(ctx, mine))
	}()
	if err != nil {
		return err
	}
	if err := a.claims.await(ctx, others); err != nil {
		return err
	}
	return r.run(ctx, r.reuse(ctx, others))
}

// A memo computes each value once, however many goroutines ask for it.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}
