// Package syntax reads C as it is written, without a compiler or its flags.
//
// [Outline] finds a file's includes, macros, prototypes and functions, and
// [Function.Parse] turns one body into a tree. Neither ever fails: types are
// told from names by their position, and a statement that makes no sense
// becomes [Opaque]. The tree keeps what decides the flow of control and of
// pointers, and drops types.
package syntax

import "strings"

// A Pos is an offset into a file's text.
type Pos = int32

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word
	number
	quoted
	sign
	directive // a whole logical line, without its "#"
)

type token struct {
	text     string
	pos, end Pos
	kind     tokenKind
	expanded bool // it comes from a macro's body, and has the place of the macro's use
}

type scanner struct {
	text string
	at   int

	inDirective bool // "#" is an operator
}

func (s *scanner) next() token {
	s.skipSpace()
	start := s.at
	if start >= len(s.text) {
		return token{pos: Pos(len(s.text)), end: Pos(len(s.text))}
	}
	kind := sign
	switch c := s.text[start]; {
	case isDigit(c):
		kind = number
		for s.at < len(s.text) && (wordBytes[s.text[s.at]] || s.text[s.at] == '.' || s.atDigitSeparator()) {
			s.at++
		}
	case wordBytes[c]:
		kind = word
		for s.at < len(s.text) && wordBytes[s.text[s.at]] {
			s.at++
		}
	case c == '"' || c == '\'':
		kind = quoted
		s.skipQuoted()
	case c == '#' && !s.inDirective:
		s.skipDirective()
		return token{text: s.text[start+1 : s.at], pos: Pos(start), end: Pos(s.at), kind: directive}
	default:
		s.at += signLength(s.text[start:])
	}
	return token{text: s.text[start:s.at], pos: Pos(start), end: Pos(s.at), kind: kind}
}

func (s *scanner) atDigitSeparator() bool {
	return s.text[s.at] == '\'' && s.at+1 < len(s.text) && isDigit(s.text[s.at+1])
}

func (s *scanner) skipSpace() {
	for s.at < len(s.text) {
		if c := s.text[s.at]; c <= ' ' || c == '\\' {
			s.at++
		} else if c != '/' || !s.skipComment() {
			return
		}
	}
}

func (s *scanner) skipComment() bool {
	switch rest := s.text[s.at:]; {
	case strings.HasPrefix(rest, "/*"):
		_, after, _ := strings.Cut(rest[2:], "*/")
		s.at = len(s.text) - len(after)
	case strings.HasPrefix(rest, "//"):
		for s.at < len(s.text) && (s.text[s.at] != '\n' || s.text[s.at-1] == '\\') {
			s.at++
		}
	default:
		return false
	}
	return true
}

// skipQuoted ends an unclosed literal with its line, as in the prose under an #if 0.
func (s *scanner) skipQuoted() {
	quote := s.text[s.at]
	for s.at++; s.at < len(s.text) && s.text[s.at] != '\n'; s.at++ {
		if c := s.text[s.at]; c == quote {
			s.at++
			return
		} else if c == '\\' && s.at+1 < len(s.text) {
			s.at++
		}
	}
}

func (s *scanner) skipDirective() {
	for s.at < len(s.text) {
		switch c := s.text[s.at]; {
		case c == '\n' && s.text[s.at-1] != '\\':
			return
		case c == '"' || c == '\'':
			s.skipQuoted()
		case c != '/' || !s.skipComment():
			s.at++
		}
	}
}

func signLength(rest string) int {
	if len(rest) < 2 {
		return 1
	}
	switch first, second := rest[0], rest[1]; first {
	case '<', '>':
		if second == first && len(rest) > 2 && rest[2] == '=' {
			return 3
		}
		fallthrough
	case '+', '-', '&', '|':
		if second == first || second == '=' || first == '-' && second == '>' {
			return 2
		}
	case '=', '!', '*', '/', '%', '^':
		if second == '=' {
			return 2
		}
	case '#':
		if second == '#' {
			return 2
		}
	case '.':
		if strings.HasPrefix(rest, "...") {
			return 3
		}
	}
	return 1
}

// tokensOf scans the text of a directive or a declaration.
func tokensOf(text string) (tokens []token) {
	s := scanner{text: text, inDirective: true}
	for t := s.next(); t.kind != endOfText; t = s.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

// closing returns the index of the bracket that closes the one at open, or the
// last index if there is none.
func closing(tokens []token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		depth += nesting(&tokens[i])
		if depth == 0 {
			return i
		}
	}
	return len(tokens) - 1
}

func nesting(t *token) int {
	if t.kind == sign {
		switch t.text[0] {
		case '(', '[', '{':
			return 1
		case ')', ']', '}':
			return -1
		}
	}
	return 0
}

// splitAtCommas cuts a list of arguments or parameters.
func splitAtCommas(tokens []token) (parts [][]token) {
	start, depth := 0, 0
	for i := range tokens {
		depth += nesting(&tokens[i])
		if depth == 0 && tokens[i].text == "," {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	if len(tokens) > 0 {
		parts = append(parts, tokens[start:])
	}
	return parts
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

var wordBytes = func() (set [256]bool) {
	for c := range set {
		set[c] = c == '_' || c == '$' || c >= 0x80 || isDigit(byte(c)) || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	return set
}()

// IsUpper reports whether a name is spelled as macros and constants are.
func IsUpper(name string) bool {
	for i := range len(name) {
		if name[i] >= 'a' && name[i] <= 'z' {
			return false
		}
	}
	return name != ""
}

func isTypeWord(text string) bool {
	switch text {
	case "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "bool", "_Bool", "struct", "union", "enum":
		return true
	}
	return isQualifier(text)
}

func isQualifier(text string) bool {
	switch text {
	case "const", "volatile", "restrict", "__restrict", "static", "extern", "register", "auto", "inline", "typedef", "_Atomic":
		return true
	}
	return false
}

// isAttribute reports whether a word is followed by parentheses that hold no arguments.
func isAttribute(text string) bool {
	switch text {
	case "__attribute__", "__attribute", "__declspec", "_Alignas", "alignas", "typeof", "__typeof__", "__typeof":
		return true
	}
	return false
}

// Names lists the names and keywords in a piece of code.
func Names(text string) (names []string) {
	for _, t := range tokensOf(text) {
		if t.kind == word {
			names = append(names, t.text)
		}
	}
	return names
}
