// Package cause finds the hunks that are to blame for a new finding.
package cause

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/hunks"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/text/clip"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// Guess finds the hunk to blame for a new finding: the one it lies in, else
// one on its trace, in its function, in its file or in another input of its
// unit. Among several, one that names what the finding names goes first.
func Guess(files *diff.Files, f *model.Finding, inputs []string) *model.Cause {
	own := files.Head(f.Path)
	if own.Adds(f.Line) {
		return &model.Cause{Path: f.Path, Line: f.Line, Kind: model.CauseLine}
	}
	for _, step := range slices.Backward(f.Trace) {
		if files.Head(step.Path).Adds(step.Line) {
			return &model.Cause{Path: step.Path, Line: step.Line, Kind: model.CauseTrace}
		}
	}
	names := namesOf(own.Head, f)
	nearest := func(s suspect) int { return max(s.line-f.Line, f.Line-s.line) }
	if cause := likeliest(suspectsInFunction(own, f.Line, model.CauseFunction), names, nearest); cause != nil {
		return cause
	}
	for _, step := range slices.Backward(f.Trace) {
		if cause := likeliest(suspectsInFunction(files.Head(step.Path), step.Line, model.CauseTrace), names, nearest); cause != nil {
			return cause
		}
	}
	suspects := suspectsNear(own, f.Line, model.CauseFile)
	slices.SortStableFunc(suspects, func(a, b suspect) int { return nearest(a) - nearest(b) })
	for _, name := range inputs {
		if input := files.Get(files.Either(name)); input != own {
			suspects = append(suspects, suspectsNear(input, 1, model.CauseDependency)...)
		}
	}
	if cause := likeliest(suspects, names, func(suspect) int { return 0 }); cause != nil || len(inputs) == 0 {
		return cause
	}
	return &model.Cause{Path: inputs[0], Kind: model.CauseDependency}
}

// maxLineLength bounds the search for names in a minified line.
const maxLineLength = 500

// A suspect is a hunk that may be a cause.
type suspect struct {
	file *diff.File
	hunk hunks.Hunk
	line int
	kind model.CauseKind
}

// suspectsNear returns the file's hunks, or in a crowd those around a line.
func suspectsNear(f *diff.File, line int, kind model.CauseKind) (suspects []suspect) {
	const most = 25
	at := sort.Search(len(f.Lines), func(i int) bool { return f.Lines[i].New.Start > line })
	for _, hunk := range f.Lines[max(at-most, 0):min(at+most, len(f.Lines))] {
		suspects = append(suspects, suspect{f, hunk, min(hunk.New.Start, f.Head.LineCount()), kind})
	}
	return suspects
}

func suspectsInFunction(f *diff.File, line int, kind model.CauseKind) []suspect {
	function := f.Head.FunctionAt(line)
	if function == nil {
		return nil
	}
	first, last := f.Head.Lines(function.Start, function.End)
	return slices.DeleteFunc(suspectsNear(f, line, kind), func(s suspect) bool { return s.hunk.New.End <= first || s.hunk.New.Start > last })
}

// namesOf weighs the names in a finding's line and message. One in both counts double.
func namesOf(text *source.File, f *model.Finding) map[string]int {
	names := map[string]int{}
	for _, words := range []string{clip.To(maxLineLength, text.Line(f.Line)), f.Message} {
		for _, name := range sets.Sorted(source.Words(words)) {
			if source.IsName(name) && (strings.Contains(f.Message, "'"+name) || strings.ToLower(name) != name || usesName(text, f.Line, name)) {
				names[name]++
			}
		}
	}
	for _, name := range importedBy(text, names) {
		names[name] = max(names[name], 1)
	}
	return names
}

// importedBy returns the words of the import paths that Go package names stand
// for, which tell one changed requirement of go.mod from another.
func importedBy(text *source.File, names map[string]int) (words []string) {
	for _, statement := range text.Statements {
		if text.Language != source.Go || statement.Function >= 0 {
			break
		}
		tokens := statement.Tokens()
		if imported, ok := strings.CutPrefix(tokens[len(tokens)-1], `"`); ok && len(tokens) <= 3 {
			elements := source.Words(imported)
			if slices.ContainsFunc(slices.Concat(tokens[:len(tokens)-1], elements), func(name string) bool { return names[name] > 0 }) {
				words = append(words, elements...)
			}
		}
	}
	return words
}

// usesName tells a name in a message from a word of its prose.
func usesName(text *source.File, line int, name string) bool {
	function := text.FunctionAt(line)
	if function == nil {
		return strings.Contains(text.Line(line), name)
	}
	return slices.ContainsFunc(text.Statements[function.Start:function.End], func(s source.Statement) bool { return s.Has(name) })
}

// likeliest returns the suspect that says most of the names, else the nearest.
func likeliest(suspects []suspect, names map[string]int, distance func(suspect) int) *model.Cause {
	if len(suspects) == 0 {
		return nil
	}
	best, bestScore := suspects[0], suspects[0].score(names)
	for _, s := range suspects[1:] {
		if score := s.score(names); cmp.Or(bestScore-score, distance(s)-distance(best)) < 0 {
			best, bestScore = s, score
		}
	}
	return &model.Cause{Path: best.file.Path(), Line: best.line, Kind: best.kind}
}

// score weighs the names in the hunk's lines and, at a distance, the name of
// the function that it lies in or documents.
func (s suspect) score(names map[string]int) (score int) {
	const mostLines = 40
	var text []string
	add := func(file *source.File, span hunks.Span) {
		for line := span.Start; line < min(span.End, span.Start+mostLines); line++ {
			text = append(text, clip.To(maxLineLength, file.Line(line)))
		}
	}
	add(s.file.Base, s.hunk.Old)
	add(s.file.Head, s.hunk.New)
	if s.kind == model.CauseDependency || s.kind == model.CauseFile {
		if function := cmp.Or(s.file.Head.FunctionAt(s.line), s.file.Head.FunctionAt(s.hunk.New.End)); function != nil {
			text = append(text, function.Name)
		}
	}
	for _, word := range sets.Sorted(source.Words(strings.Join(text, " "))) {
		score += names[word]
	}
	return score
}
