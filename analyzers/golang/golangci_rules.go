package golang

import (
	"cmp"
	"fmt"
	"go/version"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// isConfig reports whether a file chooses or sets up rules, by its name alone.
func isConfig(name string) bool { return path.Base(name) == rules.ConfigName || golangci.IsFile(name) }

// ruleState is what all trees share of the rules, which are always the head's.
type ruleState struct {
	files   cache.Flights[diffgate.File, *golangci.File]
	modules cache.Flights[moduleKey, *rules.Config]

	hasStaticcheckFiles cache.Flights[*diffgate.Tree, bool]
}

type moduleKey struct {
	head                 *diffgate.Tree
	dir, path, goVersion string
}

// A ruleSource says for one tree which rules apply where. It is not for concurrent use.
type ruleSource struct {
	*analyzer
	pass    *diffgate.Pass
	set     *rules.Set
	roots   map[*layout.Module]*rules.Config
	folders cache.Flights[folderKey, *rules.Config]

	byFolder bool // some folder may have a staticcheck.conf
}

type folderKey struct {
	root *rules.Config
	dir  string
}

// moduleSettings are what holds for all packages of a module.
type moduleSettings struct {
	Suite   *driver.Suite
	Tags    []string // besides those of the options
	NoTests bool
}

func (a *analyzer) newRuleSource(pass *diffgate.Pass) (*ruleSource, error) {
	set, err := a.rules()
	byFolder, _ := a.hasStaticcheckFiles.Do(pass.Head, func() (bool, error) {
		named := func(name string) bool { return strings.HasSuffix(name, rules.ConfigName) }
		return slices.ContainsFunc(pass.Head.Files(), func(file diffgate.File) bool { return named(file.Path) }) ||
			slices.ContainsFunc(pass.Head.Ignored(), named), nil
	})
	return &ruleSource{analyzer: a, pass: pass, set: set, roots: map[*layout.Module]*rules.Config{}, byFolder: byFolder}, err
}

func (r *ruleSource) module(module *layout.Module) (moduleSettings, error) {
	root, err := r.root(module)
	if err != nil {
		return moduleSettings{}, err
	}
	settings := moduleSettings{Suite: root.Suite}
	if root.File != nil {
		settings.Tags, settings.NoTests = root.File.Tags, root.File.NoTests
	}
	return settings, nil
}

// config returns the rules for a folder of a module.
func (r *ruleSource) config(module *layout.Module, dir string) (*rules.Config, error) {
	root, err := r.root(module)
	if err != nil || !r.byFolder || root.File != nil { // golangci-lint reads no staticcheck.conf
		return root, err
	}
	return r.withStaticcheckFiles(root, dir)
}

func (r *ruleSource) withStaticcheckFiles(root *rules.Config, dir string) (*rules.Config, error) {
	return r.folders.Do(folderKey{root, dir}, func() (parent *rules.Config, err error) {
		parent = root
		if dir != "." {
			if parent, err = r.withStaticcheckFiles(root, path.Dir(dir)); err != nil {
				return nil, err
			}
		}
		name := path.Join(dir, rules.ConfigName)
		if !r.exists(name) {
			return parent, nil
		}
		text, err := r.pass.Head.Read(name)
		if err != nil {
			return nil, err
		}
		return parent.With(name, text)
	})
}

func (r *ruleSource) exists(name string) bool {
	_, ok := r.pass.Head.Lookup(name)
	return ok
}

// root returns the rules for a module as a whole.
func (r *ruleSource) root(module *layout.Module) (*rules.Config, error) {
	if config := r.roots[module]; config != nil {
		return config, nil
	}
	file, err := r.golangciFile(module.Dir)
	if err != nil {
		return nil, err
	}
	place := rules.Module{Path: module.Path, Dir: module.Dir, Go: cmp.Or(module.GoVersion, "1.16"), Read: r.pass.Head.Read}
	if file != nil {
		place.Go = cmp.Or(r.toolchainOf(module), place.Go)
	}
	config, err := r.modules.Do(moduleKey{r.pass.Head, place.Dir, place.Path, place.Go}, func() (*rules.Config, error) {
		if file == nil {
			return r.set.For(place)
		}
		return r.set.Follow(file, place)
	})
	if err != nil {
		return nil, err
	}
	if r.pass.Tree == r.pass.Head {
		r.announce(config)
	}
	r.roots[module] = config
	return config, nil
}

// toolchainOf returns the version in a module's toolchain line, which golangci-lint prefers to the go line.
func (r *ruleSource) toolchainOf(module *layout.Module) string {
	text, _ := r.pass.Tree.Read(path.Join(module.Dir, "go.mod")) // its units will say what is wrong with it
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] == "toolchain" && version.IsValid(words[1]) {
			return strings.TrimPrefix(version.Lang(words[1]), "go")
		}
	}
	return ""
}

// golangciFile returns the configuration that a module follows, or nil.
func (r *ruleSource) golangciFile(moduleDir string) (*golangci.File, error) {
	name := r.options.Golangci.path()
	if name == "" {
		name = golangci.Find(moduleDir, r.exists)
	}
	switch {
	case name == "" || r.options.Golangci == GolangciOff:
		return nil, nil
	case r.options.Golangci == "" && len(r.options.Enable)+len(r.options.Disable) > 0:
		r.pass.Noticef("go: %s is not read, since go.enable or go.disable is set; go.golangci: true applies both, and false ends this notice", name)
		return nil, nil
	}
	found, ok := r.pass.Head.Lookup(name)
	if !ok {
		return nil, fmt.Errorf("go.golangci: there is no file %s; give its path from the repository's root", name)
	}
	found.Path = name // not that of a link's target, from which nothing counts
	return r.files.Do(found, func() (*golangci.File, error) {
		text, err := r.pass.Head.Read(name)
		if err != nil {
			return nil, err
		}
		file, err := golangci.Parse(name, text)
		if err != nil {
			return nil, fmt.Errorf("%w; repair the file, or set go.golangci: false", err)
		}
		return file, nil
	})
}

// announce says which file was read, and what of it has no effect.
func (r *ruleSource) announce(config *rules.Config) {
	source, remedy := "go.settings", ""
	if file := config.File; file != nil {
		source, remedy = file.Path, "; go.golangci-command has golangci-lint run what is lacking"
		r.pass.Noticef("go: the linters and exclusions are those of %s", source)
		if len(file.Retired) > 0 {
			r.pass.Noticef("go: %s enables %s, which golangci-lint itself no longer runs", source, strings.Join(file.Retired, ", "))
		}
	}
	if lacking := strings.Join(config.Lacking, ", "); lacking != "" && r.options.GolangciCommand != "" {
		r.pass.Noticef("go: %s runs %s", r.options.GolangciCommand, lacking)
	} else if lacking != "" {
		r.pass.Noticef("go: %s enables linters that did not run, as the gate lacks them: %s%s", source, lacking, remedy)
	}
	if len(config.LackingSettings) > 0 {
		r.pass.Noticef("go: %s has settings that have no effect here: %s%s", source, strings.Join(config.LackingSettings, ", "), remedy)
	}
}
