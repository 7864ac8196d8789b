package cppcheck

// The runs in which cppcheck preprocesses a source itself.

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cproject"
)

// maxConfigurations bounds the #ifdef configurations of a source's own that
// cppcheck explores.
const maxConfigurations = "--max-configs=64"

// explore adds what cppcheck finds in the configurations that it makes up from
// the #ifdefs. Many are invalid, so that it gives up on one is no failure.
func (r *runner) explore(ctx context.Context, j *job, res *result) {
	args := macroArgs(j.Source)
	runs := []result{r.runFile(ctx, j, args...)}
	if runs[0].truncated {
		// cppcheck stops after 12 configurations, and those of the headers can use
		// them all up. The source's own get a run to themselves.
		args = append(args, maxConfigurations)
		for _, header := range j.Files {
			if !strings.HasPrefix(j.Path, header) {
				args = append(args, "--config-exclude="+header)
			}
		}
		runs = append(runs, r.runFile(ctx, j, args...))
	}
	for _, run := range runs {
		if res.add(run.Findings); !run.gaveUp() {
			res.Failure = cmp.Or(res.Failure, run.Failure)
		}
	}
}

// wholeProgramRules of MISRA C are wrong about one file by itself.
var wholeProgramRules = strings.Fields("2.3 2.4 2.5 5.6 5.7 5.8 5.9 8.5 8.6 8.7")

// runAddons adds the findings of cppcheck's addons. They read the directives and
// comments too, so they get the file as it is.
func (r *runner) runAddons(ctx context.Context, j *job, res *result) {
	dumps, err := os.MkdirTemp(r.scratch, "")
	if err != nil {
		res.Failure = cproject.NoSpace(err)
		return
	}
	defer os.RemoveAll(dumps)
	// Without a build folder the dumps would go among the sources.
	args := append([]string{"--cppcheck-build-dir=" + dumps, "--enable=style"}, r.args.addons...)
	for _, define := range r.side.Defines(ctx, j.Source) {
		args = append(args, "-D"+strings.Replace(define, " ", "=", 1))
	}
	run := r.runFile(ctx, j, args...)
	for _, f := range run.Findings {
		// An addon's rules start with its name and a hyphen.
		if last := strings.LastIndex(f.Rule, "-"); last >= 0 && !slices.Contains(wholeProgramRules, f.Rule[last+1:]) {
			if f.Severity == diffgate.SeverityNote {
				f.Severity = diffgate.SeverityWarning // it was asked for by name
			}
			res.Findings = append(res.Findings, f)
		}
	}
	if res.Failure = run.Failure; run.gaveUp() {
		res.Failure.Message = "cppcheck's addons did not run: " + res.Failure.Message
	}
}
