// Package directive reads what a C or C++ file may include, without
// preprocessing it.
//
// It errs on one side only. Every branch of an #if counts, and so does a
// directive inside a comment, since an extra dependency costs some time and a
// lost one costs a finding.
package directive

import (
	"slices"
	"strings"
)

// A File is the summary of one file's directives.
type File struct {
	Includes []Include

	// Computed lists the macros of "#include MACRO". Opaque says that an
	// include is computed in a way that only a preprocessor can follow.
	Computed []string
	Opaque   bool

	// SpellsSource says that a macro or a computed include holds a source
	// file's extension, so that an opaque include could name a source.
	SpellsSource bool

	// Defines lists the macros that could name a header.
	Defines []Define

	// Reserved lists the names in directives that the compiler could predefine.
	Reserved []string

	// Origins lists the files that #line names: those that it was generated from.
	Origins []string

	LooksCXX bool // it has a construct that C lacks
}

// An Include is a header's name as a file spells it.
type Include struct {
	Name   string
	Quoted bool // "name", not <name>
	Probe  bool // only tested by __has_include
}

// A Define is an object-like macro. Header.Name is empty if the macro expands
// to something other than a literal name.
type Define struct {
	Macro  string
	Header Include
}

var splicer = strings.NewReplacer("\\\r\n", "", "\\\n", "", "\\\r", "")

// Scan summarises a file's text.
func Scan(text string) *File {
	file := &File{}
	if strings.Contains(text, "\\\n") || strings.Contains(text, "\\\r") {
		text = splicer.Replace(text)
	}
	for text != "" {
		end := lineEnd(text)
		if rest, ok := afterHash(text[:end]); ok {
			// A comment inside a directive may carry it over to later lines.
			var line string
			line, end = logicalLine(text, end-len(rest))
			file.directive(line)
		} else if !file.LooksCXX {
			file.LooksCXX = looksCXX(text[:end])
		}
		text = text[min(end+1, len(text)):]
	}
	slices.Sort(file.Reserved)
	file.Reserved = slices.Compact(file.Reserved)
	return file
}

func lineEnd(text string) int {
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		return i
	}
	return len(text)
}

// afterHash returns what follows the # of a line that may be a directive.
func afterHash(line string) (string, bool) {
	for {
		line = trimSpace(line)
		if rest, ok := strings.CutPrefix(line, "#"); ok {
			return rest, true
		}
		if rest, ok := strings.CutPrefix(line, "%:"); ok {
			return rest, true
		}
		var afterComment bool
		if _, line, afterComment = strings.Cut(line, "*/"); !afterComment {
			return "", false
		}
	}
}

// maxComment bounds the search for a comment's end, which keeps Scan linear.
const maxComment = 4096

// logicalLine returns the directive that starts at from, without comments, and
// the end of its first physical line. The later ones are scanned again, in
// case what looked like a comment was none.
func logicalLine(text string, from int) (line string, end int) {
	rest := text[from:]
	end = from + lineEnd(rest)
	if !strings.Contains(text[from:end], "/*") {
		return text[from:end], end
	}
	rest = text[from:min(len(text), end+maxComment)]
	var joined strings.Builder
	for i := 0; i < len(rest) && rest[i] != '\n' && rest[i] != '\r'; i++ {
		if !strings.HasPrefix(rest[i:], "/*") {
			joined.WriteByte(rest[i])
			continue
		}
		length := strings.Index(rest[i+2:], "*/")
		if length < 0 {
			break
		}
		joined.WriteByte(' ')
		i += length + 3
	}
	return joined.String(), end
}

func (f *File) directive(line string) {
	word, rest := identifier(line)
	switch word {
	case "include", "include_next", "import", "embed":
		f.include(rest, false)
	case "line":
		origin, ok := Header(strings.TrimLeft(rest, " \t0123456789"))
		if ok && !slices.Contains(f.Origins[max(len(f.Origins)-4, 0):], origin.Name) {
			f.Origins = append(f.Origins, origin.Name)
		}
	case "define":
		f.SpellsSource = f.SpellsSource || SpellsSource(rest)
		f.define(rest)
		f.expression(rest)
	case "if", "elif", "ifdef", "ifndef", "elifdef", "elifndef":
		f.expression(rest)
	}
}

func (f *File) include(operand string, probe bool) {
	if header, ok := Header(operand); ok {
		header.Probe = probe
		f.Includes = append(f.Includes, header)
		return
	}
	f.SpellsSource = f.SpellsSource || SpellsSource(operand)
	switch macro, rest := identifier(operand); {
	case macro == "":
	case strings.HasPrefix(trimSpace(rest), "("):
		f.Opaque = true
	default:
		f.Computed = append(f.Computed, strings.Clone(macro))
	}
}

func (f *File) define(line string) {
	macro, rest := identifier(line)
	if macro == "" || strings.HasPrefix(rest, "(") {
		return
	}
	header, literal := Header(rest)
	if alias, _ := identifier(rest); literal || alias != "" {
		f.Defines = append(f.Defines, Define{Macro: strings.Clone(macro), Header: header})
	}
}

func (f *File) expression(line string) {
	for line != "" {
		word, rest := identifier(line)
		if word == "" {
			line = rest[min(1, len(rest)):]
			continue
		}
		line = rest
		if strings.HasPrefix(word, "__has_include") || word == "__has_embed" {
			if operand, ok := strings.CutPrefix(trimSpace(rest), "("); ok {
				f.include(operand, true)
			}
		} else if word[0] == '_' || word == "linux" || word == "unix" {
			f.Reserved = append(f.Reserved, strings.Clone(word))
		}
	}
}

// SpellsSource reports whether text holds the extension of a source file.
func SpellsSource(text string) bool {
	for {
		var found bool
		if _, text, found = strings.Cut(text, "."); !found {
			return false
		}
		if word, _ := identifier(text); word == "c" || word == "cc" || word == "cpp" || word == "cxx" {
			return true
		}
	}
}

// maxName is the longest header name that a file system takes.
const maxName = 4096

// Header reads the "name" or <name> with which text starts.
func Header(text string) (Include, bool) {
	text = trimSpace(text)
	text = text[:min(len(text), maxName)]
	closer := ">"
	if strings.HasPrefix(text, `"`) {
		closer = `"`
	} else if !strings.HasPrefix(text, "<") {
		return Include{}, false
	}
	name, _, closed := strings.Cut(text[1:], closer)
	if !closed || name == "" {
		return Include{}, false
	}
	return Include{Name: strings.Clone(strings.ReplaceAll(name, `\`, "/")), Quoted: closer == `"`}, true
}

// identifier splits off the identifier with which text starts, after blanks.
func identifier(text string) (word, rest string) {
	text = trimSpace(text)
	n := 0
	for n < len(text) {
		c := text[n]
		if letter := c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (n == 0 || c < '0' || c > '9') {
			break
		}
		n++
	}
	return text[:n], text[n:]
}

func trimSpace(text string) string { return strings.TrimLeft(text, " \t\f\v") }

func looksCXX(line string) bool {
	word, rest := identifier(line)
	switch word {
	case "template":
		return strings.HasPrefix(trimSpace(rest), "<")
	case "public", "private", "protected":
		return trimSpace(rest) == ":"
	case "namespace", "class":
		_, rest = identifier(rest)
		rest = trimSpace(rest)
		return rest == "" || rest[0] == '{' || rest[0] == ':'
	}
	return false
}
