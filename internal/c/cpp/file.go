// Package cpp knows which lines of C a preprocessor reads.
//
// A [File] is a text's directives and conditional branches. A [Reading] says
// which files and branches one compilation took: it comes from a real
// preprocessor's output (output.go), or from following the directives here
// (walk.go), which needs no compiler and can be steered into a branch
// (steer.go). An [Outline] is what remains of a reading without the comments,
// dead branches and unused macros: code with the same outline has the same
// findings, on lines that the outline maps.
package cpp

import (
	"slices"
	"strings"
)

// A File is the text of a source or header. Lines count from 1.
type File struct {
	Directives []Directive
	Branches   []Branch // by their start

	lines    []string
	code     []string // the lines with blanks for comments, cut after the last token
	branchOf []int32  // of each line
	hasBody  bool

	// renumbers says that it has a #line, after which a reported line is not its own.
	renumbers bool
}

// A Directive is a preprocessor's line, with those that continue it.
type Directive struct {
	Line, EndLine int
	Name          string // such as "define"
	Operand       string // without comments
}

// Top is the branch of the lines that no conditional encloses.
const Top = -1

// A Branch is the lines between two directives of one conditional.
type Branch struct {
	Line      int    // of the directive that opens it
	Parent    int    // the branch around the conditional, or Top
	Previous  int    // the conditional's branch before this one, or Top
	Condition string // as #if takes it; "1" for #else

	// InArguments says that it starts inside parentheses. If those are a
	// macro's, its tokens come out on the macro's line.
	InArguments bool

	// IsGuard marks the "#ifndef X, #define X" around a whole header.
	IsGuard bool
}

// Parse reads a text whose lines end in line feeds.
func Parse(text string) *File {
	f := &File{lines: strings.Split(text, "\n"), code: strings.Split(blankComments(text), "\n")}
	f.branchOf = make([]int32, len(f.lines))
	current, last := Top, byte(0)
	var depth int
	var depths []int // of parentheses, at each open conditional
	for i := 0; i < len(f.code); i++ {
		f.code[i] = strings.TrimRight(f.code[i], " \t\f\v\r"+string(rune(inComment)))
		f.branchOf[i] = int32(current)
		if !strings.HasPrefix(trim(f.code[i]), "#") {
			depth, last = f.scanCode(f.code[i], depth, last)
			continue
		}
		d := f.directiveAt(i)
		f.Directives = append(f.Directives, d)
		f.renumbers = f.renumbers || d.Name == "line" || d.Name == "" && d.Operand != ""
		next, around := current, current
		switch {
		case d.opens():
			next, depths = f.addBranch(d, current, Top, depth), append(depths, depth)
		case current != Top && d.continues():
			around, depth = f.Branches[current].Parent, depths[len(depths)-1]
			next = f.addBranch(d, around, current, depth)
		case current != Top && d.Name == "endif":
			around, depths = f.Branches[current].Parent, depths[:len(depths)-1]
			next = around
		}
		for line := d.Line; line <= d.EndLine; line++ {
			f.branchOf[line-1] = int32(around)
		}
		current, i = next, d.EndLine-1
	}
	f.markGuard()
	return f
}

// scanCode follows the parentheses of a line, and notices a function's body.
func (f *File) scanCode(code string, depth int, last byte) (int, byte) {
	for i := 0; i < len(code); i++ {
		switch c := code[i]; c {
		case ' ', '\t':
			continue
		case '"', '\'':
			i = literalEnd(code, i) - 1
		case '(':
			depth++
		case ')':
			depth = max(depth-1, 0)
		case '{':
			f.hasBody = f.hasBody || last == ')'
		}
		last = code[i]
	}
	return depth, last
}

func (f *File) directiveAt(i int) Directive {
	var text strings.Builder
	end := i
	for ; ; end++ {
		code := strings.TrimRight(f.code[end], " \t\r"+string(rune(inComment)))
		part, spliced := strings.CutSuffix(code, `\`)
		text.WriteString(part)
		// A comment that runs over a line's end carries the directive with it.
		after := slices.IndexFunc(f.code[end+1:], func(line string) bool { return line != "" })
		carried := after >= 0 && f.code[end+1+after][0] == inComment
		if f.code[end] = code; end+1 == len(f.code) || !spliced && !carried {
			break
		}
	}
	name, operand := identifier(trim(strings.ReplaceAll(text.String(), string(rune(inComment)), " "))[1:])
	return Directive{Line: i + 1, EndLine: end + 1, Name: name, Operand: trim(operand)}
}

func (d *Directive) opens() bool { return d.Name == "if" || d.Name == "ifdef" || d.Name == "ifndef" }

func (d *Directive) continues() bool { return d.Name == "else" || strings.HasPrefix(d.Name, "elif") }

func (d *Directive) isConditional() bool { return d.opens() || d.continues() || d.Name == "endif" }

// IsInclude reports whether the directive reads another file.
func (d *Directive) IsInclude() bool {
	return d.Name == "include" || d.Name == "include_next" || d.Name == "import"
}

func (f *File) addBranch(d Directive, parent, previous, depth int) int {
	condition := d.Operand
	switch name, _ := identifier(d.Operand); d.Name {
	case "ifdef", "elifdef":
		condition = "defined " + name
	case "ifndef", "elifndef":
		condition = "!defined " + name
	case "else":
		condition = "1"
	}
	f.Branches = append(f.Branches, Branch{Line: d.Line, Parent: parent, Previous: previous, Condition: condition, InArguments: depth > 0})
	return len(f.Branches) - 1
}

func (f *File) markGuard() {
	if len(f.Directives) < 3 || len(f.Branches) == 0 || f.Directives[1].Name != "define" {
		return
	}
	name, _ := identifier(f.Directives[1].Operand)
	isOnly := !slices.ContainsFunc(f.Branches[1:], func(b Branch) bool { return b.Parent == Top })
	f.Branches[0].IsGuard = isOnly && f.Branches[0].Condition == "!defined "+name && f.Directives[len(f.Directives)-1].Name == "endif"
}

// BranchAt returns the innermost branch around a line. A conditional's own
// directives lie in the branch around it.
func (f *File) BranchAt(line int) int {
	if line < 1 || line > len(f.branchOf) {
		return Top
	}
	return int(f.branchOf[line-1])
}

// first returns the first branch of a branch's conditional.
func (f *File) first(branch int) int {
	for f.Branches[branch].Previous != Top {
		branch = f.Branches[branch].Previous
	}
	return branch
}

// IsPlain reports whether a branch is read whenever its file is.
func (f *File) IsPlain(branch int) bool { return branch == Top || f.Branches[branch].IsGuard }

// Opening returns the directive that opens a branch and, for an #else, the one
// that opens its conditional.
func (f *File) Opening(branch int) string {
	b := f.Branches[branch]
	text := strings.Join(strings.Fields(strings.TrimSuffix(f.code[b.Line-1], `\`)), " ")
	if b.Previous != Top && b.Condition == "1" {
		text += " of " + f.Opening(b.Previous)
	}
	return text
}

// HasBody reports whether the file seems to define a function.
func (f *File) HasBody() bool { return f.hasBody }

// Len returns the number of lines.
func (f *File) Len() int { return len(f.lines) }
