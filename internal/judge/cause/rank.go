// Package cause finds the hunks that are to blame for a new finding.
//
// [Rank] orders a change's hunks by how likely each is, which gives a guess.
// [Search] then tests that order: it has hunks taken back until it knows the
// fewest without which the finding goes.
package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/hunks"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/clip"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// A Suspect is a part of the change that can be taken back alone.
type Suspect struct {
	File *diff.File
	Hunk int // its index in File.Lines, or NoHunk
	Kind Kind

	line  int
	order [3]int // by closeness, then by names in common, then by distance
}

// NoHunk stands for what changed besides a file's lines: its name or its mode.
const NoHunk = -1

// How close a hunk is to a finding, the closest first.
const (
	onTrace = iota
	inFunction
	inTracedFunction
	elsewhere
	offLines
)

// Place returns where the suspect lies in the head.
func (s *Suspect) Place() Place { return Place{Path: s.File.Path(), Line: s.line} }

// Guess returns the cause of a finding on an added line, which is that line,
// or else the likeliest suspect.
func Guess(files *diff.Files, f *Finding, inputs []string) *Cause {
	if files.Head(f.Path).Adds(f.Line) {
		return &Cause{Places: []Place{{f.Path, f.Line}}, Kind: Line, Proven: true}
	}
	// A guess is made for every distant finding, so it looks at few hunks of each file.
	const mostAround = 25
	suspects := rank(files, f, inputs, mostAround)
	if len(suspects) == 0 {
		return nil
	}
	return &Cause{Places: []Place{suspects[0].Place()}, Kind: suspects[0].Kind}
}

// Rank returns the hunks of a finding's file, of those on its trace and of its
// unit's other inputs, all of which must be loaded. One on the trace goes first,
// then those in its function and in the trace's, then the rest. Among equals,
// one that names what the finding names goes first, then the nearest.
func Rank(files *diff.Files, f *Finding, inputs []string) []Suspect {
	return rank(files, f, inputs, 1<<30)
}

func rank(files *diff.Files, f *Finding, inputs []string, mostAround int) (suspects []Suspect) {
	own := files.Head(f.Path)
	names, seen := Names(own.Head, f), map[*diff.File]bool{}
	add := func(file *diff.File, line int) {
		if seen[file] {
			return
		}
		seen[file] = true
		at, _ := slices.BinarySearchFunc(file.Lines, line, func(h hunks.Hunk, line int) int { return h.New.Start - line })
		for i := max(at-mostAround, 0); i < min(at+mostAround, len(file.Lines)); i++ {
			suspects = append(suspects, weigh(files, f, names, Suspect{File: file, Hunk: i}))
		}
		_, isChanged := files.Names(files.Either(file.Path()))
		if isRenamed := file.BasePath != "" && file.HeadPath != "" && file.BasePath != file.HeadPath; isRenamed || isChanged && len(file.Lines) == 0 {
			suspects = append(suspects, Suspect{File: file, Hunk: NoHunk, Kind: kindIn(file, own), order: [3]int{offLines}})
		}
	}
	add(own, f.Line)
	for _, step := range slices.Backward(f.Trace) {
		add(files.Head(step.Path), step.Line)
	}
	for _, name := range inputs {
		add(files.Get(files.Either(name)), 1)
	}
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return slices.Compare(a.order[:], b.order[:]) })
	return suspects
}

func kindIn(file, own *diff.File) Kind {
	if file == own {
		return File
	}
	return Dependency
}

// weigh fills in how a suspect relates to a finding.
func weigh(files *diff.Files, f *Finding, names map[string]int, s Suspect) Suspect {
	own, hunk := files.Head(f.Path), s.File.Lines[s.Hunk]
	s.line = min(hunk.New.Start, s.File.Head.LineCount())
	isStepHere := func(step Place) bool { return files.Head(step.Path) == s.File }
	for i, step := range slices.Backward(f.Trace) {
		if isStepHere(step) && hunk.New.Start <= step.Line && step.Line < hunk.New.End {
			s.Kind, s.line, s.order = Trace, step.Line, [3]int{onTrace, -i}
			return s
		}
	}
	closeness, distance := elsewhere, max(s.line-f.Line, f.Line-s.line)
	switch {
	case s.File == own && s.isInDeclarationOf(f.Line):
		s.Kind, closeness = Function, inFunction
		if own.Head.FunctionAt(f.Line) == nil {
			s.Kind = File // as in a struct's fields
		}
	case slices.ContainsFunc(f.Trace, func(step Place) bool { return isStepHere(step) && s.isInDeclarationOf(step.Line) }):
		s.Kind, closeness = Trace, inTracedFunction
	case s.File == own:
		s.Kind = File
	default:
		s.Kind, distance = Dependency, 1<<30 // the inputs come the closest first
	}
	s.order = [3]int{closeness, -s.score(names), distance}
	return s
}

func (s *Suspect) isInDeclarationOf(line int) bool {
	start, end := declarationAt(s.File.Head, line)
	if start == end {
		return false
	}
	first, last := s.File.Head.Lines(start, end)
	hunk := s.File.Lines[s.Hunk]
	// A deletion lies on the line after it, which may be the closing brace.
	return hunk.New.End > first && hunk.New.Start <= last+1 && (hunk.New.Start <= last || hunk.New.Len() == 0)
}

// declarationAt returns the statements of the function, or else of the
// outermost block, that a line lies in.
func declarationAt(file *source.File, line int) (start, end int) {
	if function := file.FunctionAt(line); function != nil {
		return function.Start, function.End
	}
	if start, end = file.StatementsOn(line); start == end {
		return 0, 0
	}
	for file.Statements[start].Guard >= 0 {
		start = int(file.Statements[start].Guard)
	}
	for end < len(file.Statements) && int(file.Statements[end].Guard) >= start && file.Statements[end].Function < 0 {
		end++
	}
	return start, end
}

// score weighs the names in the hunk's lines and, at a distance, the name of
// the function that it lies in or documents.
func (s *Suspect) score(names map[string]int) (score int) {
	hunk := s.File.Lines[s.Hunk]
	words := slices.Concat(wordsIn(s.File.Base, hunk.Old), wordsIn(s.File.Head, hunk.New))
	if s.Kind == Dependency || s.Kind == File {
		if function := cmp.Or(s.File.Head.FunctionAt(s.line), s.File.Head.FunctionAt(hunk.New.End)); function != nil {
			words = append(words, source.Words(function.Name)...)
		}
	}
	for _, word := range sets.Sorted(words) {
		score += names[word]
	}
	return score
}

// wordsIn returns the words that open a span of lines.
func wordsIn(file *source.File, span hunks.Span) []string {
	const mostLines = 40
	var text strings.Builder
	for line := span.Start; line < min(span.End, span.Start+mostLines); line++ {
		text.WriteString(clip.To(maxLineLength, file.Line(line)) + "\n")
	}
	return source.Words(text.String())
}
