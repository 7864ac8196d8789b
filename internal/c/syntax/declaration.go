package syntax

import "strings"

// atDeclaration tells a declaration from an expression without knowing the
// types: "a b", "a *b =" and "A(b) *c" make no sense as expressions.
func (p *parser) atDeclaration() bool {
	first := p.peek(0)
	if first.kind != word {
		return false
	}
	if isTypeWord(first.text) || isAttribute(first.text) {
		return true
	}
	next := 1
	if p.peek(1).text == "(" {
		if !IsUpper(first.text) && !isCleanupWord(first.text) || IsLoopName(first.text) {
			return p.peek(2).text == "*" && p.peek(4).text == ")" && p.peek(5).text == "(" // a pointer to a function
		}
		next = closing(p.tokens, p.at+1) + 1 - p.at
		if isCleanupWord(first.text) && p.peek(next).kind == word && !isStatementWord(p.peek(next).text) {
			return true
		}
	} else if p.peek(1).kind == word {
		return true
	}
	for p.peek(next).text == "*" || isQualifier(p.peek(next).text) {
		next++
	}
	after := p.peek(next + 1)
	return next > 1 && p.peek(next).kind == word && !isStatementWord(p.peek(next).text) &&
		(after.text == "=" || after.text == ";" || after.text == "," || after.text == "[" || after.kind == word)
}

// declaration reads one Declare statement for each declared variable.
func (p *parser) declaration(s *Stmt) {
	var shared Variable
	for more := true; more && !p.failed; more = p.accept(",") {
		start := p.at
		for t := p.peek(0); t.text != "=" && t.text != "," && t.text != ";" && nesting(t) >= 0 && t.kind != endOfText; t = p.peek(0) {
			if isStatementWord(t.text) {
				p.failed = true
				return
			} else if nesting(t) > 0 {
				p.skipBrackets()
			} else {
				p.take()
			}
		}
		d := p.newStmt(Declare, &p.tokens[start])
		d.Variable = variableOf(p.tokens[start:p.at])
		v := &d.Variable
		if len(s.List) == 0 {
			shared = *v
		}
		v.Static, v.Cleanup, v.Const, v.Integer = shared.Static, v.Cleanup || shared.Cleanup, shared.Const, shared.Integer && !v.Pointer
		if p.accept("=") {
			d.Expr = p.assignment()
		}
		d.End = p.lastEnd()
		s.List = append(s.List, d)
	}
	p.expect(";")
}

// variableOf reads a declarator with the specifiers before it.
func variableOf(tokens []token) (v Variable) {
	for i := 0; i < len(tokens); i++ {
		t := &tokens[i]
		hasArguments := i+2 < len(tokens) && tokens[i+1].text == "(" && tokens[i+2].text != "*"
		switch {
		case t.text == "*":
			v.Pointer = true
		case t.text == "(" && i+1 < len(tokens) && tokens[i+1].text == "*":
		case nesting(t) > 0:
			last := closing(tokens, i)
			v.Array = v.Array || t.text == "["
			for _, inner := range tokens[i:last] {
				v.Cleanup = v.Cleanup || inner.text == "cleanup" || inner.text == "__cleanup__"
			}
			i = last
		case t.kind != word:
		case t.text == "const":
			v.Const = v.Const || !v.Pointer
		case t.text == "static" || t.text == "extern":
			v.Static = true
		case isCleanupWord(t.text) && (hasArguments || i == 0 && len(tokens) > 2):
			v.Cleanup = true
		case isIntegerWord(t.text):
			v.Integer = true
		case isTypeWord(t.text) || hasArguments:
		case v.Name != "" && i == len(tokens)-1 && i > 1 && (strings.HasSuffix(t.text, "UNUSED") || strings.HasSuffix(t.text, "_unused")):
		default:
			v.Name = t.text
		}
	}
	v.Integer = v.Integer && !v.Pointer
	return v
}

func isIntegerWord(text string) bool {
	switch text {
	case "char", "short", "int", "long", "unsigned", "bool", "size_t", "ssize_t", "off_t", "u8", "u16", "u32", "u64", "u_int":
		return true
	}
	return strings.HasSuffix(text, "_t") && (strings.HasPrefix(text, "int") || strings.HasPrefix(text, "uint"))
}

// isCleanupWord knows the usual names of cleanup attributes, whose macros may
// lie outside the repository.
func isCleanupWord(text string) bool {
	bare := strings.ToLower(strings.TrimLeft(text, "_"))
	isCleanup := strings.HasPrefix(bare, "cleanup_") && !strings.HasSuffix(bare, "_t")
	return isCleanup || strings.HasPrefix(text, "g_auto") || strings.HasSuffix(bare, "autofree") || text == "__free" || text == "__cleanup"
}

// IsLoopName reports whether a macro is named like the head of a loop.
func IsLoopName(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "foreach") || strings.Contains(name, "for_") || strings.Contains(name, "_each") || strings.HasSuffix(name, "_iter")
}
