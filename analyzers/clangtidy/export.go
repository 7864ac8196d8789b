package clangtidy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cproject"
)

// A diagnostic is an entry of the file that --export-fixes writes. The text
// output is no use here: it quotes source lines, which can look like anything.
type diagnostic struct {
	Name    string    `yaml:"DiagnosticName"`
	Message message   `yaml:"DiagnosticMessage"`
	Notes   []message `yaml:"Notes"`
}

type message struct {
	Text   string `yaml:"Message"`
	File   string `yaml:"FilePath"`
	Offset int    `yaml:"FileOffset"` // in bytes

	Replacements []replacement `yaml:"Replacements"`
}

type replacement struct {
	File   string `yaml:"FilePath"`
	Offset int    `yaml:"Offset"`
	Length int    `yaml:"Length"`
	Text   string `yaml:"ReplacementText"`
}

func parseExport(data []byte) ([]diagnostic, error) {
	text := strings.ToValidUTF8(string(data), "\uFFFD")
	if !strings.HasSuffix(strings.TrimSpace(text), "\n...") {
		return nil, errors.New("it is cut short")
	}
	var export struct {
		Diagnostics []diagnostic `yaml:"Diagnostics"`
	}
	err := yaml.Unmarshal([]byte(text), &export)
	return export.Diagnostics, err
}

// A locator turns offsets in the files of a layout into places.
type locator struct {
	*cproject.Layout
	lineStarts map[string][]int
}

func (l *locator) place(file string, offset int) (place diffgate.Step, ok bool) {
	path, ok := l.Rel(file)
	if !ok {
		return place, false
	}
	if l.lineStarts[path] == nil {
		// clang-tidy has just read it; else all lies on line 1.
		data, _ := os.ReadFile(filepath.Join(l.Dir, path))
		l.lineStarts[path] = startsOfLines(data)
	}
	offset = max(offset, 0)
	line, _ := slices.BinarySearch(l.lineStarts[path], offset+1)
	return diffgate.Step{Path: path, Line: line, Column: offset - l.lineStarts[path][line-1] + 1}, true
}

func (l *locator) steps(messages ...message) (steps []diffgate.Step) {
	for _, m := range messages {
		if step, ok := l.place(m.File, m.Offset); ok {
			step.Message = l.Scrub(m.Text)
			steps = append(steps, step)
		}
	}
	return steps
}

// fixes returns the repairs of a diagnostic: its own, then those of its notes.
func (l *locator) fixes(d diagnostic) (fixes []diffgate.Fix) {
	for _, m := range append([]message{d.Message}, d.Notes...) {
		fix := diffgate.Fix{Message: l.Scrub(m.Text)}
		for _, r := range m.Replacements {
			from, ok := l.place(r.File, r.Offset)
			if to, _ := l.place(r.File, r.Offset+r.Length); ok {
				fix.Edits = append(fix.Edits, diffgate.Edit{
					Path: from.Path, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column, Text: strings.ReplaceAll(r.Text, "\r\n", "\n"),
				})
			}
		}
		if len(fix.Edits) > 0 && len(fix.Edits) == len(m.Replacements) && !cproject.OnlySilences(m.Text) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// locate turns diagnostics into findings. One outside the tree is placed at its
// last note inside.
func locate(diagnostics []diagnostic, layout *cproject.Layout) (findings []diffgate.Finding) {
	l := &locator{layout, map[string][]int{}}
	for _, d := range diagnostics {
		trace := l.steps(d.Notes...)
		places := slices.Concat(trace, l.steps(d.Message))
		if len(places) == 0 {
			continue
		}
		at := places[len(places)-1]
		finding := diffgate.Finding{
			Rule: d.Name, Severity: diffgate.SeverityWarning, Path: at.Path, Line: at.Line, Column: at.Column,
			Message: layout.Scrub(d.Message.Text), Trace: trace, Fixes: l.fixes(d),
		}
		defect.Explain(defect.ClangTidy, &finding)
		findings = append(findings, finding)
	}
	return findings
}

func startsOfLines(data []byte) []int {
	starts := []int{0}
	for i, b := range data {
		if b == '\n' {
			starts = append(starts, i+1)
		}
	}
	return starts
}
