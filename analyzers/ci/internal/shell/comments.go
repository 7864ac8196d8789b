package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var (
	mayFailComment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(ignor|tolerat|expect)\w* .{0,30}(fail|error|status|exit code)|(may|can|might|allowed to|ok to) fail|` +
			`(not|n't|never) (\w+ ){0,4}(fail|abort|block)|best.effort|non-?(fatal|blocking)|informational|flaky`)
	})
	noErrexitComment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^\s*#.*(\b(not|no|without|avoid|omit)\b|n't).{0,30}(\s-e\b|errexit)`)
	})
)

// isSaidToBeMeant reports whether a comment says that a command is free to fail:
// one beside it, beside the "set +e" before it, or on why there is no "set -e".
func (w *walker) isSaidToBeMeant(c candidate) bool {
	if mayFailComment().MatchString(w.commentAt(c.stmt)) {
		return true
	}
	if c.options.relaxed {
		return mayFailComment().MatchString(w.commentAt(w.lastSetBefore(c.stmt)))
	}
	const opening = 4 << 10
	return !c.options.Errexit && noErrexitComment().MatchString(w.text.Value[:min(offset(c.stmt), opening)])
}

// lastSetBefore returns s itself if there is none.
func (w *walker) lastSetBefore(s *syntax.Stmt) *syntax.Stmt {
	sets := w.calls["set"]
	if i, _ := slices.BinarySearchFunc(sets, offset(s), func(set *syntax.Stmt, at int) int { return offset(set) - at }); i > 0 {
		return sets[i-1]
	}
	return s
}

// commentAt returns the comments on the last line of s and just above its first.
func (w *walker) commentAt(s *syntax.Stmt) string {
	const mostAbove = 4
	rest, _, _ := strings.Cut(w.text.Value[min(int(s.End().Offset()), len(w.text.Value)):], "\n")
	_, comment, _ := strings.Cut(rest, " #")
	before := w.text.Value[:offset(s)]
	for range mostAbove {
		before = before[:max(strings.LastIndexByte(before, '\n'), 0)]
		line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
		if !strings.HasPrefix(line, "#") || strings.HasPrefix(line, "#!") {
			break
		}
		comment = line[1:] + comment
	}
	return comment
}
