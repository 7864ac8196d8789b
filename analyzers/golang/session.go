package golang

import (
	"context"
	"fmt"
	"go/types"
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
	mu   sync.Mutex
	last *session
}

// wire gives an analyzer the functions that do its work.
func (a *analyzer) wire(public *diffgate.Analyzer) *diffgate.Analyzer {
	public.Units, public.Tool, public.Analyze = a.units, a.tool, a.analyze
	public.Covers = func(name string) bool { return strings.HasSuffix(name, ".go") }
	public.IsConfig = isConfig
	return public
}

// A session is what the sides of one run share.
type session struct {
	head *diffgate.Tree

	open     sync.Once
	target   toolchain.Target
	settings layout.Settings
	headers  *layout.Headers
	tool     *toolchain.Toolchain
	toolErr  error // it matters only once a unit is affected

	listings  cache.Flights[string, *listing]       // by the build's key
	loaded    cache.Flights[string, driver.Summary] // from the cache alone
	summaries cache.Flights[string, driver.Summary]
	reports   cache.Flights[string, *report]
}

func (a *analyzer) session(ctx context.Context, pass *diffgate.Pass) (*session, error) {
	a.mu.Lock()
	if a.last == nil || a.last.head != pass.Head {
		a.last = &session{head: pass.Head}
	}
	s := a.last
	a.mu.Unlock()
	s.open.Do(func() { s.start(ctx, pass, &a.options) })
	return s, ctx.Err()
}

func (s *session) start(ctx context.Context, pass *diffgate.Pass, options *Options) {
	name, dir := survey(s.head)
	var loading sync.WaitGroup
	defer loading.Wait()
	loading.Go(func() { s.headers = layout.LoadHeaders(pass, name) })
	loading.Go(func() { s.head.Ignored() }) // git takes as long as go does

	s.target = toolchain.Target{GOOS: options.GOOS, GOARCH: options.GOARCH, Tags: options.Tags, Cgo: options.Cgo}
	s.settings = layout.Settings{Context: s.target.Guess(), NoTests: options.Tests != nil && !*options.Tests}
	if s.tool, s.toolErr = toolchain.Find(ctx, dir, s.target, pass, pass.Timeout); s.toolErr != nil {
		return
	}
	s.settings.Context, s.settings.NoWork, s.settings.Mod = s.tool.Context, s.tool.NoWork, s.tool.ModFlag
	if s.toolErr = s.tool.Supported(); types.SizesFor("gc", s.tool.Context.GOARCH) == nil {
		s.toolErr = fmt.Errorf("unknown GOARCH %q; go tool dist list shows the valid ones", s.tool.Context.GOARCH)
	}
}

// survey returns a name for the repository, and the folder in which the go
// command selects a toolchain that suits all modules: that of the most demanding.
func survey(tree *diffgate.Tree) (name, dir string) {
	dir, newest := tree.Root(), ""
	for _, file := range tree.Files() {
		if !strings.HasSuffix(file.Path, "go.mod") || path.Base(file.Path) != "go.mod" || !tree.HoldsUnits(file.Path) {
			continue
		}
		text, _ := tree.Read(file.Path) // its units will say what is wrong with it
		if name == "" {
			name = modfile.ModulePath(text)
		}
		for line := range strings.Lines(string(text)) {
			if words := strings.Fields(line); len(words) >= 2 && words[0] == "go" && version.Compare("go"+words[1], newest) > 0 {
				folder := filepath.Join(tree.Root(), path.Dir(file.Path))
				if _, err := os.Stat(folder); err == nil {
					dir, newest = folder, "go"+words[1]
				}
			}
		}
	}
	return name, dir
}

func (a *analyzer) tool(ctx context.Context, pass *diffgate.Pass) (string, error) {
	s, err := a.session(ctx, pass)
	if err != nil {
		return "", err
	}
	if s.toolErr != nil {
		return "", s.toolErr
	}
	return s.tool.ID, nil
}
