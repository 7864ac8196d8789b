// Package compiler reports the warnings of the build's own gcc or clang. It
// gives "no new warnings" to a project that cannot afford -Werror.
package compiler

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cache"
)

// Options are the settings under c.compiler.
type Options struct {
	// Args are added to the build's flags, such as -Wextra or -fanalyzer.
	Args []string `yaml:"args,omitempty"`
}

type analyzer struct {
	project *cproject.Project
	options Options
}

// New returns the analyzer "compiler".
func New(project *cproject.Project, options Options) *diffgate.Analyzer {
	a := &analyzer{project: project, options: options}
	return &diffgate.Analyzer{
		Name:     "compiler",
		Units:    a.units,
		Tool:     a.tool,
		Analyze:  a.analyze,
		Covers:   cproject.Covers,
		Describe: a.describe,
	}
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	side, err := a.project.SideWith(ctx, pass, a.options.Args)
	if err != nil {
		return nil, err
	}
	return side.Units(cache.NewKey("compiler").Add("args", a.options.Args...).String()), nil
}

func (a *analyzer) tool(ctx context.Context, pass *diffgate.Pass) (string, error) {
	side, err := a.project.Side(ctx, pass)
	if err != nil {
		return "", err
	}
	if err := side.RequireDatabase(); err != nil {
		return "", err
	}
	return side.Compilers(ctx)
}

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	side, err := a.project.SideWith(ctx, pass, a.options.Args)
	if err != nil {
		return err
	}
	layout, err := side.Layout(ctx)
	if err != nil {
		return err
	}
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		source := *unit.Data.(*cproject.Source)
		// A build's -w would leave nothing to compare.
		source.Flags = slices.DeleteFunc(slices.Concat(source.Flags, a.options.Args), func(flag string) bool {
			return flag == "-w" && len(a.options.Args) > 0
		})
		compiler, err := side.Compiler(ctx, &source)
		if err != nil {
			return diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureBroken, Message: err.Error()}}
		}
		out, failure := side.Compile(ctx, layout, &source, outputFlags(compiler)...)
		if failure != nil {
			return diffgate.Outcome{Failure: source.Failure(*failure)}
		}
		return diffgate.Outcome{Findings: findings(parseWarnings(string(out.Stderr)), layout)}
	})
}

// outputFlags ask for one line for each diagnostic, and for no file.
func outputFlags(compiler *cproject.Compiler) []string {
	flags := []string{"-fdiagnostics-color=never", "-fdiagnostics-show-option", "-fmessage-length=0"}
	if compiler.IsClang() {
		return append(flags, "-fno-caret-diagnostics", "-Wno-unused-command-line-argument", "-fsyntax-only")
	}
	// Many of gcc's warnings come from its optimiser, so it has to generate code.
	flags = append(flags, "-fno-diagnostics-show-caret", "-S", "-o", os.DevNull)
	if compiler.GCCVersion() >= 10 {
		flags = append(flags, "-fdiagnostics-path-format=separate-events", "-fno-diagnostics-show-cwe", "-fdiagnostics-urls=never")
	}
	if compiler.GCCVersion() >= 11 {
		flags = append(flags, "-fdiagnostics-column-unit=byte")
	}
	return flags
}

func (a *analyzer) describe(id string) diffgate.Rule {
	rule := a.project.Order().Describe(defect.Compiler, id)
	rule.Severity, rule.Summary = diffgate.SeverityWarning, "The compiler's warning "+id
	rule.URL = "https://gcc.gnu.org/onlinedocs/gcc/Warning-Options.html"
	switch {
	case strings.HasPrefix(id, "-Wanalyzer-"):
		rule.URL = "https://gcc.gnu.org/onlinedocs/gcc/Static-Analyzer-Options.html"
	case !strings.HasPrefix(id, "-W"):
		rule.Summary = "A warning of the compiler that no flag controls"
	}
	return rule
}
