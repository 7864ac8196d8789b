package cpp

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/internal/cache"
)

// A Detail is how much of the text an analyzer's findings depend on.
type Detail int

// The details, each with all that the one before it has.
const (
	Code       Detail = iota // the code that is read, the macros that it uses, and suppressions
	Directives               // every directive that is read
	Text                     // every byte of the files that are read
)

// An Outline is the lines of a unit that can decide its findings. Only whole
// lines are left out, so columns and indentation stay as they are.
type Outline struct {
	Hash string
	kept map[string][]int // by path
}

// Ordinal returns which of a file's kept lines a line is, from 1.
func (o *Outline) Ordinal(path string, line int) (int, bool) {
	i, found := slices.BinarySearch(o.kept[path], line)
	return i + 1, found
}

// Line is the inverse of Ordinal.
func (o *Outline) Line(path string, ordinal int) (int, bool) {
	if ordinal < 1 || ordinal > len(o.kept[path]) {
		return 0, false
	}
	return o.kept[path][ordinal-1], true
}

// A Sketch says how to outline a unit.
type Sketch struct {
	Files   map[string]*File // by path
	Reading Reading          // nil stands for every branch of every file
	Detail  Detail
	Flags   string // the command's macros, as directives

	// Expanded says that the caller also hashes the preprocessor's tokens.
	// Those show what pasted names and __LINE__ come to.
	Expanded bool
}

type outliner struct {
	*Sketch
	bodies   map[string][]string // of the macros that are read, by name
	usesLine map[string]bool     // for each macro in use: whether it leads to __LINE__
	words    map[string]bool     // all tokens in use
}

// commandLine is the file that stands for the flags.
const commandLine = "<command line>"

// Outline returns the outline.
func (s *Sketch) Outline() *Outline {
	o := &outliner{Sketch: s, bodies: map[string][]string{}, usesLine: map[string]bool{"__LINE__": true}, words: map[string]bool{}}
	s.Files[commandLine] = Parse(s.Flags)
	paths := slices.Sorted(maps.Keys(s.Files))
	for _, path := range paths {
		for _, d := range s.Files[path].Directives {
			if d.Name == "define" && o.isRead(path, d.Line) {
				name, body := identifier(d.Operand)
				o.bodies[name] = append(o.bodies[name], body)
			}
		}
	}
	texts := map[string][]string{}
	for _, path := range paths {
		texts[path] = o.code(path)
	}
	o.usePasted()
	// Only now is it known which macros are in use.
	outline, key := &Outline{kept: map[string][]int{}}, cache.NewKey("outline")
	for _, path := range paths {
		o.addMacros(path, texts[path])
		o.addComments(s.Files[path], texts[path])
		var kept []string
		for i, text := range texts[path] {
			if text != "" {
				kept, outline.kept[path] = append(kept, text), append(outline.kept[path], i+1)
			}
		}
		key.Add(path, kept...)
	}
	outline.Hash = key.String()
	return outline
}

func (o *outliner) isRead(path string, line int) bool {
	return o.Reading == nil || path == commandLine || o.Reading.Took(path, o.Files[path].BranchAt(line))
}

// use marks the macros in some code, and reports whether it depends on its line.
func (o *outliner) use(code string) (usesLine bool) {
	for token := range tokens(code) {
		if !o.Expanded {
			o.words[token] = true
		}
		bodies := o.bodies[token]
		if _, known := o.usesLine[token]; !known && bodies != nil {
			o.usesLine[token] = false
			for _, body := range bodies {
				o.usesLine[token] = o.use(body) || o.usesLine[token]
			}
		}
		usesLine = usesLine || o.usesLine[token]
	}
	return usesLine
}

// usePasted marks the macros whose names "##" could make of tokens in use.
func (o *outliner) usePasted() {
	for known := 0; o.words["##"] && known < len(o.usesLine); {
		known = len(o.usesLine)
		for _, name := range slices.Sorted(maps.Keys(o.bodies)) {
			if !o.words[name] && o.isMadeOfWords(name) {
				o.use(name)
			}
		}
	}
}

func (o *outliner) isMadeOfWords(name string) bool {
	isEnd := make([]bool, len(name)+1) // of a row of words
	isEnd[0] = true
	for from := range len(name) {
		for to := from + 1; isEnd[from] && to <= len(name); to++ {
			// __LINE__ and __COUNTER__ give any digits.
			isEnd[to] = isEnd[to] || o.words[name[from:to]] || to == from+1 && isDigit(name[from])
		}
	}
	return isEnd[len(name)]
}

// code returns what is kept of each line of a file, but for macros and comments.
func (o *outliner) code(path string) []string {
	file := o.Files[path]
	texts := make([]string, file.Len())
	for i, code := range file.code {
		if code != "" && o.isRead(path, i+1) {
			// Up to its last token a line is kept whole: a comment there may name an argument.
			texts[i] = file.lines[i][:len(code)]
		}
	}
	for _, d := range file.Directives {
		// Which branches were taken shows in the tokens.
		if d.Name == "define" || o.Detail == Code && o.Expanded && d.isConditional() {
			clear(texts[d.Line-1 : d.EndLine])
		}
	}
	for i, text := range texts {
		if text != "" && o.use(file.code[i]) && !o.Expanded {
			texts[i] += "\n" + strconv.Itoa(i)
		}
	}
	return texts
}

func (o *outliner) addMacros(path string, texts []string) {
	file := o.Files[path]
	for _, d := range file.Directives {
		name, _ := identifier(d.Operand)
		_, isUsed := o.usesLine[name]
		if d.Name == "define" && o.isRead(path, d.Line) && (isUsed || o.Detail > Code) {
			copy(texts[d.Line-1:], file.code[d.Line-1:d.EndLine])
		}
	}
}

// markers are in the comments that tools obey, in lower case: suppressions, gcc's
// marks of a deliberate fall-through, and the start of a bidirectional control.
var markers = []string{"nolint", "cppcheck-", "codechecker_", "fall", "break", "\xe2\x80\xaa", "\xe2\x80\xab", "\xe2\x80\xad", "\xe2\x80\xae", "\xe2\x81"}

// addComments keeps each line whose comment a tool obeys, and all after it up
// to the next code, since such a comment may count lines.
func (o *outliner) addComments(file *File, texts []string) {
	isWhole := o.Detail == Text || file.renumbers
	isOpen := false
	for i, line := range file.lines {
		comment := strings.ToLower(line[len(file.code[i]):])
		if strings.HasPrefix(file.code[i], string(rune(inComment))) || texts[i] == "" {
			comment = strings.ToLower(line)
		}
		hasMarker := slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(comment, marker) })
		if hasMarker && texts[i] == "" && file.code[i] != "" {
			hasMarker = strings.Contains(comment, "nolint") || strings.Contains(comment, "cppcheck-") // dead code has breaks too
		}
		if isWhole || isOpen || hasMarker {
			texts[i] += "\n" + line
		}
		isOpen = hasMarker || isOpen && file.code[i] == ""
	}
}
