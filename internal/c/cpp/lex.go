package cpp

import (
	"iter"
	"strings"
)

// inComment takes the first column of a line that a comment runs into.
const inComment = 0x1f

// blankComments returns a text with spaces for its comments, so that the code
// keeps its lines and columns.
func blankComments(text string) string {
	out := []byte(text)
	for i := 0; i < len(text); {
		end := i + 1
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "/*"):
			end = endOf(text, i+2, "*/")
			blank(out, i, end)
		case strings.HasPrefix(rest, "//"):
			for end = endOf(text, i, "\n"); end < len(text) && text[end-2] == '\\'; {
				end = endOf(text, end, "\n")
			}
			blank(out, i, end)
		case strings.HasPrefix(rest, `R"`) && isRawString(rest):
			delimiter, _, _ := strings.Cut(rest[2:], "(")
			end = endOf(text, i+2, ")"+delimiter+`"`)
		case rest[0] == '"' || rest[0] == '\'':
			end = literalEnd(text, i)
		case isDigit(rest[0]) && (i == 0 || !isWordByte(text[i-1])):
			end = i + tokenLength(rest) // it may hold a ' as a separator
		}
		i = end
	}
	return string(out)
}

func blank(out []byte, from, to int) {
	for i := from; i < to; i++ {
		switch {
		case out[i] == '\n':
		case i > from && out[i-1] == '\n':
			out[i] = inComment
		default:
			out[i] = ' '
		}
	}
}

func isRawString(text string) bool {
	const longestDelimiter = 16
	end := strings.IndexAny(text[2:min(len(text), longestDelimiter+3)], "( )\\\"\n")
	return end >= 0 && text[2+end] == '('
}

// endOf returns the offset after the next closer, or the text's end.
func endOf(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

// literalEnd returns the offset after the literal that starts at an offset. One
// that is not closed, such as an apostrophe in an #error, is its quote alone.
func literalEnd(text string, start int) int {
	for i := start + 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[start]:
			return i + 1
		}
	}
	return start + 1
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

func isName(token string) bool { return token != "" && isWordByte(token[0]) && !isDigit(token[0]) }

func trim(text string) string { return strings.Trim(text, " \t\f\v\r\x1f") }

// identifier splits off the identifier with which text starts, after blanks.
func identifier(text string) (name, rest string) {
	if text = trim(text); !isName(text) {
		return "", text
	}
	n := tokenLength(text)
	return text[:n], text[n:]
}

func tokenLength(text string) int {
	switch c := text[0]; {
	case c == '"' || c == '\'':
		return literalEnd(text, 0)
	case isWordByte(c):
		n := 1
		for n < len(text) && (isWordByte(text[n]) || isDigit(c) && text[n] == '\'' && n+1 < len(text) && isWordByte(text[n+1])) {
			n++
		}
		return n
	}
	switch text[:min(len(text), 2)] {
	case "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "##":
		return 2
	}
	return 1
}

// tokens yields the tokens of code without comments. Of the longer operators it
// knows those of conditions and macros.
func tokens(code string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := code; rest != ""; {
			n := tokenLength(rest)
			if rest[0] > ' ' && !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}
