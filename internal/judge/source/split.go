package source

import (
	"cmp"
	"slices"
	"strings"
)

// endOfFunction stands for a function's closing brace, where leaks are reported.
const endOfFunction = "}"

// A splitter gathers tokens into statements and follows the blocks around them.
type splitter struct {
	file      *File
	pending   []token
	directive bool    // pending is a preprocessor line
	branches  []state // at each open #if
	cutHeader string  // the function whose parameters a directive interrupted
	state
}

// state is where the splitter stands.
type state struct {
	block    *block
	function int32
	parens   int
	control  int32 // an if, else or loop whose body comes next, or -1
}

// A block is an open brace or, in YAML, a key with lines indented below it.
type block struct {
	outer      *block
	guard      int32
	parens     int // that were open outside
	indent     int
	isFunction bool
}

func newSplitter(file *File) *splitter {
	return &splitter{file: file, state: state{block: &block{guard: -1, indent: -1}, function: -1, control: -1}}
}

func (p *splitter) split(s *scanner) {
	for t := s.next(); t.text != ""; t = s.next() {
		switch {
		case p.directive && t.text == "\n":
			p.endDirective()
		case p.directive:
			p.pending = append(p.pending, t)
		case p.file.Language == C:
			p.addC(t)
		case p.file.Language == Go:
			p.addGo(t)
		case p.file.Language == YAML:
			p.addYAML(t)
		default:
			p.addScript(t)
		}
	}
	p.flush()
}

func (p *splitter) addC(t token) {
	if p.first() == "else" && t.text != "if" && t.text != "\n" && len(p.pending) == 1 {
		p.control = p.flush()
	}
	switch {
	case t.text == "\n":
		if p.endsMacroCall(t) {
			p.flush()
		}
	case t.text == "#":
		if p.function < 0 && p.parens == 1 {
			p.cutHeader = cmp.Or(p.cutHeader, cFunctionName(append(slices.Clip(p.pending), token{text: ")"})))
		}
		p.flush()
		p.directive, p.pending = true, append(p.pending, t)
	case t.text == ";" && p.parens == 0:
		p.cutHeader = ""
		p.flush()
	case t.text == ":" && p.function >= 0 && p.parens == 0 && !p.inScopeOperator(t) && (p.first() == "case" || len(p.pending) == 1):
		p.pending = append(p.pending, t)
		p.flush()
	default:
		p.addBracketed(t)
		if t.text == ")" && p.parens == 0 && slices.Contains([]string{"if", "else", "for", "while", "switch"}, p.first()) {
			p.control = p.flush()
		}
	}
}

// endsMacroCall reports whether a macro that needs no semicolon stands alone
// outside functions: after it comes a blank line, and no body.
func (p *splitter) endsMacroCall(lineEnd token) bool {
	rest := p.file.Text[lineEnd.offset:]
	return p.function < 0 && p.parens == 0 && p.last() == ")" && p.first() == strings.ToUpper(p.first()) &&
		strings.HasPrefix(rest, "\n\n") && p.file.Text[lineEnd.offset-1] != '\n' && !strings.HasPrefix(strings.TrimLeft(rest, " \t\n"), "{")
}

func (p *splitter) inScopeOperator(t token) bool {
	return strings.Contains(p.file.Text[max(t.offset-1, 0):min(t.offset+2, len(p.file.Text))], "::")
}

func (p *splitter) addGo(t token) {
	switch {
	case t.text == "(" && len(p.pending) == 1 && slices.Contains([]string{"import", "const", "var", "type"}, p.first()):
		p.flush() // each declaration of a group is a statement
	case t.text == "\n":
		if last := p.last(); p.parens == 0 && last != "" && (len(last) > 1 || !strings.Contains("+-*/%&|^<>=!.", last) || p.endsInStep()) {
			p.flush()
		}
	case t.text == ";" && p.parens == 0:
		p.flush()
	case t.text == "{" && (p.last() == "interface" || p.last() == "struct") && strings.HasPrefix(p.file.Text[t.offset:], "{}"):
		p.pending = append(p.pending, t)
	case t.text == "}" && p.last() == "{":
		p.pending = append(p.pending, t)
	default:
		p.addBracketed(t)
	}
}

// endsInStep reports whether the pending tokens end in ++ or --.
func (p *splitter) endsInStep() bool {
	n := len(p.pending)
	return n > 1 && p.pending[n-2].text == p.last() && (p.last() == "+" || p.last() == "-")
}

func (p *splitter) addBracketed(t token) {
	switch t.text {
	case "{":
		p.open(p.functionName(), 0)
		p.cutHeader = ""
		return
	case "}":
		p.close(t)
		return
	case "(", "[":
		p.parens++
	case ")", "]":
		p.parens = max(p.parens-1, 0)
		p.dropComma()
	}
	p.pending = append(p.pending, t)
}

