// Package clangtidy runs clang-tidy with the project's .clang-tidy files.
package clangtidy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/tool"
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
	project *cproject.Project
	options Options
}

// New returns the analyzer "clang-tidy".
func New(project *cproject.Project, options Options) *diffgate.Analyzer {
	if options.Program == "" {
		options.Program = "clang-tidy"
	}
	a := &analyzer{project: project, options: options}
	return &diffgate.Analyzer{
		Name:     "clang-tidy",
		Units:    a.units,
		Tool:     a.tool,
		Analyze:  a.analyze,
		Covers:   cproject.Covers,
		Describe: a.describe,
		Rules:    a.rules,
	}
}

func (a *analyzer) side(ctx context.Context, pass *diffgate.Pass) (*cproject.Side, error) {
	var extra []string
	for _, arg := range a.options.Args {
		switch option, value := splitOption(arg); option {
		case "extra-arg", "extra-arg-before":
			extra = append(extra, value)
		case "fix", "fix-errors", "fix-notes", "export-fixes", "p", "line-filter":
			return nil, fmt.Errorf("c.clang-tidy.args has %s, but diffgate chooses clang-tidy's input and output itself and edits no file; remove it", arg)
		}
	}
	return a.project.SideWith(ctx, pass, extra)
}

func splitOption(arg string) (option, value string) {
	if !strings.HasPrefix(arg, "-") {
		return "", arg
	}
	option, value, _ = strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return option, value
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	side, err := a.side(ctx, pass)
	if err != nil {
		return nil, err
	}
	configs, err := readConfigs(pass, a.options.Args)
	if err != nil {
		return nil, err
	}
	settings := cache.NewKey("clang-tidy").Add("args", a.options.Args...).String()
	units := make([]*diffgate.Unit, len(side.Sources))
	for i, source := range side.Sources {
		units[i] = source.Unit(settings + configs.key(source.Files))
	}
	return units, nil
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
	if err != nil {
		return "", err
	}
	return cproject.ToolVersion(ctx, program)
}

// A runner analyses the sources of one side.
type runner struct {
	pass    *diffgate.Pass
	side    *cproject.Side
	layout  *cproject.Layout
	configs *configs
	program string
	args    []string
	scratch string
}

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	r := &runner{pass: pass, args: a.options.Args}
	var err error
	if r.program, err = cproject.FindTool(a.options.Program); err != nil {
		return err
	}
	if r.side, err = a.side(ctx, pass); err != nil {
		return err
	}
	if r.configs, err = readConfigs(pass, a.options.Args); err != nil {
		return err
	}
	if replaced := r.configs.replacements(pass.Tree); len(replaced) > 0 {
		r.layout, err = r.side.LayoutWith(ctx, replaced)
	} else {
		r.layout, err = r.side.Layout(ctx)
	}
	if err != nil {
		return err
	}
	if r.scratch, err = pass.TempDir(); err != nil {
		return err
	}
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		return r.run(ctx, unit.Data.(*cproject.Source))
	})
}

func (r *runner) run(ctx context.Context, source *cproject.Source) diffgate.Outcome {
	// diffgate applies the header filter itself, since the two sides lie in different folders.
	args := slices.DeleteFunc(slices.Clone(r.args), func(arg string) bool {
		option, _ := splitOption(arg)
		return slices.Contains([]string{"header-filter", "warnings-as-errors", "quiet", "use-color"}, option)
	})
	if !r.configs.applyTo(source.Path) {
		// Else it would take a file above the repository, which the base cannot see.
		args = append(args, "--config={Checks: 'clang-diagnostic-*,clang-analyzer-*'}")
	}
	args = slices.Concat([]string{r.program, "--header-filter=.*", "--warnings-as-errors=-*"}, args, []string{source.Operand(), "--"}, r.flags(ctx, source))
	shown := tool.Command{Args: args}

	export := filepath.Join(r.scratch, source.Key+".yaml")
	defer os.Remove(export)
	out, err := tool.Command{
		Args:    slices.Insert(slices.Clone(args), 1, "--quiet", "--use-color=false", "--export-fixes="+export),
		Dir:     r.layout.Dir,
		Timeout: r.pass.Timeout,
	}.Run(ctx)
	if err != nil {
		return diffgate.Outcome{Failure: cproject.RunFailure(shown, err)}
	}
	// With a .clang-tidy that it cannot read, it runs its default checks and exits 0.
	if misread := bytes.Contains(out.Stderr, []byte("Error parsing ")); out.ExitCode != 0 || misread {
		failure := r.layout.FirstError(slices.Concat(out.Stderr, out.Stdout))
		if failure.Command = shown.String(); misread {
			failure.Remedy = "repair the .clang-tidy file, or install the version of clang-tidy that it was written for"
			return diffgate.Outcome{Failure: &failure}
		}
		return diffgate.Outcome{Failure: source.Failure(failure)}
	}
	data, err := os.ReadFile(export)
	if errors.Is(err, fs.ErrNotExist) && !bytes.Contains(out.Stdout, []byte(": warning: ")) {
		return diffgate.Outcome{}
	}
	var diagnostics []diagnostic
	if err == nil {
		diagnostics, err = parseExport(data)
	}
	if err != nil {
		return diffgate.Outcome{Failure: cproject.RunFailure(shown, fmt.Errorf("cannot read clang-tidy's report: %w", err))}
	}
	findings := locate(diagnostics, r.layout)
	return diffgate.Outcome{Findings: r.configs.filterHeaders(source.Path, findings)}
}

func (r *runner) flags(ctx context.Context, source *cproject.Source) []string {
	flags := cproject.ClangFlags(source)
	if !source.IsCross() {
		return flags
	}
	// clang does not know where a cross compiler keeps its C library. If that
	// compiler is missing, so is the library, and clang says which header.
	if compiler, err := r.side.Compiler(ctx, source); err == nil {
		for _, dir := range compiler.SystemDirs {
			if !strings.Contains(filepath.ToSlash(dir), "/lib/gcc") || strings.Contains(dir, "c++") {
				flags = append(flags, "-idirafter", dir)
			}
		}
	}
	return flags
}
