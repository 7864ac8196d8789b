package cppcheck

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

const canaryName = "diffgate-canary.h"

var defaultArgs = []string{"--enable=warning,portability", "--inline-suppr"}

// maxConfigurations bounds the #ifdef configurations of a source that are
// checked without a database.
const maxConfigurations = "--max-configs=64"

func (r *runner) source(ctx context.Context, source *cproject.Source) diffgate.Outcome {
	if source.Removed != "" {
		return diffgate.Outcome{Failure: &diffgate.Failure{
			Kind:    diffgate.FailureBroken,
			Message: "the change removes " + source.Removed + ", which is still included",
			Remedy:  "remove the #include or restore the header; if the build now generates it, set c.configure or c.build",
		}}
	}
	if !r.side.HasDatabase() {
		return r.everyConfiguration(ctx, source)
	}
	compiler, _ := r.side.Compiler(ctx, source)
	if compiler != nil && source.Unresolved() && !source.Guessed {
		// cppcheck passes over a missing header in silence.
		if _, failure := r.side.Compile(ctx, r.layout, source, "-w", "-E", "-o", os.DevNull); failure != nil {
			return diffgate.Outcome{Failure: source.Failure(*failure)}
		}
	}
	direct := r.run(ctx, slices.Concat(dialect(source, compiler), preprocessorArgs(source, compiler, true)), source.Operand())
	if !direct.gaveUp() || compiler == nil {
		return direct.Outcome
	}
	if _, failure := r.side.Compile(ctx, r.layout, source, "-w", "-fsyntax-only"); failure != nil {
		// A neighbour's flags excuse a missing header, and a header may be a fragment.
		if source.Guessed && cproject.IsSource(source.Path) && !cproject.IsMissingHeader(failure.Message) {
			return direct.Outcome
		}
		return diffgate.Outcome{Failure: source.Failure(*failure)}
	}
	r.pass.Logf("cppcheck cannot parse %s (%s): trying the compiler's output", source.Path, direct.Failure.Message)
	file, second := r.preprocessed(ctx, source, compiler)
	_ = os.Remove(file) // early, since it is large; the run removes its folder anyway
	if second.gaveUp() {
		return direct.Outcome
	}
	return second.Outcome
}

// everyConfiguration analyses a source whose macros are not known, by letting
// cppcheck try the branches of its #ifdefs.
func (r *runner) everyConfiguration(ctx context.Context, source *cproject.Source) diffgate.Outcome {
	args := slices.Concat(dialect(source, nil), preprocessorArgs(source, nil, false))
	first := r.run(ctx, args, source.Operand())
	if !first.truncated || first.Failure != nil && !first.gaveUp() {
		return first.Outcome
	}
	// cppcheck stops after 12 configurations, and those of the headers can use
	// them all up. The source's own get a run to themselves.
	args = append(args, maxConfigurations)
	for _, header := range source.Files[1:] {
		if !strings.HasPrefix(source.Path, header) {
			args = append(args, "--config-exclude="+header)
		}
	}
	second := r.run(ctx, args, source.Operand())
	if second.Failure != nil && !second.gaveUp() {
		return second.Outcome
	}
	// Without the headers' macros no configuration may be valid, which is no loss.
	if second.analysed {
		first.Failure = cmp.Or(first.Failure, second.Failure)
	}
	for _, finding := range second.Findings {
		if !slices.ContainsFunc(first.Findings, func(known diffgate.Finding) bool {
			return known.Line == finding.Line && known.Column == finding.Column && known.Rule == finding.Rule && known.Path == finding.Path
		}) {
			first.Findings = append(first.Findings, finding)
		}
	}
	return first.Outcome
}

// A result is what one run of cppcheck gave.
type result struct {
	diffgate.Outcome
	analysed  bool // it reached the checks in some configuration
	truncated bool // it left out some #ifdef configurations
}

func (r result) gaveUp() bool { return r.Failure != nil && r.Failure.Kind == diffgate.FailureParser }

// run runs cppcheck once. The user's arguments follow args, so that they win.
func (r *runner) run(ctx context.Context, args []string, input string) result {
	shown := tool.Command{Args: slices.Concat([]string{r.program}, defaultArgs, args, r.shown, []string{input})}
	out, err := tool.Command{
		Args: slices.Concat([]string{r.program, "--xml", "--quiet", "--enable=information", "--include=" + r.canary},
			defaultArgs, args, r.args, []string{input}),
		Dir:     r.layout.Dir,
		Timeout: r.timeout,
	}.Run(ctx)
	if err != nil {
		return result{Outcome: diffgate.Outcome{Failure: cproject.RunFailure(shown, err)}}
	}
	reports, err := parseReports(out.Stderr)
	if out.ExitCode != 0 || err != nil {
		failure := r.layout.FirstError(slices.Concat(out.Stdout, out.Stderr))
		if strings.HasPrefix(failure.Message, "<?xml") || out.ExitCode == 0 {
			failure.Message = fmt.Sprintf("cppcheck ended with exit status %d and without a whole report", out.ExitCode)
		}
		failure.Command, failure.Remedy = shown.String(), "check c.cppcheck.args and cppcheck's installation"
		return result{Outcome: diffgate.Outcome{Failure: &failure}}
	}
	res := r.interpret(reports)
	if res.Failure == nil && !res.analysed {
		res.Failure = &diffgate.Failure{
			Kind:    diffgate.FailureParser,
			Message: "cppcheck gave up without a message: the file reaches an #error, or a parse error is suppressed",
		}
	}
	if res.Failure != nil {
		res.Failure.Command = shown.String()
		res.Failure.Remedy = "if the code is valid, name the library that defines its macros in c.cppcheck.args (--library=NAME), or exclude the file"
		if !r.side.HasDatabase() {
			res.Failure.Remedy = "if the code is valid, give diffgate a compile database (see `diffgate init`), so that the compiler can preprocess it"
		}
	}
	return res
}

func (r *runner) interpret(reports []report) result {
	var res result
	for _, report := range reports {
		switch {
		case len(report.Locations) > 0 && strings.HasSuffix(report.Locations[0].File, canaryName) && !report.isFailure():
			res.analysed = true
		case report.ID == "toomanyconfigs":
			res.truncated = true
		case report.isFailure():
			res.Failure = cmp.Or(res.Failure, report.failure(r.layout))
		default:
			if finding, ok := report.finding(r.layout); ok {
				res.Findings = append(res.Findings, finding)
			}
		}
	}
	return res
}