// addScript splits at line ends and semicolons. A brace opens a block only
// where it starts a shell function.
func (p *splitter) addScript(t token) {
	switch {
	case t.text == "\n" && p.function < 0 && p.shellFunctionName() != "" && strings.HasPrefix(p.file.Text[t.offset:], "\n{"):
	case t.text == "\n" || t.text == ";":
		p.flush()
	case t.text == "{" && p.function < 0 && p.shellFunctionName() != "":
		p.open(p.shellFunctionName(), 0)
	case t.text == "{" && len(p.pending) == 0, t.text == "{" && p.function >= 0 && p.file.Text[t.offset-1] == ' ' && p.endsLine(t):
		p.open("", 0)
	case t.text == "}" && len(p.pending) == 0:
		p.close(t)
	default:
		p.pending = append(p.pending, t)
	}
}

func (p *splitter) endsLine(t token) bool { return strings.HasPrefix(p.file.Text[t.offset+1:], "\n") }

func (p *splitter) column(t token) int {
	return t.offset - int(p.file.lineStarts[p.file.lineOf(t.offset)-1])
}

// addYAML makes each line a statement and a block, which holds the lines
// indented below it. The dash of an item is left out: it moves between keys.
func (p *splitter) addYAML(t token) {
	switch {
	case t.text == "\n" && len(p.pending) > 0:
		p.open(p.jobName(), p.column(p.pending[0]))
	case t.text == "\n", len(p.pending) == 0 && strings.HasPrefix(p.file.Text[t.offset:], "- "):
	case len(p.pending) == 0:
		for column := p.column(t); p.block.indent >= column; {
			p.pop()
		}
		fallthrough
	default:
		p.pending = append(p.pending, t)
	}
}

// endDirective gives each branch of an #if the same start, since each may open
// the same block.
func (p *splitter) endDirective() {
	name := ""
	if len(p.pending) > 1 {
		name = p.pending[1].text
	}
	control := p.control
	p.flush()
	p.directive, p.control = false, control
	switch last := len(p.branches) - 1; {
	case strings.HasPrefix(name, "if"):
		p.branches = append(p.branches, p.state)
	case strings.HasPrefix(name, "el") && last >= 0:
		p.state = p.branches[last]
	case name == "endif" && last >= 0:
		p.branches = p.branches[:last]
	}
}

// open starts a block under the pending tokens, which is a function if it is named.
func (p *splitter) open(function string, indent int) {
	if function != "" {
		p.function = int32(len(p.file.Functions))
		p.file.Functions = append(p.file.Functions, Function{Name: function, Start: len(p.file.Statements)})
	}
	guard := p.control
	if len(p.pending) > 0 {
		guard = p.flush()
	} else if guard < 0 {
		guard = p.block.guard
	}
	p.block = &block{outer: p.block, guard: guard, parens: p.parens, indent: indent, isFunction: function != ""}
	p.parens, p.control = 0, -1
}

func (p *splitter) close(t token) {
	p.flush()
	if p.block.isFunction {
		p.pending = append(p.pending, token{endOfFunction, t.offset})
		p.flush()
	}
	p.pop()
}

func (p *splitter) pop() {
	if p.block.isFunction {
		p.function = -1
	}
	if p.block.outer != nil {
		p.parens, p.block = p.block.parens, p.block.outer
	}
	p.control = -1
}

// flush ends the pending statement and returns its index, or -1 if it is empty.
func (p *splitter) flush() int32 {
	if p.file.Language != YAML {
		p.dropComma()
	}
	f, guard := p.file, p.block.guard
	if p.control >= 0 {
		guard, p.control = p.control, -1
	}
	if len(p.pending) == 0 {
		return -1
	}
	statement := Statement{Function: p.function, Guard: guard, first: int32(len(f.offsets)), isImport: p.isImport()}
	var code strings.Builder
	for i, t := range p.pending {
		if i > 0 {
			code.WriteString(separator)
		}
		code.WriteString(strings.ReplaceAll(t.text, separator, " "))
		f.offsets = append(f.offsets, int32(t.offset))
	}
	statement.Code, p.pending = code.String(), p.pending[:0]
	f.Statements = append(f.Statements, statement)
	if p.function >= 0 {
		f.Functions[p.function].End = len(f.Statements)
	}
	return int32(len(f.Statements) - 1)
}

// dropComma removes the comma that a formatter puts after a list's last item.
func (p *splitter) dropComma() {
	if p.last() == "," {
		p.pending = p.pending[:len(p.pending)-1]
	}
}

func (p *splitter) first() string {
	if len(p.pending) == 0 {
		return ""
	}
	return p.pending[0].text
}

func (p *splitter) last() string {
	if len(p.pending) == 0 {
		return ""
	}
	return p.pending[len(p.pending)-1].text
}
