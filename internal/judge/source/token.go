package source

import (
	"path"
	"strings"
)

// A Language is a family of files that are cut up the same way.
type Language int

// The languages. Any file that is not C-like, Go or YAML is read as a script:
// a statement per line, with "#" comments.
const (
	Script Language = iota
	C
	Go
	YAML
)

// LanguageOf tells a file's language by its name.
func LanguageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def",
		".cu", ".cuh", ".m", ".mm", ".java", ".cs":
		return C
	case ".go", ".js", ".ts", ".kt", ".swift":
		return Go
	case ".yml", ".yaml":
		return YAML
	}
	return Script
}

// A token is a word, a literal or one sign. Signs are never joined, so that
// "> >" and ">>" are the same.
type token struct {
	text   string
	offset int
}

// A scanner yields tokens and line ends, and keeps the comments aside.
type scanner struct {
	text     string
	language Language
	at       int
	comments []token
	joined   []span // string literals that were written in pieces
}

type span struct{ start, end int }

// next returns a token with no text at the end.
func (s *scanner) next() token {
	for s.at < len(s.text) {
		start, rest := s.at, s.text[s.at:]
		if length := s.commentLength(rest); length > 0 {
			s.comments = append(s.comments, token{rest[:length], start})
			s.at += length
			continue
		}
		switch c := rest[0]; {
		case strings.HasPrefix(rest, "\\\n"):
			s.at += 2
		case c != '\n' && c <= ' ':
			s.at++
		case c == '"' && s.language == C:
			return token{s.joinedString(), start}
		default:
			s.at += s.tokenLength(rest)
			return token{s.text[start:s.at], start}
		}
	}
	return token{offset: s.at}
}

// joinedString reads adjoining string literals as the one that they stand for,
// since a formatter breaks a long one wherever it likes.
func (s *scanner) joinedString() string {
	start := s.at
	s.at += quotedLength(s.text[s.at:])
	pieces := []string{s.text[start:s.at]}
	for {
		next := strings.TrimLeft(s.text[s.at:], " \t\n\\")
		if !strings.HasPrefix(next, `"`) {
			break
		}
		length, last := quotedLength(next), len(pieces)-1
		pieces = append(pieces[:last], strings.TrimSuffix(pieces[last], `"`), next[1:length])
		s.at = len(s.text) - len(next) + length
	}
	if len(pieces) > 1 {
		s.joined = append(s.joined, span{start, s.at})
	}
	return strings.Join(pieces, "")
}

func (s *scanner) hasBraces() bool { return s.language == C || s.language == Go }

func (s *scanner) commentLength(rest string) int {
	switch {
	case !s.hasBraces():
		if rest[0] == '#' && (s.at == 0 || s.text[s.at-1] <= ' ') {
			return lengthBefore(rest, 0, "\n")
		}
	case strings.HasPrefix(rest, "//"):
		return lengthBefore(rest, 0, "\n")
	case strings.HasPrefix(rest, "/*"):
		return lengthThrough(rest, 2, "*/")
	}
	return 0
}

func (s *scanner) tokenLength(rest string) int {
	switch c := rest[0]; {
	case s.language == C && strings.HasPrefix(rest, `R"`):
		if delimiter, _, ok := strings.Cut(rest[2:min(len(rest), 19)], "("); ok {
			return lengthThrough(rest, 2, ")"+delimiter+`"`)
		}
	case s.language == Go && c == '`':
		return lengthThrough(rest, 1, "`")
	case s.hasBraces() && (c == '"' || c == '\''):
		// A script's strings hold code, so their words stay tokens.
		return quotedLength(rest)
	}
	length := 0
	for length < len(rest) && isWordByte(rest[length]) {
		length++
		if isDigit(rest[0]) && length+1 < len(rest) && rest[length] == '\'' && isWordByte(rest[length+1]) {
			length++ // 1'000
		}
	}
	return max(length, 1)
}

// quotedLength ends an unclosed literal with its line.
func quotedLength(rest string) int {
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '\n':
			return i
		case rest[0]:
			return i + 1
		}
	}
	return len(rest)
}

func lengthBefore(text string, from int, end string) int {
	if i := strings.Index(text[from:], end); i >= 0 {
		return from + i
	}
	return len(text)
}

func lengthThrough(text string, from int, end string) int {
	return min(lengthBefore(text, from, end)+len(end), len(text))
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// IsName reports whether a token is an identifier that a program could rename.
func IsName(token string) bool {
	return token != "" && isWordByte(token[0]) && !isDigit(token[0]) && isWordByte(token[len(token)-1]) && !reserved[token]
}

var reserved = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		if else for while do switch case default break continue goto return sizeof struct union enum typedef
		static extern const volatile inline void char short int long float double signed unsigned bool NULL
		class namespace template typename nullptr true false
		func var type range go defer select chan map interface package import nil string error byte rune any
		int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64
		then elif fi esac`) {
		words[word] = true
	}
	return words
}()
