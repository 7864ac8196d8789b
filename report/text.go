// Package report writes a result for people: as terminal text, as Markdown and
// as annotations of GitHub Actions.
package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// TextOptions adjust [Text].
type TextOptions struct {
	Color    bool
	Existing bool // list the existing findings too
}

// Text writes a result as a compiler would: what was compared, each new finding
// with its code and cause, what could not be analysed, and a line of counts.
func Text(w io.Writer, result *diffgate.Result, options TextOptions) error {
	t := &terminal{Writer: bufio.NewWriter(w), result: result, color: options.Color}
	t.line(faint, "%s", comparisonLine(result))
	t.list(diffgate.StateExisting, options.Existing)
	t.list(diffgate.StateFixed, true)
	for i := range result.Findings {
		if f := &result.Findings[i]; f.State == diffgate.StateNew {
			t.newFinding(f)
		}
	}
	for i := range result.Problems {
		t.problem(&result.Problems[i])
	}
	if len(result.Unanalyzed)+len(result.Notices) > 0 {
		t.blank()
	}
	for _, path := range result.Unanalyzed {
		t.labelled(yellow, "not analysed", "%s changed, but no analyzer can read it in this configuration", path)
	}
	for _, notice := range result.Notices {
		t.labelled(cyan, "notice", "%s", notice)
	}
	t.closingLine()
	return t.Flush()
}

func comparisonLine(r *diffgate.Result) string {
	head := map[diffgate.Source]string{diffgate.SourceWorktree: "the work tree", diffgate.SourceIndex: "the staged changes"}[r.Head.Source]
	if head == "" {
		head = revisionName(r.Head)
	}
	line := fmt.Sprintf("Comparing %s with %s", head, revisionName(r.Base))
	if r.Base.Reason != "" {
		line += " (" + r.Base.Reason + ")"
	}
	return line
}

func revisionName(r diffgate.Revision) string {
	switch {
	case r.Commit == "":
		return "an empty tree"
	case strings.HasPrefix(r.Commit, r.Ref):
		return fmt.Sprintf("%.10s", r.Commit)
	}
	return fmt.Sprintf("%s at %.10s", r.Ref, r.Commit)
}

// list writes the findings of one state, a line each.
func (t *terminal) list(state diffgate.State, wanted bool) {
	if !wanted || t.result.Count(state) == 0 {
		return
	}
	t.blank()
	for i := range t.result.Findings {
		if f := &t.result.Findings[i]; f.State == diffgate.StateFixed && f.State == state {
			t.labelled(green, "fixed", "%s: %s [%s]", f.Position(), f.Message, f.QualifiedRule())
		} else if f.State == state {
			t.line(plain, "%s: existing %s: %s [%s]", f.Position(), f.Severity, f.Message, f.QualifiedRule())
		}
	}
}

func (t *terminal) newFinding(f *diffgate.Finding) {
	t.blank()
	t.print(bold, "%s: ", f.Position())
	t.print(styleOf(f.Severity), "%s: ", f.Severity)
	t.print(bold, "%s", f.Message)
	t.line(faint, " [%s]", f.QualifiedRule())
	t.excerpt(f)
	t.trace(f)
	if len(f.Variants) > 0 {
		t.detail("in", "%s", strings.Join(f.Variants, ", "))
	}
	switch cause := f.Cause; {
	case cause == nil:
	case cause.Kind == diffgate.CauseLine:
		t.detail("new", "the change wrote this line")
	default:
		t.detail("new", "caused by %s%s", cause, map[diffgate.CauseKind]string{
			diffgate.CauseTrace:      ", on the path that leads here",
			diffgate.CauseFunction:   ", in the same function",
			diffgate.CauseFile:       ", in the same file",
			diffgate.CauseDependency: ", which this code depends on",
		}[cause.Kind])
		t.hunk(cause)
	}
}

// trace shows the last steps, which say most.
func (t *terminal) trace(f *diffgate.Finding) {
	const most = 6
	var steps []diffgate.Step
	for _, step := range f.Trace {
		if step.Path != f.Path || step.Line != f.Line {
			steps = append(steps, step)
		}
	}
	if hidden := len(steps) - most; hidden > 0 {
		t.detail("path", "%s, which --html shows", quantity(hidden, "earlier step"))
		steps = steps[hidden:]
	}
	for _, step := range steps {
		t.detail("path", "%s:%d: %s", step.Path, step.Line, step.Message)
	}
}

func (t *terminal) problem(p *diffgate.Problem) {
	t.blank()
	style, label := yellow, "warning"
	if p.Blocking {
		style, label = red, "error"
	}
	analyzer := p.Analyzer
	if p.Variant != "" {
		analyzer += " (" + p.Variant + ")"
	}
	switch {
	case len(p.Units) == 0:
		t.labelled(style, label, "%s could not run", analyzer)
	case p.Side == diffgate.SideBase && p.Blocking:
		t.labelled(style, label, "%s could not analyse the base of %s", analyzer, unitNames(p.Units))
	case p.Side == diffgate.SideBase:
		t.labelled(style, label, "%s could not analyse the base of %s, so only added lines were judged there", analyzer, unitNames(p.Units))
	case p.Preexisting:
		t.labelled(style, label, "%s could not analyse %s (not caused by this change)", analyzer, unitNames(p.Units))
	default:
		t.labelled(style, label, "%s could not analyse %s", analyzer, unitNames(p.Units))
	}
	if p.Path != "" {
		t.print(bold, "  %s:", p.Position())
	} else {
		t.print(plain, " ")
	}
	t.line(plain, " %s", p.Message)
	if p.Command != "" && p.Blocking {
		t.detail("reproduce", "%s", p.Command)
	}
	if p.Remedy != "" && (p.Blocking || p.Side == diffgate.SideHead) {
		t.detail("remedy", "%s", p.Remedy)
	}
}

func unitNames(units []string) string {
	const most = 20
	if len(units) > most {
		return fmt.Sprintf("%s and %d more, which --json lists", strings.Join(units[:most], ", "), len(units)-most)
	}
	return strings.Join(units, ", ")
}

func (t *terminal) closingLine() {
	r := t.result
	if t.hasBody {
		t.blank()
	}
	switch r.Verdict {
	case diffgate.VerdictPass:
		t.print(green, "pass: ")
	case diffgate.VerdictFail:
		t.print(red, "fail: ")
	case diffgate.VerdictError:
		t.print(red, "could not judge: ")
	default:
		t.print(cyan, "no verdict until diffgate merge: ")
	}
	if r.Verdict != "" {
		t.print(bold, "%d new", r.Count(diffgate.StateNew))
		t.print(plain, ", %d fixed, %d existing; ", r.Count(diffgate.StateFixed), r.Count(diffgate.StateExisting))
	}
	t.line(plain, "%d of %s affected (%d analysed, %d cached)", r.Units.Affected, quantity(r.Units.Total, "unit"), r.Units.Analyzed, r.Units.Cached)
}

func quantity(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
