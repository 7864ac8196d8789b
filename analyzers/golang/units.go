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
	mu    sync.Mutex // guards index
	index *layout.Index
	suite *driver.Suite
}

// unitData is the Data of a unit.
type unitData struct {
	side   *side
	pkg    *layout.Package
	config *rules.Config
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	s, err := a.session(ctx, pass)
	if err != nil {
		return nil, err
	}
	defer s.headers.Save()
	source, err := a.newRuleSource(pass)
	if err != nil {
		return nil, err
	}
	side := &side{session: s, index: layout.NewIndex(pass.Tree, s.settings, s.headers)}
	var units []*diffgate.Unit
	for _, pkg := range side.index.Packages() {
		settings, err := source.module(pkg.Module)
		if err != nil {
			return nil, err
		}
		side.suite = settings.Suite
		config, err := source.config(pkg.Module, pkg.Dir)
		if err != nil {
			return nil, err
		}
		unit := &diffgate.Unit{
			ID:   pkg.Dir,
			Key:  cache.NewKey("go unit").Add(pkg.Key(), config.Key).String(),
			Data: &unitData{side, pkg, config},
			Inputs: func() []string {
				side.mu.Lock()
				defer side.mu.Unlock()
				return pkg.Inputs()
			},
		}
		for _, file := range slices.Concat(pkg.Go, pkg.Tests, pkg.XTests) {
			unit.Files = append(unit.Files, file.Path)
			unit.Cost += file.Size
		}
		for _, file := range pkg.Other {
			if pkg.Cgo || isAssembly(file.Name) {
				unit.Files = append(unit.Files, file.Path)
			}
		}
		units = append(units, unit)
	}
	return units, ctx.Err()
}

func isAssembly(name string) bool { return strings.HasSuffix(name, ".s") }
