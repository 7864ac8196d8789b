// Package report writes a result for people: as terminal text, as Markdown and
// as annotations of GitHub Actions.
package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// TextOptions adjust [Text].
type TextOptions struct {
	Color    bool
	Existing bool // list the existing findings too

	// Folder is the reader's current folder, as a path from the repository's
	// root. Places are written from there, so that an editor can open them.
	Folder string
}

// Text writes a result as a compiler would: what was compared, each new finding
// with its code and cause, what could not be analysed, and a line of counts.
func Text(w io.Writer, result *diffgate.Result, options TextOptions) error {
	t := newTerminal(w, result, options)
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
	t.remarks()
	t.advice()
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
			t.labelled(green, map[bool]string{false: "fixed", true: "suppressed"}[f.Suppressed], "%s: %s [%s]", t.local(f.Position()), f.Message, f.QualifiedRule())
		} else if f.State == state {
			t.line(plain, "%s: existing %s: %s [%s]", t.local(f.Position()), f.Severity, f.Message, f.QualifiedRule())
		}
	}
}

func (t *terminal) newFinding(f *diffgate.Finding) {
	t.blank()
	t.print(bold, "%s: ", t.local(f.Position()))
	t.print(styleOf(f.Severity), "%s: ", f.Severity)
	t.print(bold, "%s", f.Message)
	t.line(faint, " [%s]", f.QualifiedRule())
	t.excerpt(f)
	t.trace(f)
	if len(f.Variants) > 0 {
		t.detail("in", "%s", strings.Join(f.Variants, ", "))
	}
	if f.Cause != nil {
		t.cause(f.Cause)
	}
	for _, fix := range f.Fixes {
		t.fix(f, fix)
	}
	if triage := f.Triage; triage != nil {
		t.detail("triaged", "%s, by %s: %s", triage.Status, cmp.Or(triage.By, "the service"), triage.Reason)
	}
}

func (t *terminal) cause(cause *diffgate.Cause) {
	if cause.Kind == diffgate.CauseLine {
		t.detail("new", "the change wrote this line")
		return
	}
	relation := map[diffgate.CauseKind]string{
		diffgate.CauseTrace:      ", on the path that leads here",
		diffgate.CauseFunction:   ", in the same function",
		diffgate.CauseFile:       ", in the same file",
		diffgate.CauseDependency: ", which this code depends on",
	}[cause.Kind]
	const mostHunks = 3
	for i, place := range cause.Places() {
		switch {
		case i > 0:
			t.detail("and", "%s", t.local(place.String()))
		case cause.Proven:
			t.detail("new", "caused by %s%s", t.local(place.String()), relation)
		default:
			t.detail("new", "perhaps from %s%s (a guess)", t.local(place.String()), relation)
		}
		if i < mostHunks {
			t.rows(t.result.Hunk(place))
		}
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
		t.detail("path", "%s:%d: %s", t.local(step.Path), step.Line, step.Message)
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
		t.print(bold, "  %s:", t.local(p.Position()))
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
