package cpp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/directive"
)

// A Reading holds the files that a compilation read, by path, and of each the
// branches that it took, sorted.
type Reading map[string][]int

// Took reports whether a branch of a file was read.
func (r Reading) Took(path string, branch int) bool {
	taken, wasRead := r[path]
	_, found := slices.BinarySearch(taken, branch)
	return found || wasRead && branch == Top
}

// take records a branch, and so the ones around it.
func (r Reading) take(path string, file *File, branch int) {
	taken := r[path]
	for ; branch != Top; branch = file.Branches[branch].Parent {
		at, found := slices.BinarySearch(taken, branch)
		if found {
			break
		}
		taken = slices.Insert(taken, at, branch)
	}
	r[path] = taken
}

// AddArguments adds those of another reading's branches of a file that lie
// among a macro's arguments, in code that this one took.
func (r Reading) AddArguments(other Reading, path string, file *File) {
	for _, branch := range other[path] {
		b := file.Branches[branch]
		hasRival := slices.ContainsFunc(r[path], func(taken int) bool { return file.first(taken) == file.first(branch) })
		if b.InArguments && r.Took(path, b.Parent) && !hasRival {
			r.take(path, file, branch)
		}
	}
}

// A Header is a file as an include reaches it.
type Header struct {
	Name string // from which its own includes are looked for
	Path string // under which it is reported
	*File
}

// A Unit is a source with what is needed to follow its directives.
type Unit struct {
	Files   []*Header // those that flags include, then the source
	Defines []string  // as they follow "#define"
	Pins    []Pin

	// Find resolves an include, or returns nil, as for a system header.
	Find func(from *Header, include directive.Include) *Header
}

// Read follows a unit's directives.
func (u *Unit) Read() Reading { return u.walk(nil, nil).reading }

// Flatten returns the unit as one text without conditionals, in which #line
// keeps the code in its place. Macros are not expanded. Includes that lead
// nowhere stay, and an #error under a condition goes: without a build's macros
// many are reached, and the code after them can be read all the same.
func (u *Unit) Flatten() string {
	var text strings.Builder
	u.walk(&text, nil)
	return text.String()
}

// Headers without guards can include each other without end.
const (
	maxIncludeDepth = 64
	maxVisits       = 64 // of one file
)

type walker struct {
	*Unit
	macros  map[string]*macro
	pins    []Pin
	reading Reading
	visits  map[*File]int
	depth   int

	text  *strings.Builder // nil if none is wanted
	goals []Goal
}

func (u *Unit) walk(text *strings.Builder, goals []Goal) *walker {
	w := &walker{Unit: u, macros: map[string]*macro{}, pins: slices.Clone(u.Pins), reading: Reading{}, visits: map[*File]int{}, text: text, goals: goals}
	for _, definition := range u.Defines {
		if name, m := parseMacro(definition); w.pin(name) == nil {
			w.macros[name] = m
			w.write("#define ", definition, "\n")
		}
	}
	for _, pin := range u.Pins {
		if pin.Value != "" {
			w.write("#define ", pin.head(), " ", pin.Value, "\n")
		}
	}
	for _, file := range u.Files {
		w.enter(file)
	}
	return w
}

func (w *walker) write(parts ...string) {
	for _, part := range parts {
		if w.text != nil {
			w.text.WriteString(part)
		}
	}
}

