package linters

import (
	"fmt"
	"go/ast"
	"go/version"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	_ "github.com/go-critic/go-critic/checkers"
	"github.com/go-critic/go-critic/linter"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

type gocriticSettings struct {
	EnableAll, DisableAll         bool
	EnabledChecks, DisabledChecks []string
	EnabledTags, DisabledTags     []string
	Settings                      map[string]map[string]any // by check and parameter
}

var gocriticLinter = &Linter{
	Name: "gocritic", Summary: "check for bugs, slow code and poor style", URL: "https://go-critic.com/overview",
	HasChecks: true,
	Checks: func() (checks []Check) {
		for _, info := range gocriticChecks() {
			checks = append(checks, Check{Name: info.Name, Summary: info.Summary, Bad: info.Before, Good: info.After})
		}
		return checks
	},
	needs:              driver.Needs{Disk: driver.PackageOnDisk}, // ruleguard quotes the source from there
	fixesIgnoreImports: true,
	build:              configured(gocriticSettings{}, newGocritic),
}

var gocriticChecks = sync.OnceValue(func() []*linter.CheckerInfo { return append(linter.GetCheckersInfo(), ruleguardChecks()...) })

func newGocritic(s gocriticSettings, env *Env) (*analysis.Analyzer, error) {
	s.EnabledChecks = slices.Concat(s.EnabledChecks, env.Only)
	for _, name := range s.EnabledChecks {
		if !slices.ContainsFunc(gocriticChecks(), func(info *linter.CheckerInfo) bool { return strings.EqualFold(info.Name, name) }) {
			env.lacks("enabled-checks." + name)
		}
	}
	var checks []gocriticCheck
	for _, info := range gocriticChecks() {
		if !s.enables(info) {
			continue
		}
		params, err := s.params(info, env)
		if err != nil {
			return nil, err
		}
		if info.Name != "ruleguard" {
			checks = append(checks, gocriticCheck{info, params})
		} else if params["rules"] != nil { // they are Go code, which would have to be loaded with its imports
			env.lacks("settings.ruleguard.rules")
		}
	}
	return newPass("gocritic", func(p *pass) error { return runGocritic(p, checks, env) }), nil
}

func (s *gocriticSettings) enables(info *linter.CheckerInfo) bool {
	named := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, info.Name) })
	}
	stable := !slices.ContainsFunc([]string{linter.ExperimentalTag, linter.OpinionatedTag, linter.PerformanceTag, linter.SecurityTag}, info.HasTag)
	on := s.EnableAll || stable && !s.DisableAll || named(s.EnabledChecks) || slices.ContainsFunc(s.EnabledTags, info.HasTag)
	return on && !named(s.DisabledChecks) && !slices.ContainsFunc(s.DisabledTags, info.HasTag)
}

// params returns the settings of one check, with the names and types that it expects.
func (s *gocriticSettings) params(info *linter.CheckerInfo, env *Env) (map[string]any, error) {
	params := map[string]any{}
	names := slices.Collect(maps.Keys(info.Params))
	for check, given := range s.Settings {
		if !strings.EqualFold(check, info.Name) {
			continue
		}
		for key, value := range given {
			i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
			if i < 0 {
				env.lacks("settings." + check + "." + key)
				continue
			}
			if number, ok := value.(int64); ok {
				value = int(number)
			}
			if want := gocriticParam(info, names[i]); reflect.TypeOf(value) != reflect.TypeOf(want) {
				return nil, fmt.Errorf("settings.%s.%s must be of type %T", check, key, want)
			}
			params[names[i]] = value
		}
	}
	return params, nil
}

// gocriticParams guards the parameters, which are package variables.
var gocriticParams sync.Mutex

func gocriticParam(info *linter.CheckerInfo, name string) any {
	gocriticParams.Lock()
	defer gocriticParams.Unlock()
	return info.Params[name].Value
}

type gocriticCheck struct {
	*linter.CheckerInfo
	params map[string]any
}

// newChecker sets the parameters for as long as the checker takes to copy them.
func (c gocriticCheck) newChecker(ctx *linter.Context) (func(*ast.File) []linter.Warning, error) {
	if c.EmbeddedRuleguard {
		return newRuleguardChecker(ctx, c.Name)
	}
	gocriticParams.Lock()
	defer gocriticParams.Unlock()
	for name, value := range c.params {
		defer func(original any) { c.Params[name].Value = original }(c.Params[name].Value)
		c.Params[name].Value = value
	}
	checker, err := linter.NewChecker(ctx, c.CheckerInfo)
	return checker.Check, err
}

func runGocritic(p *pass, checks []gocriticCheck, env *Env) (err error) {
	ctx := linter.NewContext(p.Fset, p.TypesSizes)
	ctx.SetGoVersion(strings.TrimPrefix(version.Lang("go"+env.Go), "go"))
	checkers := make([]func(*ast.File) []linter.Warning, len(checks))
	for i, check := range checks {
		if checkers[i], err = check.newChecker(ctx); err != nil {
			return err
		}
	}
	ctx.SetPackageInfo(p.TypesInfo, p.Pkg)
	for _, file := range p.Files {
		ctx.SetFileInfo(filepath.Base(p.Fset.Position(file.Package).Filename), file)
		for i, check := range checkers {
			for _, warning := range check(file) {
				d := analysis.Diagnostic{Pos: warning.Pos, Message: checks[i].Name + ": " + warning.Text}
				if fix := warning.Suggestion; warning.HasQuickFix() {
					d.SuggestedFixes = replacement("Rewrite the code", fix.From, fix.To, string(fix.Replacement))
				}
				p.Report(d)
			}
		}
	}
	return nil
}
