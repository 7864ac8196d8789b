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
}

// AnnotationsOf returns a result's problems, new findings and notices, the most
// severe first.
func AnnotationsOf(result *diffgate.Result) []Annotation {
	var all []Annotation
	for i := range result.Problems {
		if result.Problems[i].Blocking {
			all = append(all, problemAnnotation(&result.Problems[i], diffgate.SeverityError))
		}
	}
	for _, f := range markdown.NewFindings(result) {
		all = append(all, findingAnnotation(f))
	}
	for i := range result.Problems {
		if !result.Problems[i].Blocking {
			all = append(all, problemAnnotation(&result.Problems[i], diffgate.SeverityWarning))
		}
	}
	if len(result.Unanalyzed) > 0 {
		all = append(all, Message(diffgate.SeverityNote, "Changed but not analysed: "+strings.Join(result.Unanalyzed, ", ")))
	}
	for _, notice := range result.Notices {
		all = append(all, Message(diffgate.SeverityNote, notice))
	}
	slices.SortStableFunc(all, func(a, b Annotation) int { return b.Severity.Rank() - a.Severity.Rank() })
	return all
}

// Message returns an annotation without a place.
func Message(severity diffgate.Severity, text string) Annotation {
	return Annotation{Severity: severity, Title: "diffgate", Message: clip.To(maxMessage, text)}
}

func findingAnnotation(f *diffgate.Finding) Annotation {
	cause := ""
	if c := f.Cause; c != nil && (c.Path != f.Path || c.Line != f.Line) {
		cause = clip.To(maxMessage/2, "\nCaused by the change at "+c.String())
	}
	a := Annotation{
		Severity: f.Severity, Path: f.Path, Line: max(f.Line, 1), EndLine: max(f.Line, f.EndLine, 1),
		Title:   clip.To(maxTitle, f.QualifiedRule()),
		Message: clip.To(maxMessage-len(cause), cmp.Or(f.Message, f.Rule)) + cause,
	}
	if f.Column > 0 && a.EndLine == a.Line {
		a.Column, a.EndColumn = f.Column, max(f.EndColumn-1, f.Column)
	}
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
		if count[a.Severity]++; count[a.Severity] <= maxPerLevel {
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
