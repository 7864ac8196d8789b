package cppcheck

// cppcheck gives up on some valid code, mostly for a macro of a header that it
// is not given. The ways in are tried in turn, each further from the source:
//
//  1. The text with #if and #include resolved. cppcheck expands the macros, and
//     knows the standard library from its own descriptions.
//  2. The compiler expands the macros too, those of the system's headers among them.
//  3. The first text again, with each macro at which it gives up defined as nothing.

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
)

// source analyses one translation unit.
func (r *runner) source(ctx context.Context, j *job) diffgate.Outcome {
	_, res := r.enter(ctx, j)
	if res.gaveUp() {
		res.Failure = r.explain(ctx, j, res.Failure)
	}
	if j.explores && res.Failure == nil && r.side.HasBranches(j.Source) {
		r.explore(ctx, j, &res)
	}
	if len(r.args.addons) > 0 && res.Failure == nil {
		r.runAddons(ctx, j, &res)
	}
	res.Findings = slices.DeleteFunc(res.Findings, func(f diffgate.Finding) bool {
		// A ctu rule is right on one file too, where it follows a call inside it.
		return needsWholeProgram(f) && !strings.HasPrefix(f.Rule, "ctu")
	})
	return res.Outcome
}

// enter tries the ways in, and returns the text that cppcheck could read.
func (r *runner) enter(ctx context.Context, j *job) (string, result) {
	resolved, err := r.resolve(ctx, j)
	if err != nil {
		return "", failed(err)
	}
	first := r.runText(ctx, j, resolved)
	if !first.gaveUp() {
		return resolved, first
	}
	r.pass.Logf("cppcheck cannot parse %s (%s): trying other ways", j.ID, first.Failure.Message)
	if expanded, err := r.expand(ctx, j, resolved); err == nil {
		res := r.runText(ctx, j, expanded)
		for i := range res.Findings {
			res.Findings[i].Column = 0
		}
		if !res.gaveUp() {
			return expanded, res
		}
	}
	if text, res := r.withoutUnknownMacros(ctx, j, resolved, first); !res.gaveUp() {
		return text, res
	}
	return "", first
}

// resolve returns the source without conditionals and with its own headers in it.
func (r *runner) resolve(ctx context.Context, j *job) (string, error) {
	if !r.side.IsCompiled(ctx, j.Source) {
		unit, err := r.side.Follow(ctx, j.Source)
		if err != nil {
			return "", err
		}
		return unit.Flatten(), nil
	}
	text, err := r.preprocess(ctx, j, "-fdirectives-only")
	if err != nil {
		return r.expand(ctx, j, "") // not every compiler has that mode
	}
	// clang does not print the macros of its command line.
	return "#define " + strings.Join(r.side.Defines(ctx, j.Source), "\n#define ") + "\n" + text, nil
}

// expand returns the source with the compiler's expansion of all macros.
func (r *runner) expand(ctx context.Context, j *job, resolved string) (text string, err error) {
	if r.side.IsCompiled(ctx, j.Source) {
		text, err = r.preprocess(ctx, j, "-C")
	} else {
		text, err = r.preprocessText(ctx, j, resolved)
	}
	return libraryNames.Replace(text), err
}

const maxUnknownMacros = 16

// doubtful are in the rules that a macro defined as nothing misleads: it may
// have set a variable, ended a function or completed a format.
var doubtful = []string{"ninit", "nullPointer", "missingReturn", "rintf", "canf", "unread", "known", "constStatement"}

func (r *runner) withoutUnknownMacros(ctx context.Context, j *job, text string, res result) (string, result) {
	for range maxUnknownMacros {
		name := res.unknownMacro
		if !res.gaveUp() || name == "" {
			break
		}
		if strings.Contains(text, name+"(") || strings.Contains(text, name+" (") {
			name += "(...)"
		}
		if strings.HasPrefix(text, "#define "+name+"\n") {
			break
		}
		text = "#define " + name + "\n" + text
		res = r.runText(ctx, j, text)
	}
	res.Findings = slices.DeleteFunc(res.Findings, func(f diffgate.Finding) bool {
		return slices.ContainsFunc(doubtful, func(part string) bool { return strings.Contains(f.Rule, part) })
	})
	return text, res
}

// explain decides what it means that there is no way into a source. One that no
// build lists is most likely another platform's if it needs a header that this
// one lacks, and a header by itself may be a fragment.
func (r *runner) explain(ctx context.Context, j *job, failure *diffgate.Failure) *diffgate.Failure {
	isUnbalanced := strings.HasPrefix(failure.Message, "Unmatched") || strings.HasPrefix(failure.Message, "Invalid number of character")
	if r.side.IsCompiled(ctx, j.Source) || j.Speculative || isUnbalanced && !j.Guessed {
		return failure
	}
	err := r.side.CheckSyntax(ctx, j.Source)
	if err == nil {
		return failure
	}
	switch refusal := diffgate.FailureOf(err); {
	case j.Guessed && refusal.Line > 0 && (cproject.IsMissingHeader(refusal.Message) || j.IsAlone()):
		return j.Failure(*refusal)
	case j.LacksSystemHeader(refusal.Message):
		return &diffgate.Failure{
			Kind: diffgate.FailureSkipped, Path: j.Path, Remedy: failure.Remedy,
			Message: "it does not compile here (" + refusal.Message + "), and cppcheck gave up: " + failure.Message,
		}
	}
	return failure
}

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
