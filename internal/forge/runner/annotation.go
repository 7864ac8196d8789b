// Package runner talks to the runner of a GitHub Actions job, through workflow
// commands and the files that it names. It needs no token and no network.
package runner

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
	"github.com/diffgate/diffgate/internal/text/clip"
)

// GitHub's limits.
const (
	maxPerLevel = 10 // in one step
	maxMessage  = 4096
	maxTitle    = 255
)

// An Annotation is a message on the run's page and, if it has a place, in the diff.
type Annotation struct {
	Severity          diffgate.Severity
	Path              string
	Line, EndLine     int
	Column, EndColumn int // both inclusive; 0 unless the range is within one line
	Title, Message    string

	Finding *diffgate.Finding // that it stands for, if any
}

// AnnotationsOf returns a result's problems, notices, new findings and gaps, the
// most severe first. Within a level, what bears on the whole verdict comes
// first, so that GitHub's cap drops a finding that the summary lists anyway.
func AnnotationsOf(result *diffgate.Result) []Annotation {
	var all, last []Annotation
	add := func(blocks bool, annotate func(diffgate.Severity) Annotation) {
		if blocks {
			all = append(all, annotate(diffgate.SeverityError))
		} else {
			last = append(last, annotate(diffgate.SeverityWarning))
		}
	}
	if shortfall := result.Coverage.Shortfall(); shortfall != "" {
		all = append(all, Message(diffgate.SeverityWarning, shortfall))
	}
	for _, p := range result.Problems {
		add(p.Blocking, func(severity diffgate.Severity) Annotation { return problemAnnotation(&p, severity) })
	}
	for _, gap := range markdown.GapsOf(result) {
		add(gap.Blocking, func(severity diffgate.Severity) Annotation { return gapAnnotation(gap, severity) })
	}
	for _, notice := range result.Notices {
		all = append(all, Message(diffgate.SeverityNote, notice))
	}
	if paths := markdown.UnanalyzedOf(result); len(paths) > 0 {
		all = append(all, Message(diffgate.SeverityNote, "Changed but not analysed: "+strings.Join(paths, ", ")))
	}
	for _, f := range slices.Concat(markdown.NewFindings(result), markdown.TriagedFindings(result)) {
		all = append(all, AnnotationOf(f))
	}
	all = append(all, last...)
	slices.SortStableFunc(all, func(a, b Annotation) int { return b.Severity.Rank() - a.Severity.Rank() })
	return all
}

// Message returns an annotation without a place.
func Message(severity diffgate.Severity, text string) Annotation {
	return Annotation{Severity: severity, Title: "diffgate", Message: clip.To(maxMessage, text)}
}

// AnnotationOf returns the annotation of a finding. A triaged one is a note.
func AnnotationOf(f *diffgate.Finding) Annotation {
	a := Annotation{Severity: f.Severity, Path: f.Path, Line: max(f.Line, 1), EndLine: max(f.Line, f.EndLine, 1), Finding: f}
	if f.Column > 0 && a.EndLine == a.Line {
		a.Column, a.EndColumn = f.Column, max(f.EndColumn-1, f.Column)
	}
	title, remarks := f.QualifiedRule(), ""
	if linter := markdown.LinterOf(f); linter != "" {
		title += " (" + linter + ")"
	}
	if cause := markdown.CauseSentence(f); cause != "" {
		remarks += "\n" + cause
	}
	if f.Triage != nil {
		a.Severity = diffgate.SeverityNote
		remarks += "\nIt was " + markdown.TriageOf(f)
	}
	if len(f.Fixes) > 0 && f.State == diffgate.StateNew {
		remarks += "\ndiffgate fix repairs it"
	}
	remarks = clip.To(maxMessage*3/4, remarks)
	a.Title, a.Message = clip.To(maxTitle, title), clip.To(maxMessage-len(remarks), cmp.Or(f.Message, f.Rule))+remarks
	return a
}

func gapAnnotation(gap diffgate.Gap, severity diffgate.Severity) Annotation {
	a := Message(severity, strings.TrimSpace("Not analysed: "+gap.Reason+"\n"+gap.Remedy))
	a.Title, a.Path, a.Line, a.EndLine = "not analysed", gap.Path, max(gap.Line, 1), max(gap.Line, gap.EndLine, 1)
	return a
}

func problemAnnotation(p *diffgate.Problem, severity diffgate.Severity) Annotation {
	text := p.Message
	if p.Preexisting {
		text += " (not caused by this change)"
	}
	if p.Remedy != "" {
		text += "\n" + p.Remedy
	}
	if len(p.Units) > 0 {
		text += "\nNot analysed: " + strings.Join(p.Units, ", ")
	}
	a := Message(severity, text)
	a.Title = clip.To(maxTitle, p.Analyzer+" failed")
	if p.Side == diffgate.SideBase {
		a.Title = clip.To(maxTitle, p.Analyzer+" failed in the base")
	} else if p.Path != "" {
		a.Path, a.Line, a.EndLine = p.Path, max(p.Line, 1), max(p.Line, 1)
	}
	return a
}

// Cap parts the annotations that GitHub shows for one step from the rest.
func Cap(all []Annotation) (shown, rest []Annotation) {
	count := map[diffgate.Severity]int{}
	for _, a := range all {
		count[a.Severity]++
		if count[a.Severity] <= maxPerLevel {
			shown = append(shown, a)
		} else {
			rest = append(rest, a)
		}
	}
	return shown, rest
}

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotate writes annotations as workflow commands.
func Annotate(w io.Writer, annotations ...Annotation) error {
	var out strings.Builder
	for _, a := range annotations {
		level := "notice"
		if a.Severity.Rank() > diffgate.SeverityNote.Rank() {
			level = string(a.Severity)
		}
		out.WriteString("::" + level + " ")
		if a.Path != "" {
			fmt.Fprintf(&out, "file=%s,line=%d,endLine=%d,", propertyEscaper.Replace(a.Path), a.Line, a.EndLine)
		}
		if a.Column > 0 {
			fmt.Fprintf(&out, "col=%d,endColumn=%d,", a.Column, a.EndColumn)
		}
		fmt.Fprintf(&out, "title=%s::%s\n", propertyEscaper.Replace(a.Title), messageEscaper.Replace(a.Message))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Log writes annotations as plain lines.
func Log(w io.Writer, annotations []Annotation) error {
	var out strings.Builder
	for _, a := range annotations {
		if a.Path != "" {
			fmt.Fprintf(&out, "%s:%d: ", a.Path, a.Line)
		}
		fmt.Fprintf(&out, "%s: %s [%s]\n", a.Severity, a.Message, a.Title)
	}
	_, err := io.WriteString(Defuse(w), out.String())
	return err
}
