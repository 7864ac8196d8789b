package golang

import (
	"cmp"
	"context"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// driverState is what an analyzer keeps between the gate's calls.
type driverState struct {
	public *diffgate.Analyzer

	mu   sync.Mutex
	last *session
}

// wire gives an analyzer the functions that do its work.
func (a *analyzer) wire(public *diffgate.Analyzer) *diffgate.Analyzer {
	a.public = public
	public.Units, public.Tool, public.Analyze = a.units, a.tool, a.analyze
	public.Covers = func(name string) bool { return strings.HasSuffix(name, ".go") }
	public.WhyUnread, public.IsConfig = a.whyUnread, isConfig
	return public
}

// isPinned reports whether the user has chosen the configurations to judge in.
func (a *analyzer) isPinned() bool {
	return a.options.GOOS != "" || a.options.GOARCH != "" || a.public.Variant != ""
}

// A session is what the trees of one run share.
type session struct {
	*analyzer
	head *diffgate.Tree

	open      sync.Once
	target    toolchain.Target
	settings  layout.Settings
	memory    *layout.Memory
	toolchain *toolchain.Toolchain
	toolErr   error // it matters only once a unit is affected

	heads   cache.Flights[*diffgate.Tree, *side] // by the base
	guesses cache.Flights[*diffgate.Tree, []guess]

	listings  cache.Flights[string, *listing]       // by the toolchain and the build's key
	loaded    cache.Flights[string, driver.Summary] // from the cache alone
	summaries cache.Flights[string, driver.Summary]
	reports   cache.Flights[string, *report]
}

func (a *analyzer) session(ctx context.Context, pass *diffgate.Pass) (*session, error) {
	a.mu.Lock()
	if a.last == nil || a.last.head != pass.Head {
		a.last = &session{analyzer: a, head: pass.Head}
	}
	s := a.last
	a.mu.Unlock()
	s.open.Do(func() { s.start(ctx, pass) })
	return s, ctx.Err()
}

func (s *session) start(ctx context.Context, pass *diffgate.Pass) {
	name, dir := survey(s.head)
	var loading sync.WaitGroup
	defer loading.Wait()
	loading.Go(func() { s.memory = layout.Recall(pass, name) })
	loading.Go(func() { s.head.Ignored() }) // git takes as long as go does

	s.target = toolchain.Target{GOOS: s.options.GOOS, GOARCH: s.options.GOARCH, Tags: s.options.Tags, Cgo: s.options.Cgo}
	s.settings = layout.Settings{Context: s.target.Guess()}
	if s.toolchain, s.toolErr = toolchain.Find(ctx, dir, s.target, pass, pass.Timeout); s.toolErr != nil {
		return
	}
	s.settings = layout.Settings{Context: s.toolchain.Context, NoWork: s.toolchain.NoWork, Mod: s.toolchain.ModFlag}
	s.toolErr = s.toolchain.Supported()
	if s.toolchain.InPlaceOf != "" {
		pass.Noticef("go: %s is newer than this diffgate, so the code was read with the standard library of %s", s.toolchain.InPlaceOf, s.toolchain.Version)
	}
}

// survey returns a name for the repository, and the folder in which the go
// command selects a toolchain that suits all modules: that of the most
// demanding. One that is too new fails by itself, and must not sink the others.
func survey(tree *diffgate.Tree) (name, dir string) {
	dir, newest := tree.Root(), ""
	for _, file := range tree.Files() {
		if !strings.HasSuffix(file.Path, "go.mod") || path.Base(file.Path) != "go.mod" || !tree.HoldsUnits(file.Path) {
			continue
		}
		text, _ := tree.Read(file.Path) // its units will say what is wrong with it
		name = cmp.Or(name, modfile.ModulePath(text))
		folder := filepath.Join(tree.Root(), path.Dir(file.Path))
		switch release := goLine(text); {
		case toolchain.IsTooNew(release) && newest == "":
			dir = os.TempDir() // where no module makes the go command download that release
		case !toolchain.IsTooNew(release) && version.Compare(release, newest) > 0:
			if _, err := os.Stat(folder); err == nil {
				dir, newest = folder, release
			}
		}
	}
	return name, dir
}

// goLine returns the release that a go.mod needs, however broken it is otherwise.
func goLine(text []byte) string {
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] == "go" {
			return "go" + words[1]
		}
	}
	return ""
}

func (a *analyzer) tool(ctx context.Context, pass *diffgate.Pass) (string, error) {
	s, err := a.session(ctx, pass)
	if err != nil {
		return "", err
	}
	if s.toolErr != nil {
		return "", s.toolErr
	}
	return s.toolchain.ID, nil
}
