package symbol

import (
	"errors"
	"strings"
)

// A token is a piece of preprocessed C.
type token struct {
	text     string
	isName   bool // an identifier that is no keyword
	included bool // it comes from a header
	system   bool // it comes from a system header
}

var errUnreadable = errors.New("its definitions cannot be told apart")

// tokenize cuts up the output of "clang -E". Of the operators only "->" is
// kept whole, and all literals become "0".
func tokenize(text string) ([]token, error) {
	var tokens []token
	depth, system := 0, false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			// A line marker ends in flags: 1 enters a file, 2 leaves one, 3 is a system header.
			if quote := strings.LastIndexByte(line, '"'); quote > 0 && strings.HasPrefix(line, "# ") {
				flags := line[quote:]
				depth += strings.Count(flags, "1") - strings.Count(flags, "2")
				system = strings.Contains(flags, "3")
			}
			continue
		}
		for line = strings.TrimSpace(line); line != ""; line = strings.TrimLeft(line, " \t\f\v\r") {
			n := tokenLength(line)
			if n == 0 {
				return nil, errUnreadable
			}
			t := token{text: line[:n], included: depth > 0, system: system}
			switch c := line[0]; {
			case c == '"' || c == '\'' || isDigit(c):
				t.text = "0"
			case isWordByte(c):
				t.isName = !isKeyword(t.text)
			}
			tokens, line = append(tokens, t), line[n:]
		}
	}
	return tokens, nil
}

// tokenLength returns 0 for an open literal, a raw string or a digraph.
func tokenLength(text string) int {
	switch c := text[0]; {
	case c == '"' || c == '\'':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case c:
				return i + 1
			}
		}
		return 0
	case isWordByte(c):
		n := 1
		for n < len(text) && (isWordByte(text[n]) || isDigit(c) && (text[n] == '\'' || text[n] == '.')) {
			n++
		}
		if strings.HasPrefix(text[n-1:], `R"`) {
			return 0
		}
		return n
	case strings.HasPrefix(text, "->"), strings.HasPrefix(text, "--"): // "n-->f()" has no arrow
		return 2
	case strings.HasPrefix(text, "<%"), strings.HasPrefix(text, "<:"):
		return 0
	}
	return 1
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || isDigit(c) || c == '_' || c == '$' || c == '\\' || c >= 0x80
}

// isKeyword knows the words that no dialect of C lets a program define. Any
// other is taken for a name, which can only widen a unit's reach.
func isKeyword(word string) bool {
	switch word {
	case "auto", "break", "case", "char", "const", "continue", "default", "do", "double", "else", "enum", "extern",
		"float", "for", "goto", "if", "int", "long", "register", "return", "short", "signed", "sizeof", "static",
		"struct", "switch", "typedef", "union", "unsigned", "void", "volatile", "while", "_Alignof", "_Atomic",
		"_BitInt", "_Bool", "_Complex", "_Generic", "_Static_assert", "__const", "__extension__", "__inline",
		"__inline__", "__restrict", "__typeof", "__typeof__":
		return true
	}
	return isAnnotation(word)
}

// isAnnotation reports whether a word and the parentheses after it can be left
// out of a declaration.
func isAnnotation(word string) bool {
	switch word {
	case "__attribute__", "__attribute", "__asm__", "__asm", "__declspec", "_Alignas":
		return true
	}
	return false
}
