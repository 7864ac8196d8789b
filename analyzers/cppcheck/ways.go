package cppcheck

// cppcheck gives up on some valid code, mostly for a macro of a header that it
// is not given. The ways in are tried in turn, each further from the source:
//
//  1. The text with #if and #include resolved. cppcheck expands the macros, and
//     knows the standard library from its own descriptions.
//  2. The compiler expands the macros too, those of the system's headers among them.
//  3. The first text again, mended wherever it gives up: an unknown macro is
//     defined as nothing, compound literals become calls, and at last the
//     function or the declaration is left out, which is a gap. This could mend a
//     real error too, so it is not tried where a compiler confirms one.

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// source analyses one translation unit.
func (r *runner) source(ctx context.Context, j *job) diffgate.Outcome {
	_, res := r.enter(ctx, j)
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
	refusal := r.refusal(ctx, j)
	text, res := "", first
	if !isConfirmed(first, refusal) || j.IsCUDA() {
		text, res = r.mend(ctx, j, resolved, first)
	}
	if res.gaveUp() {
		first.Failure = explain(j, first.Failure, refusal)
		return "", first
	}
	for i := range res.Gaps {
		res.Gaps[i].Blocking = !j.Guessed && !j.IsCUDA() && (refusal == nil || !j.LacksSystemHeader(refusal.Message))
	}
	return text, res
}

// refusal returns what a compiler has against a source, or nil.
func (r *runner) refusal(ctx context.Context, j *job) *diffgate.Failure {
	if r.side.IsCompiled(ctx, j.Source) {
		return nil // that was checked first
	}
	if err := r.side.CheckSyntax(ctx, j.Source); err != nil {
		return diffgate.FailureOf(err)
	}
	return nil
}

// isConfirmed reports whether cppcheck gave up at a real error: a bracket without
// a partner, or a place at which a compiler stops too.
func isConfirmed(res result, refusal *diffgate.Failure) bool {
	const near = 3 // lines; the two may notice a missing semicolon on either side of it
	isAtSamePlace := refusal != nil && refusal.Path == res.Failure.Path && max(refusal.Line-res.Failure.Line, res.Failure.Line-refusal.Line) <= near
	return isUnbalanced(res.Failure) || isAtSamePlace && res.unknownMacro == "" && !cproject.IsMissingHeader(refusal.Message)
}

func isUnbalanced(failure *diffgate.Failure) bool {
	return strings.HasPrefix(failure.Message, "Unmatched") || strings.HasPrefix(failure.Message, "Invalid number of character")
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

const maxRepairs = 16

// doubtful are in the rules that a macro defined as nothing misleads: it may
// have set a variable, ended a function or completed a format.
var doubtful = []string{"ninit", "nullPointer", "missingReturn", "rintf", "canf", "unread", "known", "constStatement"}

func (r *runner) mend(ctx context.Context, j *job, text string, res result) (string, result) {
	var gaps []diffgate.Gap
	var notices []string
	guessed := false
	for repairs := 0; res.gaveUp() && repairs < maxRepairs; repairs++ {
		definition := "#define " + res.unknownMacro + "\n"
		if strings.Contains(text, res.unknownMacro+"(") || strings.Contains(text, res.unknownMacro+" (") {
			definition = "#define " + res.unknownMacro + "(...)\n"
		}
		body, inFunction := cpp.BodyAt(text, res.Failure.Path, res.Failure.Line)
		stub := "#define " + r.functionAt(res.Failure) + "("
		switch {
		case strings.Contains(text, stub):
			// Another platform's file defines what a header here makes a macro.
			text = strings.ReplaceAll(text, stub, "#define diffgate_unused_"+stub[len("#define "):])
		case res.unknownMacro != "" && !strings.Contains(text, definition):
			text, guessed = definition+text, true
		case !inFunction:
			var isDropped bool
			if text, isDropped = cpp.WithoutDeclaration(text, res.Failure.Path, res.Failure.Line); !isDropped {
				return "", res
			}
			gaps = append(gaps, diffgate.Gap{
				Path: res.Failure.Path, Line: res.Failure.Line, EndLine: res.Failure.Line,
				Reason: "cppcheck cannot parse this declaration: " + res.Failure.Message, Remedy: res.Failure.Remedy,
			})
		case body.WithoutLiterals() != text:
			text = body.WithoutLiterals()
		default:
			gap := diffgate.Gap{
				Path: res.Failure.Path, Line: body.Line, EndLine: body.EndLine,
				Reason: "cppcheck cannot parse this function: " + res.Failure.Message, Remedy: res.Failure.Remedy,
			}
			text, gaps = body.Dropped(), append(gaps, gap)
			notices = append(notices, "cppcheck cannot parse the function at "+gap.Position()+", and read the rest of the file")
		}
		res = r.runText(ctx, j, text)
	}
	res.Gaps, res.Notices = gaps, append(res.Notices, notices...)
	res.Findings = slices.DeleteFunc(res.Findings, func(f diffgate.Finding) bool {
		return guessed && slices.ContainsFunc(doubtful, func(part string) bool { return strings.Contains(f.Rule, part) })
	})
	return text, res
}

var functionHead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w\s*]*[\s*](\w+)\(`) })

// functionAt returns the name of the function whose definition starts where
// cppcheck gave up, or "".
func (r *runner) functionAt(failure *diffgate.Failure) string {
	data, _ := r.pass.Tree.Read(failure.Path)
	lines := strings.Split(decode.Text(data), "\n")
	if match := functionHead().FindStringSubmatch(lines[min(max(failure.Line, 1), len(lines))-1]); match != nil {
		return match[1]
	}
	return ""
}

// explain decides what it means that there is no way into a source. One that no
// build lists is most likely another platform's if it needs a header that this
// one lacks, and a header by itself may be a fragment.
func explain(j *job, failure, refusal *diffgate.Failure) *diffgate.Failure {
	switch {
	case refusal == nil || j.Speculative || isUnbalanced(failure) && !j.Guessed:
	case j.Guessed && refusal.Line > 0 && (cproject.IsMissingHeader(refusal.Message) || j.IsAlone()):
		return j.Failure(*refusal)
	case j.LacksSystemHeader(refusal.Message) || j.IsCUDA():
		return &diffgate.Failure{
			Kind: diffgate.FailureSkipped, Path: j.Path, Remedy: failure.Remedy,
			Message: "it does not compile here (" + refusal.Message + "), and cppcheck gave up: " + failure.Message,
		}
	}
	return failure
}
