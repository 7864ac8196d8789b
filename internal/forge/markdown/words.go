package markdown

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// The functions here return plain text. Annotations, SARIF and the formats of
// other CIs word these things as the Markdown does.

// CauseOf returns the places of a finding's cause and the words that lead up
// to them. Only a proven cause is stated as fact. There are no places if the
// cause is the finding's own line.
func CauseOf(f *diffgate.Finding) (lead string, places []diffgate.Place) {
	if f.Cause == nil {
		return "", nil
	}
	places = f.Cause.Places()
	switch {
	case len(places) == 1 && places[0] == diffgate.Place{Path: f.Path, Line: f.Line}:
		return "", nil
	case f.Cause.Proven:
		return "caused by", places
	}
	return "perhaps (a guess) from", places
}

// CauseSentence returns the cause as a sentence without its full stop, or "".
func CauseSentence(f *diffgate.Finding) string {
	lead, places := CauseOf(f)
	if len(places) == 0 {
		return ""
	}
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = place.String()
	}
	noun := " the change at "
	if len(places) > 1 {
		noun = " the changes at "
	}
	return strings.ToUpper(lead[:1]) + lead[1:] + noun + And(names)
}

// TriageOf says why a finding does not fail the gate, or returns "".
func TriageOf(f *diffgate.Finding) string {
	if f.Triage == nil {
		return ""
	}
	text := "triaged as " + strings.ReplaceAll(f.Triage.Status, "false-positive", "a false positive")
	if f.Triage.By != "" {
		text += " by " + f.Triage.By
	}
	if f.Triage.Reason != "" {
		text += ": " + f.Triage.Reason
	}
	return text
}

// LinterOf returns the name that //nolint takes for a finding, unless the
// rule's name already starts with it.
func LinterOf(f *diffgate.Finding) string {
	if first, _, _ := strings.Cut(f.Rule, "/"); first == f.Linter {
		return ""
	}
	return f.Linter
}

// GapsOf returns the runs of changed lines that were not analysed.
func GapsOf(result *diffgate.Result) []diffgate.Gap {
	if result.Coverage == nil {
		return nil
	}
	return result.Coverage.Gaps
}

// UnanalyzedOf returns the changed files that belong to no unit, apart from
// those that a gap names, with its reason.
func UnanalyzedOf(result *diffgate.Result) []string {
	named := map[string]bool{}
	for _, gap := range GapsOf(result) {
		named[gap.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(result.Unanalyzed), func(path string) bool { return named[path] })
}

// And joins items as in "a, b and c".
func And(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
