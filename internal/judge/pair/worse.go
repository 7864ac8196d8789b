package pair

// Whether a change made an old defect worse, for which it answers as for a new one.

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// worsening says how a finding is worse than it was, or returns "".
func worsening(was, now *Finding) string {
	switch {
	case was.Possible && !now.Possible:
		return "it was possible and is now certain"
	case !was.Fails && now.Fails:
		return "its severity has risen to fail-on"
	case was.Message != now.Message && misfitOf(was.Message) == bySign && misfitOf(now.Message) == bySize:
		return "the format had only the sign wrong"
	}
	return ""
}

// A misfit is how an argument differs from what its format asks for. C's
// analyzers have one rule and one severity for both kinds, though a wrong sign
// prints a wrong number, and a wrong size reads or writes other memory.
type misfit int

const (
	unknown misfit = iota
	bySign
	bySize
)

var (
	formatVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[\w.*#+-]*[a-zA-Z]`) })
	// A quoted type, perhaps with what it stands for, inside or after the quotes.
	quotedType = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(` ['‘](\w[\w *]*)(?:['’] [({]aka ['‘]([\w *]+)['’]| ?\{aka ([\w *]+)\}['’]|['’])`)
	})
)

// misfitOf reads a message that names a format's verb and two types.
func misfitOf(message string) misfit {
	types := quotedType().FindAllStringSubmatch(message, -1)
	if len(types) != 2 || !formatVerb().MatchString(message) && !strings.Contains(message, "format") {
		return unknown
	}
	size := func(match []string) []string {
		spellings := slices.DeleteFunc(match, func(text string) bool { return text == "" })
		return without(strings.Fields(strings.ReplaceAll(spellings[len(spellings)-1], "*", " * ")), []string{"signed", "unsigned", "int", "const"})
	}
	if slices.Equal(size(types[0]), size(types[1])) {
		return bySign
	}
	return bySize
}
