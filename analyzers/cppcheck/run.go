package cppcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

const (
	canaryName = "diffgate-canary.h"
	canary     = `static int diffgate_canary_a(int n) { return n / 0; }
static int diffgate_canary_b(void) { int *p = 0; return *p; }
static void diffgate_canary_c(void) { int a[1]; a[2] = 0; }
`
)

var defaultArgs = []string{"--enable=warning,portability", "--inline-suppr"}

// A runner analyses the sources of one side.
type runner struct {
	pass    *diffgate.Pass
	side    *cproject.Side
	program string
	args    arguments // the user's, with copies of their files
	scratch string
	timeout time.Duration

	identity       string // of the tool and its settings
	limitsBranches bool
}

func (a *analyzer) newRunner(ctx context.Context, pass *diffgate.Pass) (_ *runner, err error) {
	r := &runner{pass: pass, args: a.args, timeout: pass.Timeout}
	if r.program, err = cproject.FindTool(a.options.Program); err != nil {
		return nil, err
	}
	if r.side, err = a.project.SideWith(ctx, pass, a.options.Args); err != nil {
		return nil, err
	}
	if r.scratch, err = pass.TempDir(); err != nil {
		return nil, cproject.NoSpace(err)
	}
	version, versionErr := a.project.Version(ctx, r.program)
	settings, settingsErr := a.args.key(pass.Tree)
	r.identity, r.limitsBranches = version+settings, limitsBranches(version)
	var commonErr, addonsErr error
	r.args.common, commonErr = withPlainFiles(pass.Tree, a.args.common, r.scratch)
	r.args.addons, addonsErr = withPlainFiles(pass.Tree, a.args.addons, r.scratch)
	return r, cmp.Or(versionErr, settingsErr, commonErr, addonsErr, writeFile(filepath.Join(r.scratch, canaryName), canary))
}

// A result is what one run of cppcheck gave.
type result struct {
	diffgate.Outcome
	analysed     bool   // it reached the checks in some configuration
	truncated    bool   // it left out some #ifdef configurations
	unknownMacro string // at which it gave up
}

func failed(err error) result {
	return result{Outcome: diffgate.Outcome{Failure: diffgate.FailureOf(err)}}
}

func (r result) gaveUp() bool { return r.Failure != nil && r.Failure.Kind == diffgate.FailureParser }

// add takes in the findings that another run adds.
func (r *result) add(findings []diffgate.Finding) {
	known := r.Findings
	for _, finding := range findings {
		if !slices.ContainsFunc(known, func(f diffgate.Finding) bool {
			return f.Line == finding.Line && f.Column == finding.Column && f.Rule == finding.Rule && f.Path == finding.Path
		}) {
			r.Findings = append(r.Findings, finding)
		}
	}
}

// runText runs cppcheck on a text that stands for a source. The text gets the
// source's path, in a folder of its own: some checks tell a source from a header.
func (r *runner) runText(ctx context.Context, j *job, text string, args ...string) result {
	dir, err := os.MkdirTemp(r.scratch, "")
	if err != nil {
		return failed(cproject.NoSpace(err))
	}
	defer os.RemoveAll(dir) // early, since it is large; the run removes its folder anyway
	if err := writeFile(filepath.Join(dir, j.Path), text); err != nil {
		return failed(err)
	}
	res := r.runIn(ctx, dir, j, text, slices.Concat(args, fileSuppressions(text), []string{"--max-configs=1"}))
	// It takes a comment for a whole file only at the top of its input.
	res.Findings = slices.DeleteFunc(res.Findings, func(f diffgate.Finding) bool { return f.Rule == "invalidSuppression" })
	return res
}

// runFile runs cppcheck on the source itself, with its own preprocessor.
func (r *runner) runFile(ctx context.Context, j *job, args ...string) result {
	layout, err := r.side.Layout(ctx)
	if err != nil {
		return failed(err)
	}
	return r.runIn(ctx, layout.Dir, j, "#include <"+strings.Join(j.Included(), "> <")+">", append(includeArgs(j.Source), args...))
}

