package page

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/syntax"
)

// The rows shown before and after a line.
const (
	findingRadius = 4
	stepRadius    = 1
)

// A finding is what the template shows of one.
type finding struct {
	*diffgate.Finding
	ID       string // of its element
	Blocks   bool
	Open     bool
	Deferred bool // a browser parses it only when it is listed
	Variants string
	Rule     *rule
	Comment  string // that suppresses it
	Links    []Link
	Decision *diffgate.Triage

	Code    panel
	Causes  []panel // those that lie outside Code
	Repairs []fix
	Trace   []panel
}

// A panel is a piece of one file.
type panel struct {
	Label, Remark string
	Place         Link
	Code          template.HTML
}

func (r *report) finding(index int) *finding {
	f := &r.Findings[index]
	view := &finding{
		Finding:  f,
		ID:       r.ids[index],
		Blocks:   r.blocks(f),
		Decision: r.decision(index),
		Open:     f.State == diffgate.StateNew && index < openFindings,
		Deferred: index >= eagerFindings,
		Variants: strings.Join(f.Variants, "\n"),
		Rule:     r.rules[f.QualifiedRule()],
	}
	language := syntax.ForPath(f.Path)
	view.Comment = cmp.Or(language.LineComment, "#") + " diffgate:ignore " + f.Rule + " REASON"
	if r.Links != nil {
		view.Links = r.Links(f)
	}

	code := r.listing(f.Side(), f.Path)
	code.rows, _ = r.Rows(f.Side(), f.Path, f.Line, findingRadius)
	code.marks = []mark{{line: f.Line, class: "hit", from: f.Column - 1}}
	switch {
	case f.EndLine > f.Line:
		code.marks[0].to = longestLine
	case f.EndColumn > f.Column:
		code.marks[0].to = f.EndColumn - 1
	}
	view.Causes, view.Repairs = r.causes(f, view.Deferred), r.fixes(f)
	view.Code = panel{Place: r.place(f.Side(), f.Path, f.Line), Code: code.html()}
	if f.State == diffgate.StateFixed {
		view.Code.Label = "Was at"
	}
	view.Trace = r.trace(f, view.ID)
	return view
}

// listing starts one of a file, with no rows.
func (r *report) listing(side diffgate.Side, path string) listing {
	return listing{language: syntax.ForPath(path), side: side, gaps: r.gaps[path]}
}

// excerpt returns all the rows that the result holds of a file of the head.
func (r *report) excerpt(path string) []diffgate.Row {
	i, found := slices.BinarySearchFunc(r.Excerpts, path, func(e diffgate.Excerpt, path string) int { return cmp.Compare(e.Path, path) })
	if !found {
		return nil
	}
	return r.Excerpts[i].Rows
}

// trace shows the steps below their lines. A panel holds steps for as long as
// they go down one file, so that the page reads in the order of the path.
func (r *report) trace(f *diffgate.Finding, id string) []panel {
	var (
		panels []panel
		code   listing
	)
	for i, step := range f.Trace {
		rows, at := r.Rows(f.Side(), step.Path, step.Line, stepRadius+1)
		note := stepNote(id, i+1, len(f.Trace), step.Message)
		if len(rows) == 0 {
			panels = append(panels, panel{Place: r.place(f.Side(), step.Path, step.Line), Code: note})
			continue
		}
		if len(code.marks) == 0 {
			code = r.listing(f.Side(), step.Path)
		}
		code.rows = extend(code.rows, rows, at)
		code.marks = append(code.marks, mark{line: step.Line, class: "passed", from: -1, note: note})
		if i+1 == len(f.Trace) || !r.follows(f.Side(), step, f.Trace[i+1]) {
			panels = append(panels, panel{Place: r.place(f.Side(), step.Path, code.marks[0].line), Code: code.html()})
			code.marks = nil
		}
	}
	return panels
}

// follows reports whether next can be shown in the panel of step.
func (r *report) follows(side diffgate.Side, step, next diffgate.Step) bool {
	if next.Path != step.Path || next.Line < step.Line {
		return false
	}
	rows, _ := r.Rows(side, next.Path, next.Line, 0)
	return len(rows) > 0
}

// extend appends the rows around later[at], a later line of the same file.
// later starts a row earlier than what is shown, which tells whether it
// adjoins rows; a diff's line numbers alone do not.
func extend(rows, later []diffgate.Row, at int) []diffgate.Row {
	later = later[:min(at+stepRadius+1, len(later))]
	shown := later[max(at-stepRadius, 0):]
	if len(rows) == 0 {
		return slices.Clone(shown)
	}
	last := rows[len(rows)-1]
	if i := slices.IndexFunc(later, func(row diffgate.Row) bool { return row.Old == last.Old && row.New == last.New }); i >= 0 {
		return append(rows, later[i+1:]...)
	}
	rows = append(rows, shown...)
	rows[len(rows)-len(shown)].Gap = true
	return rows
}

// stepNote is a step's message, with links to its neighbours that need no script.
func stepNote(id string, n, total int, message string) template.HTML {
	var b strings.Builder
	fmt.Fprintf(&b, `<div class="step" id="%s.%d" tabindex="-1"><span class="ordinal">%d</span><p>`, id, n, n)
	writeText(&b, message)
	b.WriteString(`</p>`)
	if n > 1 {
		fmt.Fprintf(&b, `<a href="#%s.%d" rel="prev" aria-label="Previous step">↑</a>`, id, n-1)
	}
	if n < total {
		fmt.Fprintf(&b, `<a href="#%s.%d" rel="next" aria-label="Next step">↓</a>`, id, n+1)
	}
	b.WriteString(`</div>`)
	return template.HTML(b.String())
}

// place links to a line on the forge, unless that has other lines than were judged.
func (r *report) place(side diffgate.Side, path string, line int) Link {
	revision := r.Head
	if side == diffgate.SideBase {
		revision = r.Base
	}
	link := Link{Text: (&diffgate.Cause{Path: path, Line: line}).String()}
	if !revision.Dirty {
		link.URL = r.Forge.Line(revision.Commit, path, line)
	}
	return link
}

// Anchor returns the id of the element of the finding with a fingerprint. It
// is the same in the report of every run that has the finding.
func Anchor(fingerprint string, state diffgate.State) string {
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, fingerprint[:runeStart(fingerprint, 80)])
	// A fixed finding's fingerprint is the base's, which the head may use again.
	if state == diffgate.StateFixed {
		return "fixed-" + safe
	}
	return "f-" + safe
}
