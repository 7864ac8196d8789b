// Package golang is the analyzer "go": vet's passes, staticcheck and others,
// run in this process on packages that are type-checked from source.
//
// A unit is a package's folder with its tests. Work is spared at three levels:
//
//   - A unit's key covers every file in the tree that it reaches. It comes
//     from object ids and remembered imports, without the go command.
//   - An affected unit is analysed only if its own files or the summaries of
//     its imports (their APIs and facts) are new. So an edit inside a function
//     mostly ends with its own package.
//   - The standard library and other modules yield only summaries, once per
//     version, for both sides and for all repositories that share a cache.
package golang

import (
	"context"
	"fmt"
	"regexp"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/diffgate"
)

// Options are the keys of the section "go".
type Options struct {
	// Tags are build tags, besides those in GOFLAGS.
	Tags []string `yaml:"tags"`

	// GOOS and GOARCH choose the system to build for. The default is the go command's.
	GOOS   string `yaml:"goos"`
	GOARCH string `yaml:"goarch"`

	// Cgo says whether files that import "C" are built. The default is the go command's.
	Cgo *bool `yaml:"cgo"`

	// Tests says whether test files are analysed. The default is true.
	Tests *bool `yaml:"tests"`

	// Enable switches on optional rules, by name or by a pattern such as "ST*".
	Enable []string `yaml:"enable"`

	// Disable switches off rules, which then do not run at all.
	Disable []string `yaml:"disable"`

	// Unchecked lists more functions whose errors may go unchecked, such as
	// "os.Setenv" or "(*net/http.Server).Shutdown". A name may end in "*".
	Unchecked []string `yaml:"unchecked"`
}

// New returns the analyzer. The extra passes become default rules under their
// own names, and may use facts.
func New(options Options, extra ...*analysis.Analyzer) *diffgate.Analyzer {
	a := &analyzer{options: options, readsDisk: len(extra) > 0}
	a.rules = sync.OnceValues(func() (*rules.Set, error) {
		if err := options.validate(); err != nil {
			return nil, err
		}
		return rules.New(rules.Choice{Enable: options.Enable, Disable: options.Disable, Unchecked: options.Unchecked}, extra)
	})
	return a.wire(&diffgate.Analyzer{
		Name: "go",
		Describe: func(id string) diffgate.Rule {
			if set, err := a.rules(); err == nil && set.Find(id) != nil {
				return set.Find(id).Describe()
			}
			return diffgate.Rule{ID: id}
		},
		Rules: func(context.Context) (all []diffgate.Rule, err error) {
			set, err := a.rules()
			if err != nil {
				return nil, err
			}
			for _, rule := range set.All {
				all = append(all, rule.Describe())
			}
			return all, nil
		},
	})
}

type analyzer struct {
	options   Options
	rules     func() (*rules.Set, error)
	readsDisk bool // some pass may open files by their names

	driverState
}

func (o *Options) validate() error {
	word := regexp.MustCompile(`^[\pL\d_.]+$`)
	for _, tag := range o.Tags {
		if !word.MatchString(tag) {
			return fmt.Errorf("go.tags: %q is not a build tag; list each tag on its own, as in [integration, linux]", tag)
		}
	}
	return nil
}
