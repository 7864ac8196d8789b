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
// key holds all that it could import, judged by names alone (reach.go),
// which decides whether it is affected. Behind that, a finer key
// holds the outlines of the unit and of what it really imported (reuse.go),
// which decides whether it must run.
package codechecker

import (
	"context"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/c/symbol"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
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

// New returns the analyzer "codechecker", which reads its settings from the
// head of its first pass.
func New(project *cproject.Project, options Options) *diffgate.Analyzer {
	return NewAt(nil, project, options)
}

// NewAt is like New, but reads the settings from a head at once, so that the
// files which they name are known as configuration from the start.
func NewAt(head *diffgate.Tree, project *cproject.Project, options Options) *diffgate.Analyzer {
	a := &analyzer{project: project, options: options}
	a.public = &diffgate.Analyzer{
		Name:         defect.CodeChecker,
		Units:        a.units,
		Tool:         a.identify,
		Analyze:      a.analyze,
		Covers:       a.covers,
		WhyUnread:    project.WhyUnread,
		IsConfig:     a.isConfig,
		Describe:     describe,
		Rules:        listRules,
		Unrepeatable: options.CTU,
	}
	if head != nil {
		_, _ = a.loadSettings(head) // Units returns the error
	}
	return a.public
}

type analyzer struct {
	project *cproject.Project
	options Options
	public  *diffgate.Analyzer

	loading     sync.Once
	settings    atomic.Pointer[settings]
	settingsErr error

	tools  cache.Flights[bool, *toolchain]
	scans  cache.Flights[string, *symbol.Table] // by source key, shared by the sides
	claims claims
}

// A job is the Data of a unit.
type job struct {
	source *cproject.Source
	key    string // of the source's outline and the settings, without what CTU imports

	// With CTU: the units around this one, and those that it could import.
	graph *linkGraph
	reach []*cproject.Source
}

func jobOf(unit *diffgate.Unit) *job { return unit.Data.(*job) }

func (a *analyzer) loadSettings(head *diffgate.Tree) (*settings, error) {
	a.loading.Do(func() {
		var names []string
		for _, file := range head.Files() {
			names = append(names, file.Path)
		}
		var s *settings
		if s, a.settingsErr = readSettings(a.options, repository{head.Root(), names, head.Read}); s != nil {
			a.settings.Store(s)
			if s.ctu && !a.options.CTU {
				a.public.Unrepeatable = true // the project's own configuration asks for CTU
			}
		}
	})
	return a.settings.Load(), a.settingsErr
}

func (a *analyzer) isConfig(name string) bool {
	if s := a.settings.Load(); s != nil {
		return s.readFiles[name] || s.readsTidy && path.Base(name) == tidyConfig
	}
	return name == path.Clean(a.options.Config) || path.Base(name) == tidyConfig
}

func (a *analyzer) covers(name string) bool {
	s := a.settings.Load()
	return cproject.Covers(name) && (s == nil || !s.skips(name))
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	s, err := a.loadSettings(pass.Head)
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
	read := func(ctx context.Context, source *cproject.Source) (cpp.Reading, error) {
		if clang, err := findAnalyzer(clangSA); err == nil {
			return cproject.ReadingOf(side.ClangView(ctx, clang, source, slices.Concat(assertions(source), s.clangFlags)...))
		}
		return side.Compiled(ctx, source)
	}
	for _, source := range slices.Concat(side.Sources, side.CompilableConfigurations(ctx)) {
		if s.skipUnits.skips(s.root, source.Path) || source.IsAlone() {
			continue
		}
		unit := side.Unit(source, s.key, read)
		j := &job{source: source, key: unit.Key}
		if !source.Speculative {
			j.graph = graphs[source.CXX]
		}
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
	s, err := a.loadSettings(pass.Head)
	if err != nil {
		return nil, err
	}
	return a.tools.Do(true, func() (*toolchain, error) { return findToolchain(ctx, s) })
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
	r := &runner{pass: pass, side: side, settings: a.settings.Load()}
	if r.tools, err = a.toolchain(ctx, pass); err != nil {
		return err
	}
	if units, err = r.prepare(ctx, units); err != nil {
		return err
	}
	if pass.Fresh {
		return r.run(ctx, units)
	}
	// Where both sides need the same outline, the second may be able to reuse the first's result.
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
