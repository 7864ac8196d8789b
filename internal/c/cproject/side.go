package cproject

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
)

// A Side is the C and C++ code of one tree.
type Side struct {
	// Sources are the translation units that are units of the gate, by ID.
	Sources []*Source

	// Foreign are compiled too, but vendored, excluded or generated.
	Foreign []*Source

	// Headers are those that no source includes. With a database, only the
	// changed ones are listed.
	Headers []*Source

	project *Project
	pass    *diffgate.Pass
	db      *database
	files   *files
	widened memo[string, *Side]

	layoutOnce sync.Once
	layout     *Layout
	layoutErr  error
}

// HasDatabase reports whether the commands come from the project's build.
func (s *Side) HasDatabase() bool { return len(s.db.Commands) > 0 }

// RequireDatabase returns the error for a tool that cannot work with guessed flags.
func (s *Side) RequireDatabase() error {
	if s.HasDatabase() {
		return nil
	}
	return errors.New("the compile database is missing: there is no " + databaseName + " in the root or in build/; " + howToGetDatabase)
}

// Units returns a unit for each of Sources. settings stands for whatever else
// decides their findings.
func (s *Side) Units(settings string) []*diffgate.Unit {
	units := make([]*diffgate.Unit, len(s.Sources))
	for i, source := range s.Sources {
		units[i] = source.Unit(settings)
	}
	return units
}

// SideWith returns the sources of pass.Tree, [Side.With] a tool's arguments.
func (p *Project) SideWith(ctx context.Context, pass *diffgate.Pass, args []string) (*Side, error) {
	side, err := p.Side(ctx, pass)
	if err != nil {
		return nil, err
	}
	return side.With(args)
}

// With returns the side as a tool sees it that gets more arguments: those among
// them that bear on preprocessing are added to every source's flags.
func (s *Side) With(args []string) (*Side, error) {
	var extra []string
	for flag := range compdb.Flags(args) {
		if flag.IsSearchDir() || flag.IsForcedInclude() || flag.Name == "-D" || flag.Name == "-U" {
			extra = append(extra, flag.Words()...)
		}
	}
	if len(extra) == 0 {
		return s, nil
	}
	return s.widened.get(strings.Join(extra, "\x00"), func() (*Side, error) {
		defer s.project.scans.store(s.pass)
		return newSide(s.project, s.pass, s.db, extra, nil)
	})
}
