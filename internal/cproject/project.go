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
// edits files (reuse.go). Behind that key, a finer one comes from what a
// preprocessor really reads (view.go, recall.go). Changed lines that the build
// leaves out get sources of their own (search.go).
package cproject

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cache"
)

// Options are the settings that all C analyzers share.
type Options struct {
	// CompileCommands is the compile database or its folder, relative to the
	// repository's root. By default it is looked for in the root and in build/.
	CompileCommands string `yaml:"compile-commands,omitempty"`

	// Configure is a shell command that prepares a build. It runs in a private
	// copy of each side, and no existing database is used.
	Configure string `yaml:"configure,omitempty"`

	// Build is a shell command that compiles the project. It runs in a private
	// copy, where its compile commands are recorded if there is no database.
	Build string `yaml:"build,omitempty"`
}

// A Project is one configuration of a repository's C and C++ code.
// Its methods may be called concurrently, but for those that set it up.
type Project struct {
	options      Options
	commandWords []string // of its configure and build commands
	order        defect.Order
	fixed        bool // no other configuration is looked for
	alwaysBuilds bool // no existing database is used

	scans     scans
	parsed    cache.Flights[string, *cpp.File] // by the contents' id
	databases cache.Flights[*diffgate.Tree, *database]
	sides     cache.Flights[sideKey, *Side]
	heads     sync.Map // by change, the heads that are ready for other trees to draw on
	listings  sync.Map // by analyzer and change, the head's units
	edits     cache.Flights[*Side, map[string]bool]
	plans     cache.Flights[*Side, *plan]

	versions  cache.Flights[string, string]
	compilers cache.Flights[string, *Compiler]
	targets   cache.Flights[string, *clangTarget]
	views     cache.Flights[string, *View]
	outlines  cache.Flights[outlineKey, *Outline]
	compiles  cache.Flights[string, bool]
	recalls   cache.Flights[string, *diffgate.Outcome]

	machine  cache.Flights[bool, string]
	building sync.Mutex           // one build at a time, so that the second may reuse the first
	builds   map[string]*database // by key
	failed   map[string]error
}

type sideKey struct{ tree, head, base *diffgate.Tree }

// New returns a project. It reads nothing yet.
func New(options Options) *Project {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()'\"=", r) }
	return &Project{
		options: options, commandWords: strings.FieldsFunc(options.Configure+" "+options.Build, isSeparator),
		order: defect.Standard, builds: map[string]*database{}, failed: map[string]error{},
	}
}

// Fix keeps the project to the build's own configuration, where the user has
// chosen which ones to judge.
func (p *Project) Fix() { p.fixed = true }

// Demote says that an analyzer runs only by default. See [defect.Order.Demote].
func (p *Project) Demote(analyzer string) { p.order = p.order.Demote(analyzer) }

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
	return p.sides.Do(sideKey{pass.Tree, pass.Head, pass.Base}, func() (*Side, error) {
		p.scans.load(pass)
		defer p.scans.store(pass)
		db, err := p.database(ctx, pass)
		if err != nil {
			return nil, err
		}
		side, err := newSide(ctx, p, pass, db, nil, p.head(pass))
		if err != nil {
			return nil, err
		}
		side.isIdle = db == nil && p.options.Configure+p.options.Build != ""
		if pass.Tree == pass.Head {
			p.heads.Store(sideKey{head: pass.Head, base: pass.Base}, side)
		}
		return side, nil
	})
}

// head returns the head's side of a change, or nil if it is not ready.
func (p *Project) head(pass *diffgate.Pass) *Side {
	head, _ := p.heads.Load(sideKey{head: pass.Head, base: pass.Base})
	side, _ := head.(*Side)
	return side
}

// database returns the compile commands for pass.Tree, or nil if there are none.
func (p *Project) database(ctx context.Context, pass *diffgate.Pass) (*database, error) {
	changed := pass.Changed
	if head := p.head(pass); head != nil {
		changed = head.pass.Changed // every tree gets its commands in the head's way
	}
	var buildFile string
	if i := slices.IndexFunc(changed, p.isBuildFile); i >= 0 {
		buildFile = changed[i]
	}
	if p.options.Configure == "" && !p.alwaysBuilds && (p.options.Build == "" || !slices.ContainsFunc(changed, p.mayFeedBuild)) {
		db, err := p.databases.Do(pass.Head, func() (*database, error) { return p.existing(ctx, pass) })
		if db != nil && buildFile != "" {
			pass.Noticef("%s changed, but both sides were analysed with the head's flags and generated headers; "+
				"set c.configure or c.build to have the base configured on its own", buildFile)
		}
		if p.options.Build == "" || db != nil || err != nil && !errors.Is(err, errNoCommands) {
			return db, err
		}
	}
	if !pass.All && p.isInertChange(pass.Head, changed) {
		// No unit is affected, whatever its flags.
		return nil, nil
	}
	db, err := p.built(ctx, pass, pass.Tree)
	// A derived tree that does not build is no evidence, so only the base borrows.
	if err != nil && pass.Tree != pass.Head && ctx.Err() == nil && !p.differsInBuild(pass.Tree, pass.Base, pass.Changed) {
		pass.Logf("the base: %v", err)
		if db, err = p.built(ctx, pass, pass.Head); err == nil {
			pass.Noticef("the base could not be built, so it was analysed with the head's flags and generated headers (--verbose says why)")
		}
	}
	return db, err
}

// mayFeedBuild reports whether a file could decide flags or generated code.
func (p *Project) mayFeedBuild(name string) bool {
	return p.isBuildFile(name) || isScript(name) || hasExt(name, ".y", ".yy", ".l", ".ll", ".proto", ".gperf", ".rl", ".idl")
}

func (p *Project) differsInBuild(a, b *diffgate.Tree, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		ours, _ := a.Lookup(name)
		theirs, _ := b.Lookup(name)
		return (Covers(name) || p.isBuildFile(name)) && ours.ID != theirs.ID
	})
}

func (p *Project) isInertChange(head *diffgate.Tree, changed []string) bool {
	if slices.ContainsFunc(changed, func(name string) bool { return !p.isInert(name) }) {
		return false
	}
	included := p.includedNames(head)
	return !slices.ContainsFunc(changed, func(name string) bool { return included[path.Base(name)] })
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
