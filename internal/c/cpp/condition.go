package cpp

import (
	"strconv"
	"strings"
)

// An expression is the rest of a condition whose macros are expanded. What is
// malformed counts as 0: a compiler will say so, and this only chooses a branch.
type expression struct {
	rest  []string
	depth int
}

const maxNesting = 200

var precedence = map[string]int{
	"?": 1, "||": 2, "&&": 3, "|": 4, "^": 5, "&": 6, "==": 7, "!=": 7, "<": 8, ">": 8, "<=": 8, ">=": 8,
	"<<": 9, ">>": 9, "+": 10, "-": 10, "*": 11, "/": 11, "%": 11,
}

func isTrue(expanded []string) bool { return (&expression{rest: expanded}).above(0) != 0 }

func (e *expression) next() (token string) {
	if len(e.rest) > 0 {
		token, e.rest = e.rest[0], e.rest[1:]
	}
	return token
}

// above evaluates the operators that bind more tightly than a precedence.
func (e *expression) above(lowest int) int64 {
	e.depth++
	defer func() { e.depth-- }()
	left := e.operand()
	for len(e.rest) > 0 && precedence[e.rest[0]] > lowest {
		operator := e.next()
		if operator != "?" {
			left = apply(operator, left, e.above(precedence[operator]))
			continue
		}
		then := e.above(0)
		e.next()
		if otherwise := e.above(0); left == 0 {
			then = otherwise
		}
		left = then
	}
	return left
}

func (e *expression) operand() int64 {
	const tightest = 11
	if e.depth > maxNesting {
		e.rest = nil
	}
	switch token := e.next(); token {
	case "(":
		value := e.above(0)
		e.next()
		return value
	case "!":
		return number(e.above(tightest) == 0)
	case "-":
		return -e.above(tightest)
	case "+":
		return e.above(tightest)
	case "~":
		return ^e.above(tightest)
	case "true":
		return 1
	default:
		return literal(token)
	}
}

func literal(token string) int64 {
	if quoted, ok := strings.CutPrefix(token, "'"); ok {
		r, _, _, _ := strconv.UnquoteChar(quoted, '\'')
		return int64(r)
	}
	// A value past the range comes back as the largest, which compares as it should.
	value, _ := strconv.ParseInt(strings.TrimRight(strings.ReplaceAll(token, "'", ""), "uUlL"), 0, 64)
	return value
}

func apply(operator string, a, b int64) int64 {
	switch operator {
	case "||":
		return number(a != 0 || b != 0)
	case "&&":
		return number(a != 0 && b != 0)
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "==", "!=":
		return number(a == b == (operator == "=="))
	case "<", ">=":
		return number(a < b == (operator == "<"))
	case ">", "<=":
		return number(a > b == (operator == ">"))
	case "<<":
		return a << (b & 63)
	case ">>":
		return a >> (b & 63)
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	}
	switch {
	case b == 0:
		return 0
	case operator == "/":
		return a / b
	}
	return a % b
}

func number(is bool) int64 {
	if is {
		return 1
	}
	return 0
}
