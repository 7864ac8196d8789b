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
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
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

	// Enable switches on optional rules, by name or by a pattern such as "ST*",
	// and golangci-lint's linters by name, such as "misspell" or "gosec/G304".
	Enable []string `yaml:"enable"`

	// Disable switches off rules, which then do not run at all.
	Disable []string `yaml:"disable"`

	// Unchecked lists more functions whose errors may go unchecked, such as
	// "os.Setenv" or "(*net/http.Server).Shutdown". A name may end in "*".
	Unchecked []string `yaml:"unchecked"`

	// Settings holds, by linter, the settings that golangci-lint documents for it.
	Settings map[string]any `yaml:"settings,omitempty"`

	// Golangci is the path of the .golangci.yml to follow, true for the one that
	// golangci-lint would find, or false for none. The default is true, unless
	// enable or disable is set.
	Golangci Golangci `yaml:"golangci,omitempty" jsonschema:"oneof_type=string;boolean"`

	// GolangciCommand names a golangci-lint program, which then runs on both
	// sides those linters of that file that the gate lacks, such as plugins.
	GolangciCommand string `yaml:"golangci-command,omitempty"`

	// AlsoEnable is like Enable, but leaves the default of Golangci as it is.
	AlsoEnable []string `yaml:"-" json:"-"`
}

// New returns the analyzer. The extra passes become default rules under their
// own names, and may use facts.
func New(options Options, extra ...*analysis.Analyzer) *diffgate.Analyzer {
	a := &analyzer{options: options}
	a.rules = sync.OnceValues(func() (*rules.Set, error) {
		choice, err := options.choice()
		if err := cmp.Or(err, options.validate()); err != nil {
			return nil, err
		}
		return rules.New(choice, extra)
	})
	public := a.wire(&diffgate.Analyzer{
		Name: "go",
		Describe: func(id string) diffgate.Rule {
			if set, err := a.rules(); err == nil {
				return set.Describe(id)
			}
			return diffgate.Rule{ID: id}
		},
		Rules: func(context.Context) ([]diffgate.Rule, error) {
			set, err := a.rules()
			if err != nil {
				return nil, err
			}
			return set.DescribeAll(), nil
		},
	})
	public.IsConfig = func(name string) bool { return isConfig(name) || name == options.Golangci.path() }
	if options.GolangciCommand != "" {
		delegateTo(&options, public)
	}
	return public
}

type analyzer struct {
	options Options
	rules   func() (*rules.Set, error)

	ruleState
	driverState
}

func (o *Options) choice() (rules.Choice, error) {
	choice := rules.Choice{
		Enable: slices.Concat(o.Enable, o.AlsoEnable), Disable: o.Disable, Unchecked: o.Unchecked, Delegate: o.GolangciCommand != "",
	}
	if _, err := golangci.Settings(o.Settings).Decode(&choice.Settings); err != nil {
		return choice, fmt.Errorf("go.settings%w", err)
	}
	return choice, nil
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
