package linters

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/ryancurrah/gomodguard/v2"
	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

type gomodguardSettings struct {
	Allowed struct{ Modules, Domains []string }
	Blocked struct {
		Modules, Versions      []map[string]gomodguardRule // each has one key, the module
		LocalReplaceDirectives bool
	}
}

type gomodguardV2Settings struct {
	Allowed, Blocked       []gomodguardRule
	LocalReplaceDirectives bool
}

type gomodguardRule struct {
	Module, Version, Reason string
	MatchType               gomodguard.MatchType
	Recommendations         []string
}

var gomodguardLinter = &Linter{
	Name: "gomodguard", Summary: "report imports of modules that are blocked or not allowed", URL: "https://github.com/ryancurrah/gomodguard",
	subject: "`(.*?)`", needs: driver.Needs{GoMod: true, Disk: driver.PackageOnDisk},
	build: configured(gomodguardSettings{}, func(old gomodguardSettings, _ *Env) (*analysis.Analyzer, error) {
		s := gomodguardV2Settings{LocalReplaceDirectives: old.Blocked.LocalReplaceDirectives}
		for _, module := range old.Allowed.Modules {
			s.Allowed = append(s.Allowed, gomodguardRule{Module: module})
		}
		for _, domain := range old.Allowed.Domains {
			s.Allowed = append(s.Allowed, gomodguardRule{Module: "(?i)^" + regexp.QuoteMeta(domain), MatchType: gomodguard.RegexMatch})
		}
		for _, entry := range slices.Concat(old.Blocked.Modules, old.Blocked.Versions) {
			for _, module := range slices.Sorted(maps.Keys(entry)) {
				rule := entry[module]
				rule.Module = module
				s.Blocked = append(s.Blocked, rule)
			}
		}
		return newGomodguard("gomodguard", s)
	}),
}

var gomodguardV2Linter = &Linter{
	Name: "gomodguard_v2", Summary: "gomodguard, with its newer settings", URL: "https://github.com/ryancurrah/gomodguard",
	YieldsTo: []string{"gomodguard"}, subject: "`(.*?)`", needs: driver.Needs{GoMod: true, Disk: driver.PackageOnDisk},
	build: configured(gomodguardV2Settings{}, func(s gomodguardV2Settings, env *Env) (*analysis.Analyzer, error) {
		if s.LocalReplaceDirectives { // it would look into other folders
			s.LocalReplaceDirectives = false
			env.lacks("local-replace-directives")
		}
		return newGomodguard("gomodguard_v2", s)
	}),
}

func newGomodguard(name string, s gomodguardV2Settings) (_ *analysis.Analyzer, err error) {
	var config gomodguard.Configuration
	for i, rule := range slices.Concat(s.Allowed, s.Blocked) {
		var versions *semver.Constraints
		if rule.Version != "" {
			if versions, err = semver.NewConstraint(rule.Version); err != nil {
				return nil, fmt.Errorf("%s: %w", rule.Module, err)
			}
		}
		if i < len(s.Allowed) {
			config.Allowed = append(config.Allowed, gomodguard.AllowedModule{Module: rule.Module, MatchType: rule.MatchType, Version: versions})
		} else {
			config.Blocked = append(config.Blocked, gomodguard.BlockedModule{
				Module: rule.Module, MatchType: rule.MatchType, Version: versions, Recommendations: rule.Recommendations, Reason: rule.Reason,
			})
		}
	}
	return newPass(name, func(p *pass) error {
		goMod, _, err := p.goMod()
		if err != nil {
			return err
		}
		processor := &gomodguard.Processor{Config: &config, Modfile: goMod}
		processor.SetBlockedModules()
		for _, issue := range processor.ProcessFiles(p.fileNames()) {
			p.reportAt(issue.Position, "%s", strings.TrimSpace(issue.Reason))
		}
		if s.LocalReplaceDirectives {
			reportLocalModules(p, goMod)
		}
		return nil
	}), config.InitMatchers()
}

func reportLocalModules(p *pass, goMod *modfile.File) {
	for _, f := range p.files {
		for _, spec := range f.Syntax.Imports {
			if slices.ContainsFunc(goMod.Replace, func(r *modfile.Replace) bool {
				return r.New.Version == "" && strings.HasPrefix(importPath(spec)+"/", r.Old.Path+"/")
			}) {
				p.ReportRangef(spec, "import of package `%s` is blocked because the module has a local replace directive.", importPath(spec))
			}
		}
	}
}
