package pair

// Which part of its statement a finding is about. A refactoring rewrites
// statements freely, but has to keep that part or lose the defect.

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// An expression is a call, an element, a field or an operation.
type expression struct {
	spot
	anchor    string   // the callee, array, field or operator
	terms     []string // all its names and literals
	arguments []string // those after the anchor
	isWritten bool     // it is assigned to, and the value is among its terms

	// pointedAt is the argument that the finding is at, if that is a call's.
	pointedAt *expression
}

// expression returns the flagged expression. A leak's is the allocation, since
// the exit at which it shows says nothing about what leaks.
func (s *site) expression() *expression {
	if s.flagged != nil {
		return s.flagged
	}
	switch origin, leaks := s.allocation(); {
	case s.statement < 0:
		s.flagged = &expression{spot: s.spot()}
	case leaks:
		s.flagged = origin.expressionOf(origin.terms, 0)
	case s.Column == 0:
		s.flagged = s.spot().expressionIn(s.spot().whole())
	default:
		s.flagged = s.spot().expressionOf(s.spot().whole(), s.token)
	}
	return s.flagged
}

// expressionOf returns the expression around one of the tokens.
func (s spot) expressionOf(tokens []string, at int) *expression {
	start, end := operandAround(tokens, at)
	e := s.expressionIn(tokens[start:end])
	switch {
	case start == end && (tokens[at] == "=" || isWord(tokens[at])): // an assignment or a keyword
		return s.expressionIn(tokens)
	case start == end:
		e = s.operationAt(tokens, at)
	case isAssignment(tokens[end:]):
		e.isWritten, e.terms, e.arguments = true, termsOf(tokens[start:]), append(e.arguments, termsOf(tokens[end:])...)
		return e
	case slices.ContainsFunc(tokens[start:end], isOpener):
		return e
	}
	// Some tools point at an argument where the call is at fault.
	if open := openerBefore(tokens, start); open > 0 && tokens[open] == "(" && source.IsName(tokens[open-1]) {
		start, end = operandAround(tokens, open)
		call := s.expressionIn(tokens[start:end])
		call.pointedAt = e
		return call
	}
	return e
}

// expressionIn takes all the tokens for one expression. Its anchor is the last
// name outside brackets.
func (s spot) expressionIn(tokens []string) *expression {
	e := &expression{spot: s, terms: termsOf(tokens)}
	for i := 0; i < len(tokens); i = skip(tokens, i) {
		if source.IsName(tokens[i]) {
			e.anchor, e.arguments = tokens[i], termsOf(tokens[i+1:])
		}
	}
	return e
}

// operationAt returns an operator with the operands beside it.
func (s spot) operationAt(tokens []string, at int) *expression {
	isSign := func(i int) bool { return len(tokens[i]) == 1 && strings.Contains("+-*/%&|^<>=!~", tokens[i]) }
	start, end := at, at+1
	for end < len(tokens) && isSign(end) {
		end++
	}
	if start > 0 && tokens[start-1] != "," && !isOpener(tokens[start-1]) {
		start, _ = operandAround(tokens, start-1)
	}
	if end < len(tokens) && !isCloser(tokens[end]) {
		_, end = operandAround(tokens, end)
	}
	return &expression{spot: s, anchor: tokens[at], terms: termsOf(tokens[start:end]), arguments: termsOf(tokens[at:end])}
}

// operandAround returns the chain of names, calls, indexes and fields that a
// token is part of. It is empty at an operator or a keyword.
func operandAround(tokens []string, at int) (start, end int) {
	if isCloser(tokens[at]) && openerBefore(tokens, at) >= 0 {
		at = openerBefore(tokens, at)
	}
	// A chain shows only from its start, so walk up to the token, and into the
	// brackets that hold it.
	for start <= at {
		end = operandEnd(tokens, start)
		switch {
		case end == start || end <= at:
			start = max(end, start+1)
		case openerBefore(tokens, at) >= start:
			start = openerBefore(tokens, at) + 1
		default:
			return start, end
		}
	}
	return at, at
}

// operandEnd returns where the chain ends that starts at a token.
func operandEnd(tokens []string, start int) int {
	if !isTerm(tokens[start]) && tokens[start] != "(" {
		return start
	}
	end := skip(tokens, start)
	for end < len(tokens) {
		rest := tokens[end:]
		switch {
		case isOpener(rest[0]):
			end = skip(tokens, end)
		case len(rest) > 1 && rest[0] == ".":
			end = skip(tokens, end+1)
		case len(rest) > 2 && (rest[0]+rest[1] == "->" || rest[0]+rest[1] == "::"):
			end = skip(tokens, end+2)
		default:
			return end
		}
	}
	return end
}

// skip returns the place after a token or, if it is a bracket, after its match.
func skip(tokens []string, at int) int {
	for depth := 0; at < len(tokens); at++ {
		if isOpener(tokens[at]) {
			depth++
		} else if isCloser(tokens[at]) {
			depth--
		}
		if depth <= 0 {
			return at + 1
		}
	}
	return at
}

// openerBefore returns the innermost bracket that is open at a token, or -1.
func openerBefore(tokens []string, at int) int {
	for depth, i := 0, at-1; i >= 0; i-- {
		if isCloser(tokens[i]) {
			depth++
		} else if isOpener(tokens[i]) {
			depth--
		}
		if depth < 0 {
			return i
		}
	}
	return -1
}

// listAt returns the items between the bracket at a token and its match.
func listAt(tokens []string, open int) (items [][]string) {
	start, end := open+1, skip(tokens, open)-1
	for i := start; i < end; i = skip(tokens, i) {
		if tokens[i] == "," {
			items, start = append(items, tokens[start:i]), i+1
		}
	}
	if start < end {
		items = append(items, tokens[start:end])
	}
	return items
}

// isAssignment reports whether the tokens start with "=" or ":=".
func isAssignment(tokens []string) bool {
	return len(tokens) > 1 && (tokens[0] == "=" && tokens[1] != "=" || tokens[0]+tokens[1] == ":=")
}

func isOpener(token string) bool { return token == "(" || token == "[" || token == "{" }
func isCloser(token string) bool { return token == ")" || token == "]" || token == "}" }
func isWord(token string) bool   { return token[0] >= 'a' && token[0] <= 'z' }

func isLiteral(token string) bool {
	return token != "" && strings.IndexByte("0123456789\"'`", token[0]) >= 0
}
func isTerm(token string) bool { return source.IsName(token) || isLiteral(token) }

// termsOf returns the names and literals among tokens, each once.
func termsOf(tokens []string) (terms []string) {
	seen := make(map[string]bool, len(tokens))
	for _, token := range tokens {
		if isTerm(token) && token != "_" && !seen[token] {
			terms, seen[token] = append(terms, token), true
		}
	}
	return terms
}
