// Package ci finds the failures that a pipeline loses. It checks GitHub
// workflows with actionlint, and shell code, wherever a repository keeps it,
// with rules of its own and, on request, with ShellCheck.
//
// A unit is one file. Its key also covers its version in the base, the files
// that it sources and, for a workflow, the local actions and reusable workflows
// that it uses.
package ci

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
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

	// CircleCI holds globs of CircleCI configurations outside .circleci.
	CircleCI []string `yaml:"circleci"`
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
		Covers:    options.covers,
		WhyUnread: whyUnread,
		IsConfig:  isConfig,
		Describe:  describe,
		Rules:     func(context.Context) ([]diffgate.Rule, error) { return rules(), nil },
	}
	if options.ShellCheck {
		analyzer.Tool = shellCheckVersion
	}
	return analyzer
}

// covers goes by the name alone. A script without an extension counts through
// its unit.
func (o Options) covers(name string) bool {
	k := o.kindOf(name)
	return k != kindNone && k != kindUnknown && !k.isRecipe()
}

// whyUnread has one reason, since every other file that is covered is a unit.
func whyUnread(context.Context, *diffgate.Pass, string) (reason, remedy string) {
	return "it is a symbolic link", "the file that it leads to is checked, if the repository has it"
}

var (
	actionlintFiles = []string{".github/actionlint.yaml", ".github/actionlint.yml"}
	shellCheckFiles = []string{".shellcheckrc", "shellcheckrc"}
)

func isConfig(name string) bool {
	return slices.Contains(actionlintFiles, name) || slices.Contains(shellCheckFiles, path.Base(name))
}

func rules() []diffgate.Rule { return slices.Concat(shell.Rules(), pipeline.Rules(), workflow.Rules()) }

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