func (w *walker) enter(h *Header) {
	if w.visits[h.File]++; w.visits[h.File] > maxVisits || w.depth > maxIncludeDepth {
		return
	}
	w.depth++
	defer func() { w.depth-- }()
	w.reading.take(h.Path, h.File, Top)

	// For each branch: whether it is taken, and whether it or one before it was.
	taken, settled := make([]bool, len(h.Branches)), make([]bool, len(h.Branches))
	isTaken := func(branch int) bool { return branch == Top || taken[branch] }
	out := cursor{w: w, h: h}
	line, branch := 1, 0
	for i := range h.Directives {
		d := &h.Directives[i]
		if isTaken(h.BranchAt(line)) {
			out.copy(line, d.Line-1)
		}
		line = d.EndLine + 1
		if branch < len(h.Branches) && h.Branches[branch].Line == d.Line {
			b := &h.Branches[branch]
			isOpen := isTaken(b.Parent) && (b.Previous == Top || !settled[b.Previous])
			if isOpen && b.Previous == Top {
				w.steer(h, branch)
			}
			taken[branch] = isOpen && w.holds(h, b.Condition)
			if settled[branch] = taken[branch] || !isOpen; taken[branch] {
				w.reading.take(h.Path, h.File, branch)
			}
			branch++
		} else if isTaken(h.BranchAt(d.Line)) && w.obey(h, d, &out) {
			out.copy(d.Line, d.EndLine)
		}
	}
	if isTaken(h.BranchAt(line)) {
		out.copy(line, h.Len())
	}
}

// obey carries a directive out, and reports whether it belongs in the text.
func (w *walker) obey(h *Header, d *Directive, out *cursor) bool {
	switch {
	case d.Name == "define" || d.Name == "undef":
		name, m := parseMacro(d.Operand)
		if w.macros[name] = m; d.Name == "undef" {
			delete(w.macros, name)
		}
		pin := w.pin(name)
		return pin == nil || pin.Value == ""
	case d.IsInclude():
		header := w.find(h, d.Operand)
		if header != nil {
			w.enter(header)
			out.next = 0
		}
		return header == nil && strings.ContainsAny(d.Operand, `"<`)
	case d.Name == "pragma" && d.Operand == "once":
		w.visits[h.File] = maxVisits
		return false
	case d.Name == "error":
		return w.depth == 1 && h.BranchAt(d.Line) == Top && len(h.Branches) == 0
	}
	// A stray #endif stays, for the parser to refuse.
	isStray := d.Name == "endif" && !slices.ContainsFunc(h.Branches, func(b Branch) bool { return b.Line < d.Line })
	return d.Name != "endif" && d.Name != "warning" || isStray
}

func (w *walker) find(from *Header, operand string) *Header {
	include, ok := directive.Header(operand)
	if !ok {
		include, ok = directive.Header(strings.Join(w.expand(from, operand), ""))
	}
	if !ok {
		return nil
	}
	return w.Find(from, include)
}

func (w *walker) expand(h *Header, code string) []string {
	e := expander{lookup: w.lookup, hasInclude: func(operand string) bool {
		include, ok := directive.Header(operand)
		return ok && w.Find(h, include) != nil
	}}
	return e.expand(slices.Collect(tokens(code)))
}

func (w *walker) holds(h *Header, condition string) bool { return isTrue(w.expand(h, condition)) }

func (w *walker) lookup(name string) *macro {
	switch pin := w.pin(name); {
	case pin == nil:
		return w.macros[name]
	case pin.Value == "":
		return nil
	default:
		return &macro{isFunction: pin.IsFunction, body: pin.Value}
	}
}

// A cursor writes one file's lines on their own line numbers.
type cursor struct {
	w    *walker
	h    *Header
	next int // the line that the text is at, or 0 if it is in another file
}

func (c *cursor) copy(from, to int) {
	if c.w.text == nil || !slices.ContainsFunc(c.h.lines[min(from-1, to):to], func(line string) bool { return line != "" }) {
		return
	}
	// A gap is filled with empty lines, since a #line may not lie among a macro's arguments.
	if c.next == 0 {
		c.w.write(LineDirective(from, c.h.Path))
	} else {
		c.w.write(strings.Repeat("\n", from-c.next))
	}
	for _, line := range c.h.lines[from-1 : to] {
		c.w.write(line, "\n")
	}
	c.next = to + 1
}

// LineDirective returns the #line that puts the next line in its place. It goes
// by way of another file, since cppcheck ignores a step back within one.
func LineDirective(line int, path string) string {
	return fmt.Sprintf("#line 1 \"<between>\"\n#line %d \"%s\"\n", line, strings.NewReplacer(`"`, "", "\n", "").Replace(path))
}