func includeArgs(source *cproject.Source) (args []string) {
	for _, dir := range source.SearchDirs() {
		args = append(args, "-I"+dir)
	}
	for _, header := range source.Forced() {
		args = append(args, "--include="+header)
	}
	return args
}

// macroArgs returns a source's -D and -U, each as one word.
func macroArgs(source *cproject.Source) (args []string) {
	for flag := range compdb.Flags(source.Flags) {
		if flag.Name == "-D" || flag.Name == "-U" {
			args = append(args, flag.Name+flag.Value)
		}
	}
	return args
}

// runIn runs cppcheck on the file of a source's path in a folder. code has its includes.
func (r *runner) runIn(ctx context.Context, dir string, j *job, code string, args []string) result {
	d := r.dialect(ctx, j)
	d.args = append(d.args, r.library(d, code)...)
	args = append(slices.Clone(d.args), args...)
	if d.platform != "" {
		file, err := os.CreateTemp(r.scratch, "*.xml")
		if err == nil {
			err = errors.Join(file.Close(), writeFile(file.Name(), d.platform))
		}
		if err != nil {
			return failed(cproject.NoSpace(err))
		}
		args = append(args, "--platform="+file.Name())
	}
	res := r.run(ctx, dir, args, j.Operand())
	if res.Failure != nil {
		res.Failure.Command = tool.Quote(slices.Concat(
			[]string{r.program}, defaultArgs, d.args, includeArgs(j.Source), macroArgs(j.Source), r.args.written, []string{j.Operand()})...)
	}
	return res
}

// run runs cppcheck once. The user's arguments follow args, so that they win.
func (r *runner) run(ctx context.Context, dir string, args []string, input string) result {
	own := []string{r.program, "--xml", "--quiet", "--enable=information", "--include=" + filepath.Join(r.scratch, canaryName)}
	out, err := tool.Command{Args: slices.Concat(own, defaultArgs, args, r.args.common, []string{input}), Dir: dir, Timeout: r.timeout}.Run(ctx)
	if err != nil {
		return failed(err)
	}
	paths := r.side.PathsIn(dir)
	reports, err := parseReports(out.Stderr)
	if out.ExitCode != 0 || err != nil {
		failure := paths.FirstError(slices.Concat(out.Stdout, out.Stderr))
		if strings.HasPrefix(failure.Message, "<?xml") || out.ExitCode == 0 {
			failure.Message = fmt.Sprintf("cppcheck ended with exit status %d and without a whole report", out.ExitCode)
		}
		failure.Remedy = "check c.cppcheck.args and cppcheck's installation"
		return failed(&failure)
	}
	res := r.interpret(reports, paths)
	if res.Failure == nil && !res.analysed {
		res.Failure = &diffgate.Failure{
			Kind:    diffgate.FailureParser,
			Message: "cppcheck gave up without a message: the file reaches an #error, or a parse error is suppressed",
		}
	}
	if res.Failure != nil {
		res.Failure.Remedy = "if the code is valid, name the library that defines its macros in c.cppcheck.args (--library=NAME), or exclude the file"
		if !r.side.HasDatabase() {
			res.Failure.Remedy = "if the code is valid, give diffgate a compile database (see `diffgate init`), so that the compiler can preprocess it"
		}
	}
	return res
}

func (r *runner) interpret(reports []report, paths *cproject.Layout) (res result) {
	for _, report := range reports {
		switch {
		case len(report.Locations) > 0 && strings.HasSuffix(report.Locations[0].File, canaryName) && !report.isFailure():
			res.analysed = true
		case report.ID == "toomanyconfigs":
			res.truncated = true
		case report.ID == "normalCheckLevelMaxBranches" && r.args.has("--check-level"):
			res.Notices = []string{"cppcheck stopped at its limit of branches in some functions: remove --check-level from c.cppcheck.args to lift it for changed code"}
		case report.isFailure() && res.Failure == nil:
			res.Failure, res.unknownMacro = report.failure(paths), report.unknownMacro()
		case report.isFailure() || report.isPOSIXAdvice() && !r.args.has("--library=posix"):
		default:
			if finding, ok := report.finding(paths); ok {
				res.Findings = append(res.Findings, finding)
			}
		}
	}
	return res
}
