// Package ci finds the failures that a pipeline loses. It checks GitHub
// workflows with actionlint, and shell code, wherever a repository keeps it,
// with rules of its own and, on request, with ShellCheck.
//
// A unit is one file. Its key also covers the files that it sources and, for a
// workflow, the local actions and reusable workflows that it uses.
package ci

import (
	"context"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/workflow"
	"github.com/diffgate/diffgate/diffgate"
)

// Options are the analyzer's settings.
type Options struct {
	// ShellCheck also runs the program shellcheck on every script and step.
	ShellCheck bool `yaml:"shellcheck"`

	// Buildkite holds globs of Buildkite pipelines outside the usual places.
	Buildkite []string `yaml:"buildkite"`

	// GitLab holds globs of GitLab pipelines outside the usual places.
	GitLab []string `yaml:"gitlab"`

	// CloudBuild holds globs of Cloud Build files outside the usual places.
	CloudBuild []string `yaml:"cloud-build"`
}

// New returns the analyzer.
func New(options Options) *diffgate.Analyzer {
	analyzer := &diffgate.Analyzer{
		Name:  "ci",
		Units: options.units,
		Analyze: func(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
			return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
				return analyze(ctx, pass, unit.Data.(*job))
			})
		},
		Describe: describe,
		Rules:    func(context.Context) ([]diffgate.Rule, error) { return rules(), nil },
	}
	if options.ShellCheck {
		analyzer.Tool = shellCheckVersion
	}
	return analyzer
}

func rules() []diffgate.Rule { return append(shell.Rules(), workflow.Rules()...) }

func describe(id string) diffgate.Rule {
	all := rules()
	if i := slices.IndexFunc(all, func(rule diffgate.Rule) bool { return rule.ID == id }); i >= 0 {
		return all[i]
	}
	if number, ok := strings.CutPrefix(id, "SC"); ok && len(number) == 4 && strings.Trim(number, "0123456789") == "" {
		return diffgate.Rule{ID: id, Summary: "ShellCheck's " + id, URL: "https://www.shellcheck.net/wiki/" + id, Optional: true}
	}
	return diffgate.Rule{ID: id}
}
