package cpp

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Body is a function's body in a flattened text, which a parser that gives up
// there can be spared. Lines and columns elsewhere stay as they are.
type Body struct {
	Line, EndLine int // in the file that it came from

	text, code string // code has blanks for comments, literals' contents and directives
	from, to   int    // the offsets of its braces
}

// BodyAt finds the function around a line of a file in a flattened text.
func BodyAt(text, path string, line int) (*Body, bool) {
	b := &Body{text: text, code: bareCode(text)}
	depth, last, isFunction := 0, byte(0), false
	for flat := range flatLines(text) {
		file, at := flat.file, flat.line
		for offset := flat.from; offset < flat.to; offset++ {
			switch c := b.code[offset]; {
			case c == '{' && depth == 0:
				b.from, b.Line, isFunction = offset, at, last == ')'
				depth++
			case c == '{':
				depth++
			case c == '}' && depth == 1 && isFunction && file == path && b.Line <= line && line <= at:
				b.to, b.EndLine = offset, at
				return b, true
			case c == '}':
				depth--
			}
			if b.code[offset] > ' ' {
				last = b.code[offset]
			}
		}
	}
	return nil, false
}

// A flatLine is a line of a flattened text, with the place that it came from.
type flatLine struct {
	file     string
	line     int
	from, to int // its offsets
}

func flatLines(text string) iter.Seq[flatLine] {
	return func(yield func(flatLine) bool) {
		var flat flatLine
		for raw := range strings.Lines(text) {
			flat.line, flat.from, flat.to = flat.line+1, flat.to, flat.to+len(raw)
			if rest, ok := strings.CutPrefix(raw, "#line "); ok {
				number, name, _ := strings.Cut(strings.TrimSpace(rest), " ")
				next, _ := strconv.Atoi(number)
				flat.file, flat.line = strings.Trim(name, `"`), next-1
			}
			if !yield(flat) {
				return
			}
		}
	}
}

// WithoutDeclaration returns a flattened text without a line of a file, if that
// line is one whole declaration.
func WithoutDeclaration(text, path string, line int) (string, bool) {
	code := bareCode(text)
	for flat := range flatLines(text) {
		own := strings.TrimSpace(code[flat.from:flat.to])
		if flat.file != path || flat.line != line || !strings.HasSuffix(own, ";") || strings.ContainsAny(own, "{}") {
			continue
		}
		if before := strings.TrimSpace(code[:flat.from]); before == "" || strings.ContainsAny(before[len(before)-1:], ";}") {
			end := flat.from + strings.LastIndexByte(code[flat.from:flat.to], ';') + 1
			start := flat.from + strings.Index(code[flat.from:flat.to], own)
			return text[:start] + strings.Repeat(" ", end-start) + text[end:], true
		}
	}
	return "", false
}

func bareCode(text string) string {
	blanked := blankComments(text)
	code := []byte(blanked)
	for i := 0; i < len(code); i++ {
		var end int
		switch code[i] {
		case '"', '\'':
			end = literalEnd(blanked, i)
		case '#':
			for end = endOf(blanked, i, "\n"); end < len(code) && blanked[end-2] == '\\'; {
				end = endOf(blanked, end, "\n")
			}
		default:
			continue
		}
		isLiteral := code[i] != '#'
		if blank(code, i, end); isLiteral {
			code[i] = '0'
		}
		i = end - 1
	}
	return string(code)
}

// Dropped returns the text with only the function's declaration.
func (b *Body) Dropped() string {
	var body strings.Builder
	for line := range strings.Lines(b.text[b.from : b.to+1]) {
		if !strings.HasPrefix(line, "#line ") {
			line = line[len(strings.TrimSuffix(line, "\n")):]
		}
		body.WriteString(line)
	}
	return b.text[:b.from] + ";" + body.String() + b.text[b.to+1:]
}

var (
	// compoundLiteral matches up to the brace of "(type){", after what no call or "if" ends in.
	compoundLiteral = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:[-+*&=,(?:]|\breturn)\s*(\([\w\s*\[\]]+\))\s*\{`)
	})
	designator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{,]\s*((?:\.\w+|\[\w+\])+\s*=)|(,)\s*\}`) })
)

// WithoutLiterals returns the text in which the function's compound literals
// are calls with the same values: "(T){.a = x}" becomes "_  (     x)".
func (b *Body) WithoutLiterals() string {
	text := []byte(b.text)
	spaces := func(from, to int) {
		for i := from; i < to; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
	}
	for _, match := range compoundLiteral().FindAllStringSubmatchIndex(b.code[b.from:b.to], -1) {
		spaces(b.from+match[2], b.from+match[3])
		text[b.from+match[2]] = '_'
		start := b.from + match[1] - 1
		end := start
		for depth := 0; end == start || depth > 0; end++ {
			switch b.code[end] {
			case '{':
				text[end], depth = '(', depth+1
			case '}':
				text[end], depth = ')', depth-1
			}
		}
		for _, part := range designator().FindAllStringSubmatchIndex(b.code[start:end], -1) {
			spaces(start+max(part[2], part[4]), start+max(part[3], part[5]))
		}
	}
	return string(text)
}
