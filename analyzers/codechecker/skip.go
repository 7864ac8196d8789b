package codechecker

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// A skipList is a CodeChecker skip file. Its patterns match absolute paths, so
// the gate applies it itself, to the paths that files have in the work tree:
// the base, which lies elsewhere, is then treated alike.
type skipList struct {
	file      string
	patterns  []skipPattern
	malformed []string
}

type skipPattern struct {
	text  string // with its sign
	match *regexp.Regexp
}

func (s *settings) readSkipList(name string) (skipList, error) {
	rel, text, err := s.readText(name)
	list := parseSkipList(text)
	list.file = rel
	return list, err
}

func parseSkipList(text string) skipList {
	var list skipList
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		match, err := globRegexp(path.Clean(strings.TrimSpace(line[1:])))
		if len(line) < 2 || line[0] != '+' && line[0] != '-' || err != nil {
			list.malformed = append(list.malformed, line)
			continue
		}
		list.patterns = append(list.patterns, skipPattern{line, match})
	}
	return list
}

var globPart = regexp.MustCompile(`(?s)\*+|\?|\[!\]?[^\]]*\]|\[[^!][^\]]*\]|.`)

// globRegexp follows Python's fnmatch, in which "*" crosses folders. A pattern
// that matches a folder matches all that is in it.
func globRegexp(glob string) (*regexp.Regexp, error) {
	pattern := globPart.ReplaceAllStringFunc(glob, func(part string) string {
		switch {
		case part[0] == '*':
			return ".*"
		case part == "?":
			return "."
		case part[0] == '[' && len(part) > 1:
			set, negated := strings.CutPrefix(part[1:len(part)-1], "!")
			if negated {
				return "[^" + regexp.QuoteMeta(set) + "]"
			}
			return "[" + regexp.QuoteMeta(set) + "]"
		}
		return regexp.QuoteMeta(part)
	})
	return regexp.Compile("(?s)^" + pattern + "(?:/.*)?$")
}

// skips lets the first matching pattern decide.
func (l *skipList) skips(root, name string) bool {
	for _, pattern := range l.patterns {
		if pattern.matches(root, name) {
			return pattern.text[0] == '-'
		}
	}
	return false
}

func (p *skipPattern) matches(root, name string) bool {
	return p.match.MatchString(filepath.ToSlash(root) + "/" + name)
}
