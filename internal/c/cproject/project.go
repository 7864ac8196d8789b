// Package cproject knows how a repository's C and C++ files are compiled. It is
// what the C analyzers share.
//
// A side's compile commands come from the first of these that applies:
//
//   - the project's own configure and build commands, run in a private copy of
//     that side and cached (build.go);
//   - an existing compile database, used for both sides (database.go);
//   - include folders guessed from the tree (guess.go).
//
// Every command runs from the root of a tree with relative paths, so that it
// is the same on both sides and on every machine, __FILE__ included.
//
// A source's key covers its flags and its include closure. The closure comes
// from a scan of the directives (closure.go) and not from a preprocessor, so it
// needs no tool and no files on disk. It is computed anew for each side,
// which is how a header that shadows another is noticed, unless the change only
// edits files (reuse.go).
package cproject

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
)

// Options are the settings that all C analyzers share.
type Options struct {
	// CompileCommands is the compile database or its folder, relative to the
	// repository's root. It is found unaided in the root and in build/.
	CompileCommands string `yaml:"compile-commands,omitempty"`

	// Configure is a shell command that prepares a build. It runs in a private
	// copy of each side, and no existing database is used.
	Configure string `yaml:"configure,omitempty"`

	// Build is a shell command that compiles the project. It runs in a private
	// copy, where its compile commands are recorded if there is no database.
	Build string `yaml:"build,omitempty"`
}

// A Project is one configuration of a repository's C and C++ code.
// Its methods may be called concurrently.
type Project struct {
	options   Options
	order     defect.Order
	scans     scans
	databases memo[*diffgate.Tree, *database]
	sides     memo[sideKey, *Side]
	heads     sync.Map // the sides that are ready, for their bases to draw on
	compilers memo[string, *Compiler]
	building  sync.Mutex        // one build at a time, so that the second may reuse the first
	builds    map[string][]byte // encoded, by key
	failed    map[string]error
}

type sideKey struct {
	tree    *diffgate.Tree
	changed string
}

// New returns a project. It reads nothing yet.
func New(options Options) *Project {
	return &Project{options: options, order: defect.Standard, builds: map[string][]byte{}, failed: map[string]error{}}
}

// Order says whose name a defect keeps that several of the project's analyzers
// report. A nil project has the standard order.
func (p *Project) Order() defect.Order {
	if p == nil {
		return defect.Standard
	}
	return p.order
}

// Side returns the sources of pass.Tree.
func (p *Project) Side(ctx context.Context, pass *diffgate.Pass) (*Side, error) {
	key := sideKey{pass.Tree, strings.Join(pass.Changed, "\x00")}
	return p.sides.get(key, func() (*Side, error) {
		p.scans.load(pass)
		defer p.scans.store(pass)
		db, err := p.database(ctx, pass)
		if err != nil {
			return nil, err
		}
		headKey := sideKey{pass.Head, key.changed}
		head, _ := p.heads.Load(headKey)
		like, _ := head.(*Side)
		side, err := newSide(p, pass, db, nil, like)
		if err == nil && key == headKey {
			p.heads.Store(key, side)
		}
		return side, err
	})
}

// database returns the compile commands for pass.Tree, or nil if there are none.
func (p *Project) database(ctx context.Context, pass *diffgate.Pass) (*database, error) {
	var buildFile string
	if i := slices.IndexFunc(pass.Changed, isBuildFile); i >= 0 {
		buildFile = pass.Changed[i]
	}
	if p.options.Configure == "" && (p.options.Build == "" || buildFile == "") {
		db, err := p.databases.get(pass.Head, func() (*database, error) { return p.existing(ctx, pass) })
		if db != nil && buildFile != "" {
			pass.Noticef("%s changed, but both sides were analysed with the head's flags and generated headers; "+
				"set c.configure or c.build to have the base configured on its own", buildFile)
		}
		if p.options.Build == "" || db != nil || err != nil && !errors.Is(err, errNoCommands) {
			return db, err
		}
	}
	if !pass.All && p.isInertChange(pass) {
		// No unit is affected, whatever its flags.
		return nil, nil
	}
	db, err := p.built(ctx, pass, pass.Tree)
	if err != nil && pass.Tree != pass.Head && ctx.Err() == nil {
		pass.Logf("the base: %v", err)
		if db, err = p.built(ctx, pass, pass.Head); err == nil {
			pass.Noticef("the base could not be built, so it was analysed with the head's flags and generated headers (--verbose says why)")
		}
	}
	return db, err
}

func (p *Project) isInertChange(pass *diffgate.Pass) bool {
	if slices.ContainsFunc(pass.Changed, func(name string) bool { return !isInert(name) }) {
		return false
	}
	included := p.includedNames(pass.Head)
	return !slices.ContainsFunc(pass.Changed, func(name string) bool { return included[path.Base(name)] })
}

// includedNames returns the last elements of all that the tree's code includes.
func (p *Project) includedNames(tree *diffgate.Tree) map[string]bool {
	names := map[string]bool{}
	for _, file := range tree.Files() {
		if !isIncludable(file.Path) || file.Link {
			continue
		}
		// A file that cannot be read fails the units that reach it.
		if scan, err := p.scans.of(file.ID, func() ([]byte, error) { return tree.Read(file.Path) }); err == nil {
			for _, include := range scan.Includes {
				names[path.Base(include.Name)] = true
			}
		}
	}
	return names
}

// A memo computes each value once, however many callers ask at a time.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	once, _ := m.entries.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}
