// Package source reads source files the way pairing needs them: cut
// into statements and functions, whatever their formatting.
package source

import (
	"slices"
	"sort"
	"strings"
)

// A File is a source file, cut up by a scanner that knows only brackets,
// strings and comments. It never fails: odd code gives odd statements, alike
// on both sides of a change.
type File struct {
	Text       string
	Language   Language
	Statements []Statement
	Functions  []Function
	Comments   []Comment

	lineStarts []int32
	offsets    []int32 // of every statement's tokens, in order
	continued  []int   // the lines that start within a joined string, in order
}

// A Statement is what stays the same when a formatter runs: the tokens of a
// simple statement, or of the header of a block, without comments and braces.
type Statement struct {
	Code     string // its tokens, joined by separator
	Function int32  // index in Functions, or -1
	Guard    int32  // the statement that opens its block, or -1

	first    int32 // index of its first token in offsets
	isImport bool
}

const separator = "\x1f"

// Tokens returns the statement's tokens.
func (s *Statement) Tokens() []string { return strings.Split(s.Code, separator) }

// IsImport reports whether the statement is a C #include or imports one Go
// package. Its last token is then the path, unless that stands in <>.
func (s *Statement) IsImport() bool { return s.isImport }

// A Function is a function, or a job of a pipeline.
type Function struct {
	Name       string
	Start, End int // its statements, the header first
}

// A Comment is a comment with its markers.
type Comment struct {
	Line int
	Text string
}

// Parse cuts up text, as [Decode] returns it.
func Parse(name, text string) *File {
	f := &File{Text: text, Language: LanguageOf(name)}
	for at := 0; at < len(text); at += lengthThrough(text[at:], 0, "\n") {
		f.lineStarts = append(f.lineStarts, int32(at))
	}
	s := scanner{text: text, language: f.Language}
	newSplitter(f).split(&s)
	for _, joined := range s.joined {
		for line := f.lineOf(joined.start) + 1; line <= f.lineOf(joined.end-1); line++ {
			f.continued = append(f.continued, line)
		}
	}
	for _, comment := range s.comments {
		f.Comments = append(f.Comments, Comment{f.lineOf(comment.offset), comment.text})
	}
	return f
}

// LineCount returns the number of lines.
func (f *File) LineCount() int { return len(f.lineStarts) }

// Line returns a line without its end, or "" if there is none of that number.
func (f *File) Line(line int) string {
	if line < 1 || line > len(f.lineStarts) {
		return ""
	}
	end := len(f.Text)
	if line < len(f.lineStarts) {
		end = int(f.lineStarts[line])
	}
	return strings.TrimSuffix(f.Text[f.lineStarts[line-1]:end], "\n")
}

func (f *File) lineOf(offset int) int {
	return sort.Search(len(f.lineStarts), func(i int) bool { return int(f.lineStarts[i]) > offset })
}

// Lines returns the first and the last line of the statements from start to
// before end.
func (f *File) Lines(start, end int) (first, last int) {
	lastToken := len(f.offsets) - 1
	if end < len(f.Statements) {
		lastToken = int(f.Statements[end].first) - 1
	}
	return f.lineOf(int(f.offsets[f.Statements[start].first])), f.lineOf(int(f.offsets[lastToken]))
}

// tokensOn returns the range of offsets that lie on a line.
func (f *File) tokensOn(line int) (from, to int) {
	if line < 1 || line > len(f.lineStarts) {
		return 0, 0
	}
	from, _ = slices.BinarySearch(f.offsets, f.lineStarts[line-1])
	to, _ = slices.BinarySearch(f.offsets, f.lineStarts[line-1]+int32(len(f.Line(line))))
	if _, found := slices.BinarySearch(f.continued, line); found {
		from = max(from-1, 0)
	}
	return from, to
}

func (f *File) statementOf(token int) int {
	return sort.Search(len(f.Statements), func(i int) bool { return int(f.Statements[i].first) > token }) - 1
}

// At returns the statement at a place and the number of the token in it.
// It returns -1 if the line holds no code.
func (f *File) At(line, column int) (statement, token int) {
	from, to := f.tokensOn(line)
	if from == to {
		return -1, 0
	}
	offset := int(f.lineStarts[line-1]) + column - 1
	token = from + max(sort.Search(to-from, func(i int) bool { return int(f.offsets[from+i]) > offset })-1, 0)
	statement = f.statementOf(token)
	return statement, token - int(f.Statements[statement].first)
}

// StatementBefore returns the statement of the last token that starts before a
// byte of the text, or -1.
func (f *File) StatementBefore(offset int) int {
	token, _ := slices.BinarySearch(f.offsets, int32(offset))
	return f.statementOf(token - 1)
}

// StatementsOn returns the range of statements that have a token on a line.
func (f *File) StatementsOn(line int) (start, end int) {
	from, to := f.tokensOn(line)
	if from == to {
		return 0, 0
	}
	return f.statementOf(from), f.statementOf(to-1) + 1
}

// FunctionAt returns the function that a line lies in, or nil.
func (f *File) FunctionAt(line int) *Function {
	from, to := f.tokensOn(line)
	if from == len(f.offsets) || line < 1 || line > len(f.lineStarts) {
		return nil
	}
	// A line without code belongs to the function only between its statements.
	statement := f.statementOf(from)
	if index := f.Statements[statement].Function; index >= 0 && (from < to || f.Functions[index].Start < statement) {
		return &f.Functions[index]
	}
	return nil
}

// Has reports whether the statement holds a token.
func (s *Statement) Has(token string) bool {
	return strings.Contains(s.Code, token) && slices.Contains(s.Tokens(), token)
}
