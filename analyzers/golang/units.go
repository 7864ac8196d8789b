package golang

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// A side is one tree's part of a session.
type side struct {
	*session
	source *ruleSource

	mu      sync.Mutex    // guards the rest
	index   *layout.Index // under the go command's own choice
	modules map[*layout.Module]*settings
}

// settings say how the packages of a module are usually analysed.
type settings struct {
	suite  *driver.Suite
	choice layout.Choice
}

// unitData is the Data of a unit.
type unitData struct {
	side   *side
	pkg    *layout.Package
	suite  *driver.Suite
	config *rules.Config
	guess  *guess // nil in the usual configuration
}

func (d *unitData) withTests() bool { return d.guess == nil || d.guess.withTests }

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	s, err := a.session(ctx, pass)
	if err != nil {
		return nil, err
	}
	defer s.memory.Save()
	head, err := s.headSide(pass)
	if err != nil {
		return nil, err
	}
	// A derived tree gets the guesses of the change itself, or its units would not match.
	guesses, _ := s.guesses.Do(pass.Base, func() ([]guess, error) {
		return head.search(ctx, pass), nil
	})
	side := head
	if pass.Tree != pass.Head {
		if side, err = s.newSide(pass); err != nil {
			return nil, err
		}
	}
	units, err := side.units(guesses)
	if err != nil {
		return nil, err
	}
	return units, ctx.Err()
}

func (s *session) newSide(pass *diffgate.Pass) (*side, error) {
	source, err := s.newRuleSource(pass)
	if err != nil {
		return nil, err
	}
	return &side{session: s, source: source, index: layout.NewIndex(pass.Tree, s.settings, s.memory), modules: map[*layout.Module]*settings{}}, nil
}

func (s *session) headSide(pass *diffgate.Pass) (*side, error) {
	return s.heads.Do(pass.Base, func() (*side, error) {
		return s.newSide(onSide(pass, diffgate.SideHead))
	})
}

func (s *side) settingsOf(module *layout.Module) (*settings, error) {
	if known := s.modules[module]; known != nil {
		return known, nil
	}
	own, err := s.source.module(module)
	if err != nil {
		return nil, err
	}
	usual := s.index.Choice()
	s.modules[module] = &settings{suite: own.Suite, choice: layout.Choice{
		Configuration: usual.WithTags(slices.Concat(usual.Tags(), own.Tags)),
		NoTests:       own.NoTests,
	}}
	if s.options.Tests != nil {
		s.modules[module].choice.NoTests = !*s.options.Tests
	}
	return s.modules[module], nil
}

func (s *side) units(guesses []guess) ([]*diffgate.Unit, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	units := make([]*diffgate.Unit, 0, len(s.index.Dirs())+len(guesses))
	add := func(dir string, guess *guess) error {
		unit, err := s.unit(dir, guess)
		if unit != nil {
			units = append(units, unit)
		}
		return err
	}
	for _, dir := range s.index.Dirs() {
		if err := add(dir, nil); err != nil {
			return nil, err
		}
	}
	for _, guess := range guesses {
		if err := add(guess.dir, &guess); err != nil {
			return nil, err
		}
	}
	return units, nil
}

// unit returns a folder's usual unit or a guessed one, if the tree has it.
func (s *side) unit(dir string, guess *guess) (*diffgate.Unit, error) {
	module := s.index.ModuleOf(dir)
	if module == nil || !module.Matches(dir) {
		return nil, nil
	}
	settings, err := s.settingsOf(module)
	if err != nil {
		return nil, err
	}
	data := &unitData{side: s, suite: settings.suite, guess: guess}
	unit := &diffgate.Unit{ID: dir, Data: data, Inputs: data.inputs}
	switch {
	case guess == nil:
		data.pkg = s.index.In(settings.choice).Package(dir)
	case guess.program != "":
		data.pkg = s.index.In(guess.choice).Program(guess.program)
	default:
		data.pkg = s.index.In(guess.choice).Package(dir)
	}
	if data.pkg == nil || !data.withTests() && len(data.pkg.Go) == 0 {
		return nil, nil
	}
	if guess != nil {
		unit.ID, unit.Speculative = guess.id(), true
	}
	if data.config, err = s.source.config(module, dir); err != nil {
		return nil, err
	}
	unit.Key = data.pkg.AddTo(cache.NewKey("go unit").Add(data.config.Key, data.suite.Key)).String()
	unit.Files, unit.Cost = data.files()
	return unit, nil
}

// files returns the paths in which a unit reports, and the size of its Go files.
func (d *unitData) files() (paths []string, size int64) {
	lists := [][]layout.File{d.pkg.Go, d.pkg.Tests, d.pkg.XTests}
	if !d.withTests() {
		lists = lists[:1]
	}
	paths = make([]string, 0, len(d.pkg.Go)+len(d.pkg.Tests)+len(d.pkg.XTests))
	for _, files := range lists {
		for _, file := range files {
			paths, size = append(paths, file.Path), size+file.Size
		}
	}
	for _, file := range d.pkg.Other {
		if d.pkg.Cgo || isAssembly(file.Name) {
			paths = append(paths, file.Path)
		}
	}
	return paths, size
}

func (d *unitData) inputs() []string {
	d.side.mu.Lock()
	defer d.side.mu.Unlock()
	return d.pkg.Inputs()
}

func isAssembly(name string) bool { return strings.HasSuffix(name, ".s") }
