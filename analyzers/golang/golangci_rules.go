package golang

import (
	"path"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// isConfig reports whether a file chooses or sets up rules.
func isConfig(name string) bool { return path.Base(name) == rules.ConfigName }

// A ruleSource reads from one tree which rules apply where.
type ruleSource struct {
	tree    *diffgate.Tree
	set     *rules.Set
	suite   *driver.Suite
	configs cache.Flights[string, *rules.Config] // by folder
}

// moduleSettings are what holds for all packages of a module.
type moduleSettings struct {
	Suite   *driver.Suite
	Tags    []string // besides those of the options
	NoTests bool
}

func (a *analyzer) newRuleSource(pass *diffgate.Pass) (*ruleSource, error) {
	set, err := a.rules()
	if err != nil {
		return nil, err
	}
	suite := *set.Suite
	if a.readsDisk {
		suite.Disk = driver.TreeOnDisk
	}
	return &ruleSource{tree: pass.Tree, set: set, suite: &suite}, nil
}

func (r *ruleSource) module(*layout.Module) (moduleSettings, error) {
	return moduleSettings{Suite: r.suite}, nil
}

// config returns the rules for a folder, as staticcheck.conf files shape them.
func (r *ruleSource) config(module *layout.Module, dir string) (*rules.Config, error) {
	return r.configs.Do(dir, func() (*rules.Config, error) {
		parent := r.set.Default()
		if dir != "." {
			var err error
			if parent, err = r.config(module, path.Dir(dir)); err != nil {
				return nil, err
			}
		}
		name := path.Join(dir, rules.ConfigName)
		if _, ok := r.tree.Lookup(name); !ok {
			return parent, nil
		}
		text, err := r.tree.Read(name)
		if err != nil {
			return nil, err
		}
		return parent.With(name, text)
	})
}
