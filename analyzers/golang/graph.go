package golang

import (
	"cmp"
	"context"
	"fmt"
	"go/types"
	"go/version"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// A graph holds the packages that some units of one build reach.
type graph struct {
	*side
	ctx     context.Context
	pass    *diffgate.Pass
	build   *layout.Build
	suite   *driver.Suite
	tool    *toolchain.Toolchain // set up for the build's configuration
	listing *listing
	nodes   map[string]*node // by import path
	stack   []string         // the imports being resolved
}

// newGraph returns a graph for units like the given one.
func newGraph(ctx context.Context, pass *diffgate.Pass, like *unitData) *graph {
	g := &graph{side: like.side, ctx: ctx, pass: pass, build: like.pkg.Build, suite: like.suite, nodes: map[string]*node{}}
	g.tool = g.toolchain.In(g.build.Choice().Configuration)
	g.listing = g.session.listing(pass, g.tool, g.build)
	return g
}

// A node is one run of the type checker: a package, a package with its
// in-package tests, or an external test.
type node struct {
	*graph
	path   string
	module *analysis.Module // nil in the standard library
	edges  []edge

	// A package lies either in the tree or where the go command listed it.
	local  *layout.Package
	files  []layout.File
	listed *toolchain.Package

	config   *rules.Config // set if its findings are wanted
	unbuilt  []layout.File // the other files of its folder that those depend on
	isTest   bool
	imported bool  // something may need its summary
	broken   error // known without analysis

	// ownKey hashes the node alone, and deepKey the sources of all that it reaches.
	ownKey, deepKey string

	imports  func() ([]driver.Import, error)
	summary  func() (driver.Summary, error)
	report   func() (*report, error)
	analyzed atomic.Bool // the report was made by this node
}

type edge struct {
	spelled string
	to      *node
}

// roots returns the nodes that yield a unit's findings. Where a package has
// in-package tests it is analysed with them only, and plain is the node
// without them.
func (g *graph) roots(unit *unitData) (roots []*node, plain *node) {
	pkg := unit.pkg
	var tested *node
	if len(pkg.Go) > 0 || pkg.Failure != nil {
		if plain = g.node(pkg.Path); plain.local != pkg { // two folders claim one import path
			plain = g.link(g.localNode(pkg, pkg.Path, pkg.Go), pkg.Imports)
		}
		tested = plain
	}
	if !unit.withTests() {
		// A node of its own, since the unit with tests may want findings too.
		alone := g.link(g.localNode(pkg, pkg.Path, pkg.Go), pkg.Imports)
		alone.config, alone.unbuilt = unit.config, slices.Concat(pkg.Excluded, pkg.Tests)
		return []*node{alone}, nil
	}
	if len(pkg.Tests) > 0 {
		tested = g.localNode(pkg, pkg.Path, slices.Concat(pkg.Go, pkg.Tests))
		tested.isTest, tested.imported = true, len(pkg.XTests) > 0
		g.link(tested, slices.Compact(slices.Sorted(slices.Values(slices.Concat(pkg.Imports, pkg.TestImports)))))
		if plain != nil && tested.reaches(plain, map[*node]bool{}) {
			tested.broken = cmp.Or(tested.broken, error(broken(pkg.Tests[0].Path, 0, "import cycle not allowed in test")))
		}
	}
	if tested != nil {
		roots = append(roots, tested)
	}
	if len(pkg.XTests) > 0 {
		external := g.localNode(pkg, pkg.Path+"_test", pkg.XTests)
		external.isTest, external.imported = true, false
		others := pkg.XTestImports
		if tested != nil {
			external.edges = []edge{{pkg.Path, tested}}
			others = slices.DeleteFunc(slices.Clone(others), func(path string) bool { return path == pkg.Path })
		}
		roots = append(roots, g.link(external, others))
	}
	for _, root := range roots {
		root.config, root.unbuilt = unit.config, pkg.Excluded
		if root.isTest && root.broken == nil && pkg.TestFailure != nil {
			root.broken = pkg.TestFailure
		}
	}
	return roots, plain
}

func (n *node) reaches(target *node, seen map[*node]bool) bool {
	if seen[n] || n.local == nil {
		return false
	}
	seen[n] = true
	return n == target || slices.ContainsFunc(n.edges, func(e edge) bool { return e.to.reaches(target, seen) })
}

// node returns the node that an import path names.
func (g *graph) node(path string) *node {
	if n := g.nodes[path]; n != nil {
		return n
	}
	if i := slices.Index(g.stack, path); i >= 0 {
		cycle := strings.Join(append(slices.Clone(g.stack[i:]), path), " imports ")
		return g.refusal("import cycle not allowed: " + cycle)
	}
	g.stack = append(g.stack, path)
	defer func() { g.stack = g.stack[:len(g.stack)-1] }()

	if pkg := g.build.Resolve(path); pkg != nil && len(pkg.Go) == 0 && pkg.Failure == nil {
		return g.refusal("build constraints exclude all Go files in " + pkg.Dir)
	} else if pkg != nil {
		g.nodes[path] = g.link(g.localNode(pkg, path, pkg.Go), pkg.Imports)
	} else if pkg := g.listing.get(path); pkg != nil {
		g.nodes[path] = g.link(g.listedNode(pkg), pkg.Imports)
	} else {
		return g.refusal("there is no such package")
	}
	return g.nodes[path]
}

// refusal returns a node that stands for an import which cannot be.
func (g *graph) refusal(reason string) *node {
	return g.link(&node{graph: g, broken: broken("", 0, reason)}, nil)
}

func (n *node) isProgram() bool {
	return n.local != nil && n.local.Name == "main" || n.listed != nil && n.listed.IsProgram
}

// mayImport applies the rule for internal packages.
func mayImport(importer, imported string) bool {
	i := strings.LastIndex("/"+imported+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(importer+"/", imported[:i])
}

func (g *graph) localNode(pkg *layout.Package, path string, files []layout.File) *node {
	n := &node{graph: g, path: path, local: pkg, files: files, imported: pkg.Name != "main" || len(pkg.XTests) > 0}
	n.module = &analysis.Module{Path: pkg.Module.Path, Version: pkg.Module.Version, GoVersion: pkg.Module.GoVersion}
	if pkg.Failure != nil {
		n.broken = pkg.Failure
	} else if refusal := g.build.Refusal(pkg.Module.Path); refusal != nil {
		n.broken = refusal
	}
	key := layout.AddFiles(n.newKey(), "files", files, pkg.Other, pkg.Included)
	n.ownKey = key.String()
	return n
}

func (g *graph) listedNode(pkg *toolchain.Package) *node {
	n := &node{graph: g, path: pkg.Path, listed: pkg, imported: true}
	if pkg.Module != "" {
		n.module = &analysis.Module{Path: pkg.Module, Version: pkg.Version, GoVersion: pkg.GoVersion}
	}
	if pkg.Error != "" {
		n.broken = &diffgate.Failure{Kind: diffgate.FailureBroken, Message: pkg.Error, Remedy: g.build.Remedy()}
	} else if refusal := g.build.Refusal(pkg.Module); refusal != nil && pkg.Module != "" {
		n.broken = refusal
	}
	n.ownKey = n.newKey().Add(pkg.Dir, pkg.Files...).String()
	return n
}

// newKey starts the node's own key. Without cgo, a system matters only through
// its files and sizes, so that systems share the summaries of most packages.
func (n *node) newKey() *cache.Key {
	sizes := n.sizes()
	key := cache.NewKey("go node").Add(n.path, n.tool.ReleaseID, n.suite.Key, n.goVersion(),
		fmt.Sprint(sizes.Sizeof(types.Typ[types.Uintptr]), sizes.Alignof(types.Typ[types.Int64])))
	if n.usesCgo() {
		key.Add("cgo", n.tool.PlatformID)
	}
	if n.module != nil {
		key.Add("module", n.module.Path, n.module.Version)
	}
	return key
}

func (n *node) sizes() types.Sizes { return types.SizesFor("gc", n.tool.Context.GOARCH) }

func (n *node) usesCgo() bool {
	return n.listed != nil && n.listed.Cgo || n.local != nil && n.local.Cgo && n.path == n.local.Path
}

// goVersion is the version of the language, which is 1.16 for a module that names none.
func (n *node) goVersion() string {
	if n.module == nil {
		return version.Lang(n.tool.Version)
	}
	return fmt.Sprint("go", cmp.Or(n.module.GoVersion, "1.16"))
}

// link completes a node with its imports.
func (g *graph) link(n *node, imports []string) *node {
	for _, path := range imports {
		if layout.IsBuiltIn(path) {
			continue
		}
		e := edge{path, g.node(path)}
		if n.listed != nil {
			e.spelled = cmp.Or(n.listed.Spelled[path], path)
		} else if !mayImport(n.local.Path, path) {
			e.to = g.refusal("use of an internal package is not allowed")
		} else if e.to.isProgram() && (e.to.local == nil || e.to.local.Dir != n.local.Dir) {
			e.to = g.refusal("it is a program, not an importable package")
		}
		n.edges = append(n.edges, e)
	}
	key := cache.NewKey("go deep").Add(n.ownKey)
	for _, e := range n.edges {
		key.Add(e.spelled, e.to.deepKey)
	}
	if n.broken != nil {
		key.Add("broken")
	}
	n.deepKey = key.String()
	n.imports, n.summary, n.report = sync.OnceValues(n.awaitImports), sync.OnceValues(n.findSummary), sync.OnceValues(n.findReport)
	return n
}
