// Package compiler reports the warnings of the build's own gcc or clang. It
// gives "no new warnings" to a project that cannot afford -Werror.
package compiler

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
)

// Options are the settings under c.compiler.
type Options struct {
	// Args are added to the build's flags, such as -Wextra or -fanalyzer.
	Args []string `yaml:"args,omitempty"`
}

type analyzer struct {
	project   *cproject.Project
	options   Options
	isDefault bool // nobody asked for it
}

// New returns the analyzer "compiler".
func New(project *cproject.Project, options Options) *diffgate.Analyzer {
	public := (&analyzer{project: project, options: options}).public()
	public.Covers, public.WhyUnread = cproject.Covers, project.WhyUnread
	return public
}

// Default returns the analyzer as it runs unasked: on the build's own commands,
// where there are some and their compiler is at hand.
func Default(project *cproject.Project) *diffgate.Analyzer {
	project.Demote(defect.Compiler)
	return (&analyzer{project: project, isDefault: true}).public()
}

func (a *analyzer) public() *diffgate.Analyzer {
	return &diffgate.Analyzer{Name: defect.Compiler, Units: a.units, Tool: a.tool, Analyze: a.analyze, Describe: a.describe}
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) (units []*diffgate.Unit, err error) {
	side, err := a.project.SideWith(ctx, pass, a.options.Args)
	if err != nil && a.isDefault && pass.Tree == pass.Head {
		return nil, nil // cppcheck tells why there are no commands
	}
	if err != nil {
		return nil, err
	}
	sources := side.Sources
	if !a.isDefault {
		sources = slices.Concat(sources, side.CompilableConfigurations(ctx))
	}
	settings := cache.NewKey("compiler").Add("args", a.options.Args...).Add(strconv.FormatBool(a.isDefault)).String()
	read := func(ctx context.Context, source *cproject.Source) (cpp.Reading, error) {
		return cproject.ReadingOf(side.CompilerView(ctx, source, a.options.Args...))
	}
	sourceOf := map[*diffgate.Unit]*cproject.Source{}
	for _, source := range sources {
		if !source.IsAlone() && (!a.isDefault || side.KnownCompiler(ctx, source) != nil) {
			unit := side.Unit(source, settings, read)
			unit.Speculative = unit.Speculative || a.isDefault && source.Guessed
			sourceOf[unit], units = source, append(units, unit)
		}
	}
	if side.HasDatabase() {
		side.Spare(ctx, defect.Compiler, sourceOf, func(unit *diffgate.Unit) string { return a.outline(ctx, side, sourceOf[unit]).With() })
	}
	return units, nil
}

// outline returns the finer key of a source, or nil.
func (a *analyzer) outline(ctx context.Context, side *cproject.Side, source *cproject.Source) *cproject.Outline {
	view, err := side.CompilerView(ctx, source, a.options.Args...)
	// Under -w the preprocessor would not tell of a comment that it warns about.
	if err != nil || len(a.options.Args) > 0 && slices.Contains(source.Flags, "-w") {
		return nil
	}
	return side.Outline(source, view, cproject.DetailOf(slices.Concat(source.Flags, a.options.Args)))
}

func (a *analyzer) tool(ctx context.Context, pass *diffgate.Pass) (string, error) {
	side, err := a.project.Side(ctx, pass)
	if err != nil {
		return "", err
	}
	if err := side.RequireDatabase(); err != nil {
		return "", err
	}
	compilers, err := side.Compilers(ctx)
	if a.isDefault {
		return compilers, nil // the sources of one that is missing are no units
	}
	return compilers, err
}

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	side, err := a.project.SideWith(ctx, pass, a.options.Args)
	if err != nil {
		return err
	}
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		source := unit.Data.(*cproject.Source)
		compiler, err := side.Compiler(ctx, source)
		if err != nil {
			return diffgate.Outcome{Failure: diffgate.FailureOf(err)}
		}
		return side.Recall(source, fmt.Sprint(compiler.Identity(), a.options.Args, unit.Speculative), a.outline(ctx, side, source), func() diffgate.Outcome {
			return a.compile(ctx, side, compiler, *source, unit.Speculative)
		})
	})
}

func (a *analyzer) compile(ctx context.Context, side *cproject.Side, compiler *cproject.Compiler, source cproject.Source, isGuess bool) diffgate.Outcome {
	layout, err := side.Layout(ctx)
	if err != nil {
		return diffgate.Outcome{Failure: diffgate.FailureOf(err)}
	}
	// A build's -w would leave nothing to compare.
	source.Flags = slices.DeleteFunc(slices.Concat(source.Flags, a.options.Args), func(flag string) bool {
		return flag == "-w" && len(a.options.Args) > 0
	})
	out, failure := side.Compile(ctx, layout, &source, outputFlags(compiler)...)
	if failure != nil {
		return diffgate.Outcome{Failure: source.Failure(*failure)}
	}
	found := findings(parseWarnings(string(out.Stderr)), layout)
	if i := slices.IndexFunc(found, func(f diffgate.Finding) bool { return f.Rule == "-Wimplicit-function-declaration" }); i >= 0 && isGuess {
		// The code needs what this system lacks, so its warnings say nothing.
		return diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureSkipped, Path: source.Path, Message: found[i].Message}}
	}
	return diffgate.Outcome{Findings: found}
}

// outputFlags ask for one line for each diagnostic, and for no file.
func outputFlags(compiler *cproject.Compiler) []string {
	flags := []string{"-fdiagnostics-color=never", "-fdiagnostics-show-option", "-fmessage-length=0"}
	if compiler.IsClang() || compiler.GCCVersion() >= 7 {
		flags = append(flags, "-fdiagnostics-parseable-fixits")
	}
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
