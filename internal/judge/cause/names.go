package cause

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/clip"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// maxLineLength bounds the search for names in a minified line.
const maxLineLength = 500

// Names weighs the names in a finding's line and message. One in both counts double.
func Names(text *source.File, f *Finding) map[string]int {
	names := map[string]int{}
	for _, words := range []string{clip.To(maxLineLength, text.Line(f.Line)), f.Message} {
		for _, name := range sets.Sorted(source.Words(words)) {
			if source.IsName(name) && (strings.Contains(f.Message, "'"+name) || strings.ToLower(name) != name || usesName(text, f.Line, name)) {
				names[name]++
			}
		}
	}
	// The token that the finding points at is the likeliest to have changed its meaning.
	if statement, token := text.At(f.Line, f.Column); statement >= 0 && f.Column > 0 {
		if name := text.Statements[statement].Tokens()[token]; source.IsName(name) {
			names[name] += 2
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
		if statement.IsImport() {
			tokens := statement.Tokens()
			elements := source.Words(tokens[len(tokens)-1])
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
