package syntax

import "sync"

// deepest bounds the nesting of statements and expressions, and so the stack
// of whoever walks the tree.
const deepest = 400

type parser struct {
	tokens []token // the last is endOfText
	at     int
	depth  int
	failed bool // in the current statement
	exprs  []Expr
	stmts  []Stmt
}

var tokenBuffers = sync.Pool{New: func() any { return new([2][]token) }}

// Parse returns the function's body. Of each preprocessor conditional in it, it
// reads the branch with the given index, or the last. It also returns the
// most branches that one of them has.
func (f *Function) Parse(macros Macros, branch int) (body *Stmt, branches int) {
	buffers := tokenBuffers.Get().(*[2][]token)
	defer tokenBuffers.Put(buffers)
	config := configuration{branch: branch, most: 1}
	s := scanner{text: f.file.Text[:f.End], at: int(f.Body)}
	written := buffers[0][:0]
	for t := s.next(); t.kind != endOfText; t = s.next() {
		if t.kind == directive {
			config.follow(&s, t.text)
		} else {
			written = append(written, t)
		}
	}
	e := expander{macros: macros}
	p := parser{tokens: append(e.expand(buffers[1][:0], written), token{pos: f.End, end: f.End})}
	buffers[0], buffers[1] = written, p.tokens
	return p.statement(), config.most
}

func (p *parser) peek(ahead int) *token { return &p.tokens[min(p.at+ahead, len(p.tokens)-1)] }

func (p *parser) take() *token {
	t := p.peek(0)
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

func (p *parser) accept(text string) bool {
	found := p.tokens[p.at].text == text
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.failed = true
	}
}

// skipBrackets moves past the bracket that closes the next token.
func (p *parser) skipBrackets() { p.at = min(closing(p.tokens, p.at)+1, len(p.tokens)-1) }

func (p *parser) lastEnd() Pos { return p.tokens[max(p.at-1, 0)].end }

func (p *parser) newStmt(kind StmtKind, first *token) *Stmt {
	if len(p.stmts) == 0 {
		p.stmts = make([]Stmt, min((len(p.tokens)-p.at)/8+2, 64))
	}
	s := &p.stmts[0]
	p.stmts = p.stmts[1:]
	s.Kind, s.Pos, s.Expanded = kind, first.pos, first.expanded
	return s
}

func (p *parser) statement() *Stmt {
	start, outerFailed := p.at, p.failed
	s := p.newStmt(Sequence, p.peek(0))
	p.depth++
	p.failed = p.depth > deepest
	if !p.failed {
		p.fill(s)
	}
	p.depth--
	if p.failed {
		p.at = start
		p.skipStatement()
		*s = Stmt{Kind: Opaque, Pos: s.Pos}
	}
	s.End, p.failed = p.lastEnd(), outerFailed
	return s
}

// skipStatement moves past a semicolon or a block, or up to the end of the enclosing one.
func (p *parser) skipStatement() {
	for t := p.peek(0); t.kind != endOfText && t.text != "}"; t = p.peek(0) {
		if nesting(t) > 0 {
			p.skipBrackets()
		} else {
			p.take()
		}
		if t.text == ";" || t.text == "{" {
			return
		}
	}
}

func (p *parser) fill(s *Stmt) {
	switch first := p.take(); first.text {
	case ";":
	case "{":
		s.Kind = Block
		for p.peek(0).kind != endOfText && !p.accept("}") {
			s.List = append(s.List, p.statement())
		}
	case "if":
		s.Kind, s.Expr, s.Body = If, p.condition(), p.body()
		if p.accept("else") {
			s.Else = p.body()
		}
	case "while":
		s.Kind, s.Expr, s.Body = Loop, p.condition(), p.body()
	case "switch":
		s.Kind, s.Expr, s.Body = Switch, p.condition(), p.body()
	case "do":
		s.Kind, s.Body = DoWhile, p.body()
		p.expect("while")
		s.Expr = p.condition()
		p.accept(";")
	case "for":
		p.expect("(")
		s.Kind, s.List = Loop, []*Stmt{p.body()}
		s.Expr, s.Step, s.Body = p.expressionUpTo(";"), p.expressionUpTo(")"), p.body()
	case "case":
		s.Kind, s.Expr = Case, p.binary(choicePrecedence)
		if p.accept("...") {
			p.binary(choicePrecedence)
			s.Expr = p.newExpr(Unknown, first)
		}
		p.expect(":")
	case "default":
		s.Kind = Case
		p.expect(":")
	case "goto":
		s.Kind, s.Label = Goto, p.take().text
		p.expect(";")
	case "break":
		s.Kind = Break
		p.accept(";")
	case "continue":
		s.Kind = Continue
		p.accept(";")
	case "return":
		s.Kind, s.Expr = Return, p.expressionUpTo(";")
	case "", "asm", "__asm", "__asm__", "else":
		p.failed = true
	default:
		p.at--
		p.fillUnmarked(s)
	}
}

// body reads the statement that another governs, with its labels.
func (p *parser) body() *Stmt {
	if p.failed {
		return nil
	}
	s := p.statement()
	if s.Kind != Label && s.Kind != Case {
		return s
	}
	labelled := &Stmt{Kind: Sequence, Pos: s.Pos, List: []*Stmt{s}}
	for s.Kind == Label || s.Kind == Case {
		s = p.statement()
		labelled.List = append(labelled.List, s)
	}
	return labelled
}

// fillUnmarked reads a statement that no keyword announces.
func (p *parser) fillUnmarked(s *Stmt) {
	first, second := p.peek(0), p.peek(1)
	switch {
	case first.kind == word && second.text == ":":
		s.Kind, s.Label = Label, first.text
		p.at += 2
	case first.kind == word && isStatementWord(second.text), first.text == "[" && second.text == "[":
		// A macro that needs no semicolon, or an attribute.
		p.skipBrackets()
	case p.atDeclaration():
		p.declaration(s)
	default:
		s.Kind, s.Expr = Simple, p.expression()
		if p.accept(";") || p.failed || p.peek(0).text == "}" {
			return
		}
		isCall := s.Expr.Kind == Call && s.Expr.X.Kind == Name
		if isCall && IsLoopName(s.Expr.X.Text) || (isCall || s.Expr.Kind == Name) && p.peek(0).text == "{" {
			s.Kind, s.Body = Each, p.body()
		} else if !isCall {
			p.failed = true
		}
	}
}

func (p *parser) condition() *Expr {
	p.expect("(")
	e := p.expression()
	p.expect(")")
	return e
}

// expressionUpTo reads an expression, if there is one, and the sign that ends it.
func (p *parser) expressionUpTo(end string) *Expr {
	if p.accept(end) {
		return nil
	}
	e := p.expression()
	p.expect(end)
	return e
}

func isStatementWord(text string) bool {
	switch text {
	case "if", "for", "while", "do", "switch", "return", "goto", "break", "continue", "case", "default":
		return true
	}
	return false
}
