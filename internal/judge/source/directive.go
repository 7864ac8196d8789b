package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const directiveName = "diffgate:ignore"

var directiveSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^\s*\*|//|/\*|#|--|;)[\s*!/]*` + directiveName + `[ \t]+((?:[^\s,]+,\s*)*[^\s,]+?)(?::?\s+(.*?))??\s*(?:\*/.*|-->.*)?$`)
})

// A Directive is a comment "diffgate:ignore RULE[,RULE] reason".
type Directive struct {
	Line   int
	Rules  []string
	Reason string
}

// Directives are those of one file.
type Directives struct {
	file   *File
	byLine map[int]Directive
}

// Directives finds the file's directives.
func (f *File) Directives() Directives {
	found := Directives{f, map[int]Directive{}}
	if !strings.Contains(f.Text, directiveName) {
		return found
	}
	comments := f.Comments
	if f.Language == Script {
		comments = []Comment{{1, f.Text}} // whatever its comments look like
	}
	for _, comment := range comments {
		for i, line := range strings.Split(comment.Text, "\n") {
			if match := directiveSyntax().FindStringSubmatch(line); match != nil {
				rules := strings.FieldsFunc(match[1], func(r rune) bool { return r == ',' || r <= ' ' })
				found.byLine[comment.Line+i] = Directive{comment.Line + i, rules, strings.Trim(match[2], " \t-:")}
			}
		}
	}
	return found
}

// For returns the directives that cover a line: those on a line of its
// statement, and those among the comments directly above that.
func (d Directives) For(line int) (covering []Directive) {
	if len(d.byLine) == 0 {
		return nil
	}
	first, last := line, line
	if start, end := d.file.StatementsOn(line); start < end {
		first, last = d.file.Lines(start, end)
	}
	for first > 1 && d.isCommentLine(first-1) {
		first--
	}
	for at := first; at <= last; at++ {
		if directive, ok := d.byLine[at]; ok {
			covering = append(covering, directive)
		}
	}
	return covering
}

func (d Directives) isCommentLine(line int) bool {
	text := strings.TrimSpace(d.file.Line(line))
	if d.file.Language == Script {
		return slices.ContainsFunc([]string{"#", "//", "/*", "-- ", "<!--", ";"}, func(mark string) bool { return strings.HasPrefix(text, mark) })
	}
	start, end := d.file.StatementsOn(line)
	return start == end && strings.Trim(text, "{}") != "" && text[0] != '}'
}
