package clangtidy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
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

// locate turns diagnostics into findings. One outside the tree is placed at its
// last note inside.
func locate(diagnostics []diagnostic, layout *cproject.Layout) []diffgate.Finding {
	lineStarts := map[string][]int{}
	steps := func(messages ...message) []diffgate.Step {
		var steps []diffgate.Step
		for _, m := range messages {
			path, ok := layout.Rel(m.File)
			if !ok {
				continue
			}
			if lineStarts[path] == nil {
				// clang-tidy has just read it; else all lies on line 1.
				data, _ := os.ReadFile(filepath.Join(layout.Dir, path))
				lineStarts[path] = startsOfLines(data)
			}
			offset := max(m.Offset, 0)
			line, _ := slices.BinarySearch(lineStarts[path], offset+1)
			steps = append(steps, diffgate.Step{Path: path, Line: line, Column: offset - lineStarts[path][line-1] + 1, Message: layout.Scrub(m.Text)})
		}
		return steps
	}
	var findings []diffgate.Finding
	for _, d := range diagnostics {
		trace := steps(d.Notes...)
		places := slices.Concat(trace, steps(d.Message))
		if len(places) == 0 {
			continue
		}
		at := places[len(places)-1]
		findings = append(findings, diffgate.Finding{
			Rule: d.Name, Severity: diffgate.SeverityWarning, Path: at.Path, Line: at.Line, Column: at.Column,
			Message: layout.Scrub(d.Message.Text), Trace: trace,
		})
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
