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
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

// A runner analyses the sources of one side.
type runner struct {
	*analyzer
	pass    *diffgate.Pass
	side    *cproject.Side
	program string
}

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	identity, err := a.tool(ctx, pass)
	if err != nil {
		return err
	}
	r := &runner{analyzer: a, pass: pass}
	r.program, err = cproject.FindTool(a.options.Program)
	if err != nil && a.isDefault {
		notice := "clang's analyzer did not run, since " + err.Error()
		for _, unit := range units {
			pass.Report(unit, diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureSkipped, Message: notice}, Notices: []string{notice}})
		}
		return nil
	} else if err != nil {
		return err
	}
	if r.side, err = a.side(ctx, pass); err != nil {
		return err
	}
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		j := unit.Data.(*job)
		if failure := r.side.CompileError(ctx, j.Source); failure != nil {
			return diffgate.Outcome{Failure: failure}
		}
		return r.side.Recall(j.Source, fmt.Sprint(identity, j.config.key, j.withHeaders), a.outline(ctx, r.side, j), func() diffgate.Outcome {
			findings, err := r.run(ctx, j)
			if err != nil {
				return diffgate.Outcome{Failure: diffgate.FailureOf(err)}
			}
			return diffgate.Outcome{Findings: j.config.filterHeaders(j.Path, findings)}
		})
	})
}

func (r *runner) command(ctx context.Context, j *job) []string {
	// diffgate applies the header filter itself, since the two sides lie in different folders.
	args := slices.DeleteFunc(slices.Clone(r.options.Args), func(arg string) bool {
		option, _ := splitOption(arg)
		return slices.Contains([]string{"header-filter", "exclude-header-filter", "warnings-as-errors", "quiet", "use-color"}, option)
	})
	if j.config.text != "" {
		args = append(args, "--config="+j.config.text)
	}
	flags := r.side.ClangFlags(ctx, cproject.ClangBeside(r.program), j.Source)
	if j.withHeaders {
		flags = append(flags, "-Xclang", "-analyzer-opt-analyze-headers")
	}
	if j.IsAlone() {
		flags = append(flags, "-w") // a header by itself is full of unused functions
	}
	if j.Speculative {
		// A macro that promises what this system lacks gives no true configuration.
		flags = append(flags, "-Werror=implicit-function-declaration")
	}
	return slices.Concat([]string{r.program, "--header-filter=.*", "--warnings-as-errors=-*"}, args, []string{j.Operand(), "--"}, flags)
}

func (r *runner) run(ctx context.Context, j *job) ([]diffgate.Finding, error) {
	layout, err := r.side.Layout(ctx, j.config.ignored...)
	if err != nil {
		return nil, err
	}
	scratch, err := r.pass.TempDir()
	if err != nil {
		return nil, cproject.NoSpace(err)
	}
	defer os.RemoveAll(scratch)
	shown, export := tool.Command{Args: r.command(ctx, j)}, filepath.Join(scratch, "report.yaml")
	out, err := tool.Command{
		Args:    slices.Insert(slices.Clone(shown.Args), 1, "--quiet", "--use-color=false", "--export-fixes="+export),
		Dir:     layout.Dir,
		Timeout: r.pass.Timeout,
	}.Run(ctx)
	if err != nil {
		return nil, cproject.RunFailure(shown, err)
	}
	if failure := r.failure(ctx, j, layout, out); failure != nil {
		failure.Command = shown.String()
		return nil, failure
	}
	data, err := os.ReadFile(export)
	if errors.Is(err, fs.ErrNotExist) && !bytes.Contains(out.Stdout, []byte(": warning: ")) {
		return nil, nil
	}
	var diagnostics []diagnostic
	if err == nil {
		diagnostics, err = parseExport(data)
	}
	if err != nil {
		return nil, &diffgate.Failure{Kind: diffgate.FailureCrashed, Message: "cannot read clang-tidy's report: " + err.Error(), Command: shown.String()}
	}
	return locate(diagnostics, layout), nil
}

// failure returns why a run that came to its end did not analyse its source, or nil.
func (r *runner) failure(ctx context.Context, j *job, layout *cproject.Layout, out tool.Output) *diffgate.Failure {
	// With a .clang-tidy that it cannot read, it runs other checks and exits 0. One
	// that only a header has, such as a dependency's, does not choose the checks.
	stderr := layout.Scrub(string(out.Stderr))
	isMisread := func(name string) bool { return strings.Contains(stderr, "Error parsing "+name+":") }
	switch {
	case slices.ContainsFunc(j.config.chain, isMisread):
		failure := layout.FirstError(out.Stderr)
		failure.Remedy = "repair the .clang-tidy file, or install the version of clang-tidy that it was written for"
		return &failure
	case out.ExitCode == 0:
		return nil
	case strings.Contains(stderr, "no checks enabled") && len(j.config.chain) > 0:
		return &diffgate.Failure{
			Kind: diffgate.FailureSkipped, Path: j.Path,
			Message: j.config.chain[0] + " enables no check", Remedy: "enable one there, or exclude the folder",
		}
	}
	failure := layout.FirstError(slices.Concat(out.Stdout, out.Stderr))
	switch {
	case tool.RanOut(failure.Message):
	case r.isDefault:
		failure.Kind = diffgate.FailureSkipped
	case failure.Line > 0 && r.side.IsCompiled(ctx, j.Source):
		// The build's compiler has accepted it.
		failure.Kind, failure.Remedy = diffgate.FailureParser, "hide what clang lacks under #ifndef __clang__, or add flags with --extra-arg in c.clang-tidy.args"
	}
	return j.Failure(failure)
}
