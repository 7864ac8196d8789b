package golang

// A module's usual configuration leaves some files out. When the change touches
// one, the search finds the nearest configuration that builds it, and both
// sides get further units there: the file's package, and its importers if
// they can tell.
//
// These are guesses, and code that was never meant for that system fails in
// them. So a package and its tests are separate units, lest a test that
// compiles only here keep the package from being read.

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/diffgate"
)

// A guess stands for one further unit on each side.
type guess struct {
	choice layout.Choice
	dir    string

	withTests bool
	program   string // a file that is built on its own
}

func (g guess) id() string {
	switch {
	case g.program != "":
		return g.program
	case g.withTests:
		return fmt.Sprintf("%s [%s, tests]", g.dir, g.choice.Configuration)
	}
	return fmt.Sprintf("%s [%s]", g.dir, g.choice.Configuration)
}

// An obstacle is the reason why no unit holds a file.
type obstacle struct{ reason, remedy string }

const (
	exclude   = "list it under exclude in .diffgate.yml"
	orExclude = ", or " + exclude
)

// search returns the further units that a change calls for, by ID.
func (head *side) search(ctx context.Context, pass *diffgate.Pass) []guess {
	guesses := head.guessesForFiles(pass)
	base := sync.OnceValues(func() (*side, error) { return head.newSide(onSide(pass, diffgate.SideBase)) })
	reached, _ := inParallel(guesses, func(g guess) ([]guess, error) {
		if g.program != "" || g.withTests { // nothing imports these
			return nil, nil
		}
		return head.reachedBy(ctx, pass, g, base), nil
	})
	return sortedByID(append(guesses, slices.Concat(reached...)...))
}

func sortedByID(guesses []guess) []guess {
	slices.SortFunc(guesses, func(a, b guess) int { return strings.Compare(a.id(), b.id()) })
	return slices.CompactFunc(guesses, func(a, b guess) bool { return a.id() == b.id() })
}

// guessesForFiles returns the units that hold the changed files themselves.
func (head *side) guessesForFiles(pass *diffgate.Pass) (guesses []guess) {
	head.mu.Lock()
	defer head.mu.Unlock()
	for _, name := range pass.Changed {
		if !strings.HasSuffix(name, ".go") && !isAssembly(name) || !pass.Head.HoldsUnits(name) {
			continue
		}
		// The base's version counts too: a deleted file may have held the last
		// call, and one whose constraint changes brings its old findings along.
		for _, tree := range []*diffgate.Tree{pass.Head, pass.Base} {
			if g, _ := head.guessFor(tree, name); g != nil {
				guesses = append(guesses, *g)
			}
		}
	}
	return sortedByID(guesses)
}

// guessFor returns the unit that would read a file, or what keeps any from it.
// Both are nil for a file that the usual configuration builds.
func (head *side) guessFor(tree *diffgate.Tree, name string) (*guess, *obstacle) {
	dir, isTest := path.Dir(name), strings.HasSuffix(name, "_test.go")
	module := head.index.ModuleOf(dir)
	file, ok := head.index.ConstraintIn(tree, name)
	switch {
	case module == nil:
		return nil, &obstacle{"it lies in no Go module", "add a go.mod with go mod init" + orExclude}
	case !ok || !module.Matches(dir):
		return nil, &obstacle{"the go command passes over it, for its name or its folder's", "rename or move it" + orExclude}
	}
	settings, err := head.settingsOf(module)
	if err != nil {
		return nil, nil // listing the module's units has said why
	}
	usual := head.index.In(settings.choice)
	switch {
	case isTest && settings.choice.NoTests:
		return nil, &obstacle{"tests are switched off", "switch them on, with go.tests or golangci-lint's run.tests" + orExclude}
	case usual.Builds(file):
		return nil, nil
	case head.isPinned():
		return nil, &obstacle{"the chosen configuration does not build it", "add a variant with the tags or the goos that it needs" + orExclude}
	}
	g := &guess{choice: settings.choice, dir: dir, withTests: isTest}
	if isProgram(usual, dir, file) {
		if file.NeedsCgo() {
			return nil, &obstacle{"it is in no package, and only cgo can read it", exclude}
		}
		g.program = name
		return g, nil
	}
	if g.choice.Configuration, ok = usual.Nearest(dir, file); !ok {
		return nil, &obstacle{"no system and no tags meet its build constraint with this release of Go", "correct the constraint" + orExclude}
	}
	if g.choice.Port() != settings.choice.Port() {
		g.choice.Cgo = g.choice.Cgo || reliesOnCgo(usual.In(g.choice), dir)
	} else if chosen := head.options.Cgo; chosen != nil && g.choice.Cgo != *chosen {
		return nil, &obstacle{fmt.Sprintf("it is not built while go.cgo is %t", *chosen), "remove that setting" + orExclude}
	}
	return g, nil
}

// reliesOnCgo reports whether a package has files for cgo and none to take their place.
func reliesOnCgo(index *layout.Index, dir string) bool {
	choice := index.Choice()
	choice.Cgo = true
	with, without := index.In(choice).Package(dir), index.Package(dir)
	return with != nil && without != nil && with.Cgo && !slices.ContainsFunc(slices.Concat(without.Go, without.Tests, without.XTests),
		func(file layout.File) bool { return slices.Contains(with.Excluded, file) })
}

// isProgram reports whether a file belongs to no package, as a generator does.
func isProgram(usual *layout.Index, dir string, file layout.Constraint) bool {
	pkg := usual.Package(dir)
	return file.Package() != "" && usual.IsIgnored(file) ||
		file.Package() == "main" && pkg != nil && cmp.Or(pkg.Name, "main") != "main"
}

func (a *analyzer) whyUnread(ctx context.Context, pass *diffgate.Pass, name string) (reason, remedy string) {
	s, err := a.session(ctx, pass)
	if err != nil {
		return "", ""
	}
	head, err := s.headSide(pass)
	if err != nil {
		return "", ""
	}
	head.mu.Lock()
	defer head.mu.Unlock()
	if _, obstacle := head.guessFor(pass.Head, name); obstacle != nil {
		return obstacle.reason, obstacle.remedy
	}
	return "", ""
}
