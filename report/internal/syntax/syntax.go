// Package syntax finds the comments, strings, numbers and keywords in lines
// of source.
//
// It sees excerpts, which begin anywhere in a file, so it is a forgiving
// scanner and no parser. A general highlighter would register hundreds of
// lexers each time the gate starts; this package does nothing until it is used.
package syntax

import (
	"strings"
	"unicode/utf8"
)

// A Class is a kind of token. Its value is its class in the style sheet.
type Class string

// The classes of token.
const (
	Plain   Class = ""
	Comment Class = "c"
	String  Class = "s"
	Number  Class = "n"
	Keyword Class = "k"
	Name    Class = "f" // a called function, a YAML key or a shell variable
)

// A Token is a run of text of one class.
type Token struct {
	Class Class
	Text  string
}

// A Scanner reads consecutive lines. A copy goes on from the same state.
type Scanner struct {
	language  *Language
	inComment bool
}

// Scanner returns a scanner for a run of lines, of which first is the first.
func (l *Language) Scanner(first string) Scanner {
	first = strings.TrimSpace(first)
	closes := strings.Contains(first, "*/") && !strings.Contains(first, "/*")
	continues := first == "*" || strings.HasPrefix(first, "* ") && !strings.HasSuffix(first, ";")
	return Scanner{l, l.blockComments && (closes || continues)}
}

// Line appends the tokens of the next line, whose texts join to that line.
func (s *Scanner) Line(tokens []Token, line string) []Token {
	plain := 0 // where the pending plain text starts
	for at := 0; at < len(line); {
		class, size := s.next(line[:at], line[at:])
		if class != Plain {
			if plain < at {
				tokens = append(tokens, Token{Plain, line[plain:at]})
			}
			tokens = append(tokens, Token{class, line[at : at+size]})
			plain = at + size
		}
		at += size
	}
	if plain < len(line) {
		tokens = append(tokens, Token{Plain, line[plain:]})
	}
	return tokens
}

// next classifies the start of rest, and returns a size of at least 1.
func (s *Scanner) next(before, rest string) (Class, int) {
	l, c := s.language, rest[0]
	afterSpace := before == "" || before[len(before)-1] == ' ' || before[len(before)-1] == '\t'
	switch {
	case l.LineComment == "":
		return Plain, len(rest)
	case s.inComment:
		return Comment, s.blockComment(rest, 0)
	case l.blockComments && strings.HasPrefix(rest, "/*"):
		return Comment, s.blockComment(rest, len("/*"))
	case strings.HasPrefix(rest, l.LineComment) && (afterSpace || l.blockComments):
		return Comment, len(rest)
	case strings.IndexByte(l.quotes, c) >= 0:
		if size := quoted(rest); size > 0 {
			return String, size
		}
	case c == '#' && l.directives && strings.TrimSpace(before) == "":
		return Keyword, 1 + word(rest[1:], "")
	case c == '$' && l.variables:
		if end := closing(rest); end > 0 && rest[1] == '{' {
			return Name, end
		}
		return Name, 1 + word(rest[1:], "")
	case '0' <= c && c <= '9':
		return Number, word(rest, ".")
	case isWordByte(c):
		size := word(rest, l.wordBytes)
		switch after := rest[size:]; {
		case l.keys && (after == ":" || strings.HasPrefix(after, ": ")) && strings.Trim(before, " -") == "":
			return Name, size
		case l.keywords[rest[:size]]:
			return Keyword, size
		case !l.keys && strings.HasPrefix(after, "("):
			return Name, size
		}
		return Plain, size
	}
	return Plain, 1
}

func (s *Scanner) blockComment(text string, from int) int {
	end := strings.Index(text[from:], "*/")
	if s.inComment = end < 0; s.inComment {
		return len(text)
	}
	return from + end + len("*/")
}

// closing returns the end of the first run of closing braces in text, or 0.
func closing(text string) int {
	end := strings.IndexByte(text, '}') + 1
	for end > 0 && end < len(text) && text[end] == '}' {
		end++
	}
	return end
}

// quoted returns the size of the string that text starts with, or 0 if it
// does not end on this line: that is more often an apostrophe than a string.
func quoted(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == text[0]:
			return i + 1
		case text[i] == '\\' && text[0] != '`':
			i++
		}
	}
	return 0
}

// WordSize returns the size of the name or number that text starts with.
func WordSize(text string) int { return word(text, "") }

func word(text, also string) int {
	size := 0
	for size < len(text) && (isWordByte(text[size]) || strings.IndexByte(also, text[size]) >= 0) {
		size++
	}
	return size
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= utf8.RuneSelf
}
