package golang

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/module"

	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// A listing holds what the go command has said of the packages outside the
// tree. Under equal manifests it would say the same again, so the answers
// gather in one cache entry, and it runs only for an import never seen before.
type listing struct {
	tool  *toolchain.Toolchain
	pass  *diffgate.Pass
	key   string
	place func() (toolchain.Place, error)

	mu       sync.Mutex
	packages map[string]*toolchain.Package
}

const storedListings = cache.Table[map[string]*toolchain.Package]("go listing")

func (s *session) listing(pass *diffgate.Pass, tool *toolchain.Toolchain, build *layout.Build) *listing {
	key := tool.ID + build.Key
	l, _ := s.listings.Do(key, func() (*listing, error) {
		l := &listing{tool: tool, pass: pass, key: key}
		if l.packages, _ = storedListings.Load(pass, key); l.packages == nil {
			l.packages = map[string]*toolchain.Package{}
		}
		skeleton := build.Skeleton()
		l.place = sync.OnceValues(func() (toolchain.Place, error) {
			dir, err := pass.TempDir()
			if err != nil {
				return toolchain.Place{}, err
			}
			return skeleton.Write(dir)
		})
		return l, nil
	})
	return l
}

func (l *listing) get(path string) *toolchain.Package {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.packages[path]
}

// probe is listed even if nothing needs it, so that the go command has its say
// on each version of the manifests: a vendor folder may be out of step.
const probe = "unsafe"

// complete lists whatever the imports reach outside the tree and is not yet known.
func (l *listing) complete(ctx context.Context, build *layout.Build, imports []string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Another module may import the tree's packages in turn, hence the rounds.
	for {
		missing := l.missing(build, imports)
		if l.packages[probe] == nil {
			missing = append(missing, probe)
		}
		if len(missing) == 0 {
			return nil
		}
		found, err := l.list(ctx, missing)
		if err != nil {
			return withRemedy(err, build.Remedy())
		}
		for _, path := range missing {
			l.packages[path] = &toolchain.Package{Path: path, Error: "the go command does not know this package"}
		}
		for _, pkg := range found {
			l.packages[pkg.Path] = pkg
		}
		l.save()
	}
}

func (l *listing) missing(build *layout.Build, imports []string) (missing []string) {
	seen := map[string]bool{}
	for queue := slices.Clone(imports); len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if seen[path] || layout.IsBuiltIn(path) {
			continue
		}
		seen[path] = true
		if local := build.Resolve(path); local != nil {
			queue = append(queue, local.Imports...)
		} else if pkg := l.packages[path]; pkg != nil {
			queue = append(queue, pkg.Imports...)
		} else if isPattern(path) {
			l.packages[path] = &toolchain.Package{Path: path, Error: "this is no valid import path"}
		} else {
			missing = append(missing, path)
		}
	}
	return missing
}

// isPattern reports whether the go command would take an import for anything
// but the name of one package.
func isPattern(path string) bool {
	return module.CheckImportPath(path) != nil || strings.Contains(path, "...") ||
		slices.Contains([]string{"all", "std", "cmd", "tool", "work"}, path)
}

func (l *listing) list(ctx context.Context, paths []string) ([]*toolchain.Package, error) {
	place, err := l.place()
	if err != nil {
		return nil, err
	}
	start := time.Now()
	found, err := l.tool.List(ctx, place, paths)
	l.pass.Logf("go: go list took %s for %d packages", time.Since(start).Round(time.Millisecond), len(found))
	return found, err
}

// download fetches the module of a package that was listed on another machine.
func (l *listing) download(ctx context.Context, pkg *toolchain.Package) error {
	found, err := l.list(ctx, []string{pkg.Path})
	for _, again := range found {
		if again.Path == pkg.Path && again.Error != "" {
			return errors.New(again.Error)
		}
	}
	return err
}

func (l *listing) save() {
	// An error may be the network's.
	good := maps.Clone(l.packages)
	maps.DeleteFunc(good, func(_ string, pkg *toolchain.Package) bool { return pkg.Error != "" })
	storedListings.Store(l.pass, l.key, good)
}
