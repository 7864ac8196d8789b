package syntax

import (
	"slices"
	"strings"
	"sync"
)

// A File is what a source or a header declares, under any of its conditions.
// Its methods may be called concurrently.
type File struct {
	Text       string
	Includes   []string
	Macros     []*Macro
	Functions  []*Function // those with a body
	Prototypes []*Function

	lineStarts func() []Pos
}

// A Function is a definition or a prototype.
type Function struct {
	Name      string
	Pos, End  Pos // from its first specifier to its closing brace or semicolon
	Body      Pos // of the opening brace; 0 in a prototype
	NamePos   Pos
	FinalCall string // what its last statement calls, if it has no return statement

	file *File
}

// Text returns the function's source.
func (f *Function) Text() string { return f.file.Text[f.Pos:f.End] }

// Position returns the line and the column of an offset, both from 1.
func (f *File) Position(pos Pos) (line, column int) {
	starts := f.lineStarts()
	line, _ = slices.BinarySearch(starts, pos+1)
	return line, int(pos-starts[line-1]) + 1
}

// Outline reads the top level of a file, whose lines end in line feeds.
func Outline(text string) *File {
	file := &File{Text: text, lineStarts: sync.OnceValue(func() []Pos {
		starts, at := []Pos{0}, Pos(0)
		for line := range strings.Lines(text) {
			at += Pos(len(line))
			if strings.HasSuffix(line, "\n") {
				starts = append(starts, at)
			}
		}
		return starts
	})}
	o := outliner{scanner: scanner{text: text}, file: file}
	o.run()
	return file
}

type outliner struct {
	scanner
	file     *File
	head     []token   // the declaration so far
	oldStyle *Function // one whose parameters may be being declared
}

func (o *outliner) run() {
	for t := o.next(); t.kind != endOfText; t = o.next() {
		switch {
		case t.kind == directive:
			o.directive(t.text)
		case t.text == ";":
			if f := o.declared(t.end); f != nil {
				o.file.Prototypes, o.oldStyle = append(o.file.Prototypes, f), f
			}
			o.head = o.head[:0]
		case t.text == "{":
			o.brace(t)
		case t.text == "}":
			o.head = o.head[:0]
		default:
			o.head = append(o.head, t)
		}
	}
}

func (o *outliner) directive(text string) {
	switch name, rest := splitDirective(text); name {
	case "include":
		if rest = strings.TrimSpace(rest); len(rest) > 2 {
			if end := strings.IndexAny(rest[1:], `">`); end > 0 {
				o.file.Includes = append(o.file.Includes, rest[1:end+1])
			}
		}
	case "define":
		if macro := newMacro(rest); macro != nil {
			o.file.Macros = append(o.file.Macros, macro)
		}
	case "if", "ifdef":
		if isNever(rest) {
			o.skipBranch()
		}
	}
}

func (o *outliner) brace(open token) {
	if len(o.head) == 2 && o.head[0].text == "extern" {
		o.head = o.head[:0]
		return
	}
	f := o.declared(0)
	if len(o.head) == 0 && o.oldStyle != nil {
		f = new(*o.oldStyle)
	}
	// A macro among the specifiers of a type looks like a function's name.
	isTagged := slices.ContainsFunc(o.head[max(0, len(o.head)-2):], func(t token) bool {
		return t.text == "struct" || t.text == "union" || t.text == "enum"
	})
	isType := f != nil && len(o.head) > 0 && o.head[len(o.head)-1].kind == word && (isTagged || IsUpper(f.Name))
	finalCall := o.skipBody()
	if f != nil && !isType {
		f.Body, f.End, f.FinalCall = open.pos, Pos(o.at), finalCall
		o.file.Functions = append(o.file.Functions, f)
	}
	o.head, o.oldStyle = o.head[:0], nil
}

// skipBody moves past the closing brace. It follows only the first branch of
// each conditional, since several branches may open the same block.
func (o *outliner) skipBody() (finalCall string) {
	returns, atStart := false, true
	for depth := 1; depth > 0; {
		t := o.next()
		switch {
		case t.kind == endOfText:
			return ""
		case t.kind == directive:
			if name, _ := splitDirective(t.text); name == "else" || strings.HasPrefix(name, "elif") {
				o.skipConditional()
			} else {
				o.directive(t.text)
			}
			continue
		case t.kind == word:
			returns = returns || t.text == "return"
			if atStart && depth == 1 {
				finalCall = t.text
			}
		case t.text == "{":
			depth++
		case t.text == "}":
			depth--
		}
		atStart = t.text == ";" || t.text == "}"
	}
	if returns {
		return ""
	}
	return finalCall
}

// declared returns the function that the head declares, or nil. Attributes and
// macros look like functions too, so it takes the last name that is spelled
// like neither, or else the first that follows a type.
func (o *outliner) declared(end Pos) *Function {
	best, bestRank := -1, 0
	for i := 0; i+1 < len(o.head); i++ {
		t := &o.head[i]
		if t.text == "=" || t.text == "typedef" {
			return nil
		}
		if t.text == "(" {
			i = closing(o.head, i)
		}
		if t.kind != word || o.head[i+min(1, len(o.head)-1-i)].text != "(" || isAttribute(t.text) || isTypeWord(t.text) {
			continue
		}
		rank := 3
		if IsUpper(t.text) || strings.HasPrefix(t.text, "__") {
			rank = 1
			if i > 0 && (o.head[i-1].kind == word || o.head[i-1].text == "*") {
				rank = 2
			}
		}
		if rank > bestRank || rank == 3 {
			best, bestRank = i, rank
		}
	}
	if best < 0 {
		return nil
	}
	return &Function{Name: o.head[best].text, NamePos: o.head[best].pos, Pos: o.head[0].pos, End: end, file: o.file}
}

// A Signature is what a function's head says.
type Signature struct {
	Params  []Variable
	Words   []string // its specifiers and attributes
	Pointer bool     // it is written as returning one
}

// Signature reads the function's head.
func (f *Function) Signature() Signature {
	end := f.End
	if f.Body > 0 {
		end = f.Body
	}
	tokens := tokensOf(f.file.Text[f.Pos:end])
	var s Signature
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; {
		case t.pos == f.NamePos-f.Pos && i+2 < len(tokens):
			last := closing(tokens, i+1)
			for _, param := range splitAtCommas(tokens[i+2 : max(last, i+2)]) {
				s.Params = append(s.Params, variableOf(param))
			}
			i = last
		case t.kind == word:
			s.Words = append(s.Words, t.text)
		case t.text == "*" && t.pos < f.NamePos-f.Pos:
			s.Pointer = true
		}
	}
	return s
}
