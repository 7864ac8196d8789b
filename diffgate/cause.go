package diffgate

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/diffgate/diffgate/internal/hunks"
	"github.com/diffgate/diffgate/internal/source"
)

// causeOf finds the hunk to blame for a new finding: the one it lies in, else
// one on its trace, in its function, in its file or in another input of its
// unit. Among several, one that names what the finding names goes first.
func (p *pairing) causeOf(d *defect) *Cause {
	own := p.files.get(SideHead, d.Path)
	if own.isChanged(SideHead, d.Line) {
		return &Cause{d.Path, d.Line, CauseLine}
	}
	for _, step := range slices.Backward(d.Trace) {
		if p.files.get(SideHead, step.Path).isChanged(SideHead, step.Line) {
			return &Cause{step.Path, step.Line, CauseTrace}
		}
	}
	names := namesOf(own.Head, d)
	nearest := func(s suspect) int { return max(s.line-d.Line, d.Line-s.line) }
	if cause := likeliest(own.suspectsInFunction(d.Line, CauseFunction), names, nearest); cause != nil {
		return cause
	}
	for _, step := range slices.Backward(d.Trace) {
		if cause := likeliest(p.files.get(SideHead, step.Path).suspectsInFunction(step.Line, CauseTrace), names, nearest); cause != nil {
			return cause
		}
	}
	suspects := own.suspectsNear(d.Line, CauseFile)
	slices.SortStableFunc(suspects, func(a, b suspect) int { return nearest(a) - nearest(b) })
	inputs := p.changedInputs(d)
	for _, name := range inputs {
		if input := p.files.files[p.files.either(name)]; input != own {
			suspects = append(suspects, input.suspectsNear(1, CauseDependency)...)
		}
	}
	if cause := likeliest(suspects, names, func(suspect) int { return 0 }); cause != nil || len(inputs) == 0 {
		return cause
	}
	return &Cause{Path: inputs[0], Kind: CauseDependency}
}

// changedInputs lists the changed files that reach a defect's units. If none
// does, a setting changed, most likely in a build file.
func (p *pairing) changedInputs(d *defect) (names []string) {
	for _, report := range d.reporters {
		if names = report.ChangedInputs; len(names) > 0 {
			return names
		}
	}
	return p.buildFiles()
}

func (c *comparison) buildFiles() (names []string) {
	const most = 5
	for _, change := range c.Changes {
		base := strings.ToLower(path.Base(change.Path()))
		mentions := func(word string) bool { return strings.Contains(base, word) }
		if len(names) < most && slices.ContainsFunc([]string{"make", "configure", "meson", ".m4", ".mk", ".in"}, mentions) {
			names = append(names, change.Path())
		}
	}
	if len(names) == 0 && len(c.Changes) > 0 {
		return []string{c.Changes[0].Path()}
	}
	return names
}

// A suspect is a hunk that may be a cause.
type suspect struct {
	file *file
	hunk hunks.Hunk
	line int
	kind CauseKind
}

// suspectsNear returns the file's hunks, or in a crowd those around a line.
func (f *file) suspectsNear(line int, kind CauseKind) (suspects []suspect) {
	const most = 25
	at := sort.Search(len(f.Lines), func(i int) bool { return f.Lines[i].New.Start > line })
	for _, hunk := range f.Lines[max(at-most, 0):min(at+most, len(f.Lines))] {
		suspects = append(suspects, suspect{f, hunk, min(hunk.New.Start, f.Head.LineCount()), kind})
	}
	return suspects
}

func (f *file) suspectsInFunction(line int, kind CauseKind) []suspect {
	function := f.Head.FunctionAt(line)
	if function == nil {
		return nil
	}
	first, last := f.Head.Lines(function.Start, function.End)
	return slices.DeleteFunc(f.suspectsNear(line, kind), func(s suspect) bool { return s.hunk.New.End <= first || s.hunk.New.Start > last })
}

// namesOf weighs the names in a finding's line and message. One in both counts double.
func namesOf(text *source.File, d *defect) map[string]int {
	names := map[string]int{}
	for _, words := range []string{shorten(text.Line(d.Line), maxRowLength), d.Message} {
		for _, name := range sortedSet(strings.FieldsFunc(words, isNotInName)) {
			if source.IsName(name) && (strings.Contains(d.Message, "'"+name) || strings.ToLower(name) != name || usesName(text, d.Line, name)) {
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
			elements := strings.FieldsFunc(imported, isNotInName)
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
func likeliest(suspects []suspect, names map[string]int, distance func(suspect) int) *Cause {
	if len(suspects) == 0 {
		return nil
	}
	best, bestScore := suspects[0], suspects[0].score(names)
	for _, s := range suspects[1:] {
		if score := s.score(names); cmp.Or(bestScore-score, distance(s)-distance(best)) < 0 {
			best, bestScore = s, score
		}
	}
	return &Cause{best.file.path(), best.line, best.kind}
}

// score weighs the names in the hunk's lines and, at a distance, the name of
// the function that it lies in or documents.
func (s suspect) score(names map[string]int) (score int) {
	const mostLines = 40
	var text []string
	add := func(file *source.File, span hunks.Span) {
		for line := span.Start; line < min(span.End, span.Start+mostLines); line++ {
			text = append(text, shorten(file.Line(line), maxRowLength))
		}
	}
	add(s.file.Base, s.hunk.Old)
	add(s.file.Head, s.hunk.New)
	if s.kind == CauseDependency || s.kind == CauseFile {
		if function := cmp.Or(s.file.Head.FunctionAt(s.line), s.file.Head.FunctionAt(s.hunk.New.End)); function != nil {
			text = append(text, function.Name)
		}
	}
	for _, word := range sortedSet(strings.FieldsFunc(strings.Join(text, " "), isNotInName)) {
		score += names[word]
	}
	return score
}
