package ci

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
)

// add turns the offsets of findings into lines and columns.
func (r *run) add(findings ...text.Finding) {
	for _, f := range findings {
		finding := diffgate.Finding{
			Rule: f.Rule, Severity: cmp.Or(f.Severity, diffgate.SeverityWarning), Path: r.Path,
			Message: f.Message, Function: f.Function, Fixes: r.fixes(f.Fix),
		}
		finding.Line, finding.Column = r.lines.Position(f.Offset)
		for _, note := range f.Related {
			step := diffgate.Step{Path: r.Path, Message: note.Message}
			step.Line, step.Column = r.lines.Position(note.Offset)
			finding.Trace = append(finding.Trace, step)
		}
		if f.Fatal {
			finding.Severity, r.fatal = diffgate.SeverityError, &finding
		}
		r.findings = append(r.findings, finding)
	}
}

// fixes gives none for a file that is not UTF-8, whose stored columns are not
// those of its text.
func (r *run) fixes(fix *text.Fix) []diffgate.Fix {
	if fix == nil || !utf8.Valid(r.stored) || bytes.IndexByte(r.stored, 0) >= 0 {
		return nil
	}
	const mark = "\uFEFF"
	position := func(offset int) (line, column int) {
		line, column = r.lines.Position(offset)
		if line == 1 && bytes.HasPrefix(r.stored, []byte(mark)) {
			column += len(mark)
		}
		return line, column
	}
	edits := make([]diffgate.Edit, len(fix.Edits))
	for i, edit := range fix.Edits {
		edits[i] = diffgate.Edit{Path: r.Path, Text: edit.Text}
		edits[i].Line, edits[i].Column = position(edit.Start)
		edits[i].EndLine, edits[i].EndColumn = position(edit.End)
	}
	return []diffgate.Fix{{Message: fix.Message, Edits: edits}}
}

// addGap names the lines of a script that no rule for scripts has read. They
// are one run, unless it was put together from several places.
func (r *run) addGap(script shell.Script, reason string) {
	first := len(r.gaps)
	for i, char := range script.Text.Value {
		if char <= ' ' {
			continue
		}
		line, _ := r.lines.Position(script.Text.Origin(i))
		if last := len(r.gaps) - 1; last >= first && line >= r.gaps[last].Line && line <= r.gaps[last].EndLine+1 {
			r.gaps[last].EndLine = max(line, r.gaps[last].EndLine)
		} else {
			r.gaps = append(r.gaps, diffgate.Gap{
				Path: r.Path, Line: line, EndLine: line, Reason: reason,
				Remedy: "move the code to a file of its own, which a linter under tools can check",
			})
		}
	}
}

// carriageReturns returns the offsets in a file's text of the line feeds that
// it stores as CRLF.
func carriageReturns(stored []byte, contents string) (offsets []int) {
	if !bytes.Contains(stored, []byte("\r\n")) {
		return nil
	}
	end := 0
	for line := range bytes.Lines(stored) {
		i := strings.IndexByte(contents[end:], '\n')
		if i < 0 {
			break
		}
		end += i + 1
		if bytes.HasSuffix(line, []byte("\r\n")) {
			offsets = append(offsets, end-1)
		}
	}
	return offsets
}

// distinct sorts findings and drops the repeats that YAML aliases and shared
// scripts cause. A rule of ours reports a line once, since one repair serves.
func distinct(findings []diffgate.Finding) []diffgate.Finding {
	slices.SortStableFunc(findings, func(a, b diffgate.Finding) int {
		return cmp.Or(a.Line-b.Line, cmp.Compare(a.Rule, b.Rule), a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	own := shell.Rules()
	return slices.CompactFunc(findings, func(a, b diffgate.Finding) bool {
		return a.Line == b.Line && a.Rule == b.Rule && (a.Column == b.Column && a.Message == b.Message ||
			slices.ContainsFunc(own, func(rule diffgate.Rule) bool { return rule.ID == a.Rule }))
	})
}
