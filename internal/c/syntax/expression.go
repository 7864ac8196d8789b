package syntax

import "strings"

const (
	commaPrecedence = 1 + iota
	assignPrecedence
	choicePrecedence
)

// precedence returns 0 for a token that is no infix operator.
func precedence(t *token) int {
	if t.kind != sign {
		return 0
	}
	switch t.text {
	case ",":
		return commaPrecedence
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
		return assignPrecedence
	case "?":
		return choicePrecedence
	case "||":
		return 4
	case "&&":
		return 5
	case "|":
		return 6
	case "^":
		return 7
	case "&":
		return 8
	case "==", "!=":
		return 9
	case "<", ">", "<=", ">=":
		return 10
	case "<<", ">>":
		return 11
	case "+", "-":
		return 12
	case "*", "/", "%":
		return 13
	}
	return 0
}

func (p *parser) newExpr(kind ExprKind, t *token) *Expr {
	if len(p.exprs) == 0 {
		p.exprs = make([]Expr, min((len(p.tokens)-p.at)/2+2, 128))
	}
	e := &p.exprs[0]
	p.exprs = p.exprs[1:]
	e.Kind, e.Text, e.Pos, e.End, e.Expanded = kind, t.text, t.pos, t.end, t.expanded
	return e
}

// extend starts an expression whose first operand has been read.
func (p *parser) extend(x *Expr, kind ExprKind, operator *token) *Expr {
	e := p.newExpr(kind, operator)
	e.X, e.Pos = x, min(x.Pos, e.Pos)
	p.depth++
	p.failed = p.failed || p.depth > deepest
	return e
}

func (p *parser) expression() *Expr { return p.binary(commaPrecedence) }
func (p *parser) assignment() *Expr { return p.binary(assignPrecedence) }

func (p *parser) binary(lowest int) *Expr {
	depth := p.depth
	x := p.unary()
	for level := precedence(p.peek(0)); level >= lowest && !p.failed; level = precedence(p.peek(0)) {
		x = p.extend(x, Binary, p.take())
		switch level {
		case assignPrecedence:
			x.Kind, x.Y = Assign, p.assignment()
		case choicePrecedence:
			x.Kind, x.Y, x.Z = Choice, p.expressionUpTo(":"), p.assignment()
		default:
			x.Y = p.binary(level + 1)
		}
		x.End = p.lastEnd()
	}
	p.depth = depth
	return x
}

func (p *parser) unary() *Expr {
	depth := p.depth
	p.depth++
	p.failed = p.failed || p.depth > deepest
	e := p.postfix(p.operand())
	p.depth = depth
	return e
}

func (p *parser) operand() *Expr {
	t := p.peek(0)
	if p.failed {
		return p.newExpr(Unknown, t)
	}
	switch t.text {
	case "(":
		return p.parenthesized()
	case "{":
		return p.aggregate()
	case "!", "~", "-", "+", "*", "&", "++", "--":
		e := p.newExpr(Unary, p.take())
		e.X, e.End = p.unary(), p.lastEnd()
		return e
	case "__extension__":
		p.take()
		return p.unary()
	case "sizeof", "_Alignof", "offsetof", "_Generic":
		e := p.newExpr(Unknown, p.take())
		if p.peek(0).text == "(" {
			p.skipBrackets()
		} else {
			p.unary()
		}
		e.End = p.lastEnd()
		return e
	}
	switch {
	case t.kind == number || t.kind == quoted && t.text[0] == '\'':
		return p.newExpr(Number, p.take())
	case t.kind == quoted || t.kind == word && p.peek(1).kind == quoted:
		// Macros such as PRIu64 stand among the pieces of a string.
		e := p.newExpr(String, p.take())
		for p.peek(0).kind == quoted || p.peek(0).kind == word {
			e.End = p.take().end
		}
		return e
	case t.kind == word && !isStatementWord(t.text):
		return p.newExpr(Name, p.take())
	}
	p.failed = true
	return p.newExpr(Unknown, t)
}

func (p *parser) parenthesized() *Expr {
	if p.atCast() {
		p.skipBrackets()
		return p.unary()
	}
	open := p.take()
	if p.peek(0).text == "{" {
		e := p.newExpr(BlockExpr, open)
		e.Block = p.statement()
		p.expect(")")
		return e
	}
	e := p.expression()
	p.expect(")")
	return e
}

// atCast reports whether the parentheses that come next hold a type.
func (p *parser) atCast() bool {
	first, second := p.peek(1), p.peek(2)
	switch {
	case first.kind != word || first.text == "sizeof":
		return false
	case isTypeWord(first.text) || isAttribute(first.text) || second.kind == word:
		return true
	case second.text == "*":
		return p.peek(3).text == ")" || p.peek(3).text == "*" && p.peek(4).text == ")" || isQualifier(p.peek(3).text)
	case second.text == "(" && IsUpper(first.text):
		return p.peek(4).text == ")" && p.peek(5).text == "*" && p.peek(6).text == ")" // STACK_OF(X) *
	case second.text != ")":
		return false
	}
	switch after := p.peek(3); after.text {
	case "(", "{", "!", "~":
		return true
	case "&", "*", "-":
		return strings.HasSuffix(first.text, "_t") || strings.HasSuffix(first.text, "Ptr")
	default:
		return after.kind != sign && after.kind != endOfText
	}
}

func (p *parser) aggregate() *Expr {
	e := p.newExpr(Aggregate, p.take())
	for !p.failed && !p.accept("}") {
		for p.peek(0).text == "." || p.peek(0).text == "[" { // a designator
			p.accept(".")
			p.skipBrackets()
		}
		p.accept("=")
		e.List = append(e.List, p.assignment())
		p.accept(",")
	}
	e.End = p.lastEnd()
	return e
}

func (p *parser) postfix(x *Expr) *Expr {
	for !p.failed {
		switch t := p.peek(0); t.text {
		case "(":
			x = p.extend(x, Call, p.take())
			x.Expanded = x.X.Expanded
			for !p.failed && !p.accept(")") {
				x.List = append(x.List, p.argument())
				p.accept(",")
			}
		case "[":
			x = p.extend(x, Index, p.take())
			x.Y = p.expression()
			p.expect("]")
		case ".", "->":
			p.take()
			x = p.extend(x, Member, p.take())
			if t.text == "->" {
				x.Kind = Arrow
			}
		case "++", "--":
			x = p.extend(x, Unary, p.take())
		default:
			return x
		}
		x.End = p.lastEnd()
	}
	return x
}

// argument tolerates what only a macro takes, such as a type or an operator.
func (p *parser) argument() *Expr {
	start := p.at
	e := p.assignment()
	if next := p.peek(0).text; !p.failed && (next == "," || next == ")") {
		return e
	}
	p.at = start
	for t := p.peek(0); t.text != "," && nesting(t) >= 0 && t.kind != endOfText; t = p.peek(0) {
		p.skipBrackets()
	}
	p.failed = p.depth > deepest || p.peek(0).text != "," && p.peek(0).text != ")"
	return p.newExpr(Unknown, &p.tokens[start])
}
