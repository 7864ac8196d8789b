// Package glob matches the patterns that users write for paths and rules.
package glob

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MatchPath reports whether a pattern, which starts at the repository's root,
// matches a path or a folder above it.
func MatchPath(pattern, path string) bool {
	pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

// MatchRule reports whether a pattern matches "rule" or "analyzer/rule".
// For a rule such as "gosec/G304", the linter's name stands for all its checks.
func MatchRule(pattern, analyzer, rule string) bool {
	// Slashes are hidden from the matcher, since a rule's name may hold some.
	flat := func(name string) string { return strings.ReplaceAll(name, "/", "\x00") }
	pattern = flat(pattern)
	matches := func(rule string) bool { return Match(pattern, flat(rule)) || Match(pattern, flat(analyzer+"/"+rule)) }
	linter, _, hasChecks := strings.Cut(rule, "/")
	return matches(rule) || hasChecks && matches(linter)
}

// Match reports whether a pattern matches the whole of a path, with "**" for
// any folders. Unlike in MatchPath, a folder does not stand for its contents.
func Match(pattern, path string) bool { return doublestar.MatchUnvalidated(pattern, path) }

// Valid reports whether a pattern is well formed.
func Valid(pattern string) bool { return doublestar.ValidatePattern(pattern) }

// Escape returns the pattern that matches just one path.
func Escape(path string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]", "{", "[{]", "}", "[}]").Replace(path)
}
