package linters

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/hexops/gotextdiff/myers"
	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/go/analysis"
)

// A formatter has a finding for each run of lines that it would change. With one
// for the whole file, an old fault would hide every new one.

func newFormatter(name string, format func(p *pass, f *File, text []byte) ([]byte, error)) *analysis.Analyzer {
	return eachFile(name, func(p *pass, f *File) error {
		text := f.clean()
		formatted, err := format(p, f, text)
		if err != nil {
			return err
		}
		for _, group := range joinImports(f, changesBetween(text, formatted)) {
			p.Report(formatDiagnostic(name, f, group))
		}
		return nil
	})
}

// A change replaces the lines from one up to another, which is the same for an insertion.
type change struct {
	from, to int
	text     string
	hunk     *[]change // those so near that they may need each other
}

func changesBetween(old, formatted []byte) (changes []change) {
	var hunk *[]change
	line, open := 0, false // the next line of old; whether a change is being read
	var last byte
	for text := range strings.Lines(string(diff.Diff("", old, "", formatted))) {
		switch mark := text[0]; {
		case mark == '@':
			start, _, _ := strings.Cut(strings.TrimPrefix(text, "@@ -"), ",")
			line, _ = strconv.Atoi(start)
			hunk, open = new([]change), false
		case hunk == nil: // the header
		case mark == ' ':
			line, open = line+1, false
		case mark == '\\': // the line before has no end
			if last == '+' {
				c := &changes[len(changes)-1]
				c.text = strings.TrimSuffix(c.text, "\n")
			}
		default:
			if !open {
				changes, open = append(changes, change{from: line, to: line, hunk: hunk}), true
			}
			if c := &changes[len(changes)-1]; mark == '-' {
				line, c.to = line+1, line+1
			} else {
				c.text += text[1:]
			}
		}
		last = text[0]
	}
	var pieces []change
	lines := slices.Collect(strings.Lines(string(old)))
	for _, c := range changes {
		split := c.split(lines[c.from-1 : c.to-1])
		pieces, *c.hunk = append(pieces, split...), append(*c.hunk, split...)
	}
	return pieces
}

// split parts a change at the lines that it keeps. The diff above is quick and is
// golangci-lint's, but it holds on to unique lines only, and so not to blank ones.
func (c change) split(old []string) (pieces []change) {
	const most = 500 // the exact diff takes quadratic space
	if len(old) < 2 || len(old) > most || strings.Count(c.text, "\n") > most {
		return []change{c}
	}
	for _, edit := range myers.ComputeEdits("", strings.Join(old, ""), c.text) {
		from, to := c.from+edit.Span.Start().Line()-1, c.from+edit.Span.End().Line()-1
		if last := len(pieces) - 1; last >= 0 && from <= pieces[last].to {
			pieces[last].to, pieces[last].text = max(pieces[last].to, to), pieces[last].text+edit.NewText
		} else {
			pieces = append(pieces, change{from, to, edit.NewText, c.hunk})
		}
	}
	return pieces
}

// joinImports puts all changes among the imports in one group, since half of a
// move does not compile. Each other change is a group of its own.
func joinImports(f *File, changes []change) (groups [][]change) {
	first, last := 0, -1
	for _, decl := range f.Syntax.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			first, last = cmp.Or(first, f.PositionFor(decl.Pos(), false).Line), f.PositionFor(decl.End(), false).Line
		}
	}
	among := func(c change) bool { return first <= c.from && c.from <= last }
	for i, c := range changes {
		if i > 0 && among(c) && among(changes[i-1]) {
			groups[len(groups)-1] = append(groups[len(groups)-1], c)
		} else {
			groups = append(groups, []change{c})
		}
	}
	return groups
}

func formatDiagnostic(name string, f *File, group []change) analysis.Diagnostic {
	first, last := group[0], group[len(group)-1]
	line := first.from
	if first.from == first.to { // an insertion shows on the line before
		line = max(line-1, 1)
	}
	fix := func(changes []change) analysis.SuggestedFix {
		fix := analysis.SuggestedFix{Message: "Format with " + name}
		for _, c := range changes {
			fix.TextEdits = append(fix.TextEdits, analysis.TextEdit{Pos: f.At(c.from, 1), End: f.At(c.to, 1), NewText: []byte(c.text)})
		}
		return fix
	}
	end := max(last.to-1, line)
	d := analysis.Diagnostic{
		Pos: f.At(line, 1), End: f.At(end, len(f.LineText(end))+1),
		Message: "File is not properly formatted", SuggestedFixes: []analysis.SuggestedFix{fix(group)},
	}
	const mostInHunk = 20 // each finding would repeat them all
	if hunk := *first.hunk; len(group) == 1 && len(hunk) > 1 && len(hunk) <= mostInHunk {
		d.SuggestedFixes = append(d.SuggestedFixes, fix(hunk))
	}
	return d
}
