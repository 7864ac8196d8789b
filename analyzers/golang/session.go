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
	"github.com/diffgate/diffgate/analyzers/golang/internal/memo"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
	"github.com/diffgate/diffgate/diffgate"
)

// A session is what the sides of one run share.
type session struct {
	head      *diffgate.Tree
	rules     *rules.Set
	readsDisk bool

	open     sync.Once
	target   toolchain.Target
	settings layout.Settings
	headers  *layout.Headers
	tool     *toolchain.Toolchain
	toolErr  error // it matters only once a unit is affected

	configs   memo.Flights[*rules.Config]  // by folder
	listings  memo.Flights[*listing]       // by the build's key
	loaded    memo.Flights[driver.Summary] // from the cache alone
	summaries memo.Flights[driver.Summary]
	reports   memo.Flights[*report]
}

func (a *analyzer) session(ctx context.Context, pass *diffgate.Pass) (*session, error) {
	set, err := a.rules()
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	if a.last == nil || a.last.head != pass.Head {
		a.last = &session{head: pass.Head, rules: set, readsDisk: a.readsDisk}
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

// config returns the rules for a folder, as the head's staticcheck.conf files shape them.
func (s *session) config(dir string) (*rules.Config, error) {
	return s.configs.Do(dir, func() (*rules.Config, error) {
		parent := s.rules.Default()
		if dir != "." {
			var err error
			if parent, err = s.config(path.Dir(dir)); err != nil {
				return nil, err
			}
		}
		name := path.Join(dir, rules.ConfigName)
		if _, ok := s.head.Lookup(name); !ok {
			return parent, nil
		}
		text, err := s.head.Read(name)
		if err != nil {
			return nil, err
		}
		return parent.With(name, text)
	})
}
