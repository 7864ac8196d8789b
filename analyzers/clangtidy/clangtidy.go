// Package clangtidy runs clang-tidy with the project's .clang-tidy files or, by
// default, only for clang's static analyzer.
package clangtidy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cproject"
)

// Options are the settings under c.clang-tidy.
type Options struct {
	// Args are added to clang-tidy's command line, such as --checks=bugprone-*.
	Args []string `yaml:"args,omitempty"`

	// Program is the name or path of clang-tidy. By default it is clang-tidy,
	// or else the one with the highest version suffix.
	Program string `yaml:"program,omitempty"`
}

type analyzer struct {
	project   *cproject.Project
	options   Options
	isDefault bool // nobody asked for it
}

// New returns the analyzer "clang-tidy".
func New(project *cproject.Project, options Options) *diffgate.Analyzer {
	a := &analyzer{project: project, options: options}
	public := a.public()
	public.WhyUnread, public.IsConfig = project.WhyUnread, a.isConfig
	return public
}

// Default returns the analyzer as it runs unasked: with the checkers of clang's
// analyzer that find defects, whatever .clang-tidy says, and only where there
// are compile commands. What it cannot read it leaves to the others.
func Default(project *cproject.Project) *diffgate.Analyzer {
	project.Demote(defect.ClangTidy)
	return (&analyzer{project: project, isDefault: true}).public()
}

func (a *analyzer) public() *diffgate.Analyzer {
	a.options.Program = cmp.Or(a.options.Program, "clang-tidy")
	return &diffgate.Analyzer{
		Name: defect.ClangTidy, Units: a.units, Tool: a.tool, Analyze: a.analyze, Covers: cproject.Covers, Describe: a.describe, Rules: a.rules,
	}
}

func (a *analyzer) side(ctx context.Context, pass *diffgate.Pass) (*cproject.Side, error) {
	for _, arg := range a.options.Args {
		if option, _ := splitOption(arg); slices.Contains([]string{"fix", "fix-errors", "fix-notes", "export-fixes", "p", "line-filter"}, option) {
			return nil, fmt.Errorf("c.clang-tidy.args has %s, but diffgate chooses clang-tidy's input and output itself and edits no file; remove it", arg)
		}
	}
	return a.project.SideWith(ctx, pass, a.values("extra-arg", "extra-arg-before"))
}

func splitOption(arg string) (option, value string) {
	if !strings.HasPrefix(arg, "-") {
		return "", arg
	}
	option, value, _ = strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return option, value
}

// values lists those of some options among the user's arguments.
func (a *analyzer) values(options ...string) (values []string) {
	for _, arg := range a.options.Args {
		if option, value := splitOption(arg); slices.Contains(options, option) {
			values = append(values, value)
		}
	}
	return values
}

// A job is the Data of a unit.
type job struct {
	*cproject.Source
	config *config

	// withHeaders has the analyzer start at the functions of included files too.
	// It passes over those unless the source calls them.
	withHeaders bool
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) (units []*diffgate.Unit, err error) {
	side, err := a.side(ctx, pass)
	if err != nil && a.isDefault && pass.Tree == pass.Head {
		return nil, nil // cppcheck tells why there are no commands
	}
	if err != nil || a.isDefault && !side.HasDatabase() {
		return nil, err
	}
	configs, err := a.readConfigs(pass.Tree)
	if err != nil {
		return nil, err
	}
	sourceOf := map[*diffgate.Unit]*cproject.Source{}
	add := func(source *cproject.Source, withHeaders bool) *diffgate.Unit {
		j := &job{Source: source, config: configs.of(source), withHeaders: withHeaders}
		unit := side.Unit(source, fmt.Sprint(j.config.key, withHeaders), func(ctx context.Context, _ *cproject.Source) (cpp.Reading, error) {
			if view := a.view(ctx, side, j); view != nil {
				return view.Reading, nil
			}
			return side.Compiled(ctx, source)
		})
		unit.Data, sourceOf[unit], units = j, source, append(units, unit)
		return unit
	}
	for _, source := range side.Sources {
		add(source, source.IncludesSource())
	}
	if !side.HasDatabase() {
		return units, nil // Tool says what is missing
	}
	for _, source := range side.CompilableConfigurations(ctx) {
		add(source, source.IncludesSource() || side.HasEditedHeader(source))
	}
	for _, source := range side.HeaderReaders(ctx) {
		if !source.IncludesSource() {
			unit := add(source, true)
			unit.ID, unit.Speculative = unit.ID+" (with its headers)", true
		}
	}
	for _, header := range side.Headers {
		if !header.IsCUDA() {
			add(header, true).Speculative = true
		}
	}
	side.Spare(ctx, defect.ClangTidy, sourceOf, func(unit *diffgate.Unit) string {
		j := unit.Data.(*job)
		return a.outline(ctx, side, j).With(j.config.key, j.withHeaders)
	})
	return units, nil
}

// outline returns the finer key of a source, or nil.
func (a *analyzer) outline(ctx context.Context, side *cproject.Side, j *job) *cproject.Outline {
	view := a.view(ctx, side, j)
	if view == nil {
		return nil
	}
	return side.Outline(j.Source, view, j.config.detail)
}

// view returns what clang-tidy's preprocessor makes of a source, or nil if no
// clang is at hand to tell or the source does not preprocess.
func (a *analyzer) view(ctx context.Context, side *cproject.Side, j *job) *cproject.View {
	program, _ := cproject.FindTool(a.options.Program)
	clang := cproject.ClangBeside(program)
	if clang == "" {
		return nil
	}
	view, _ := side.ClangView(ctx, clang, j.Source, append(a.values("extra-arg", "extra-arg-before"), j.config.extraArgs...)...)
	return view
}

func (a *analyzer) tool(ctx context.Context, pass *diffgate.Pass) (string, error) {
	side, err := a.project.Side(ctx, pass)
	if err != nil {
		return "", err
	}
	if err := side.RequireDatabase(); err != nil {
		return "", err
	}
	program, err := cproject.FindTool(a.options.Program)
	if err != nil && a.isDefault {
		return "absent", nil // its units say so
	} else if err != nil {
		return "", err
	}
	version, err := a.project.Version(ctx, program)
	if compilers, _ := side.Compilers(ctx); compilers != "" {
		version += " with " + compilers // which must accept the code too
	}
	return version, err
}
