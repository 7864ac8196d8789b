package cpp

import (
	"slices"
	"strings"
)

// A macro is a definition: its parameters, if it has any, and its body.
type macro struct {
	isFunction bool
	parameters []string
	body       string
}

// parseMacro reads what follows "#define".
func parseMacro(definition string) (name string, m *macro) {
	name, rest := identifier(definition)
	m = &macro{body: rest}
	if list, ok := strings.CutPrefix(rest, "("); ok {
		list, m.body, _ = strings.Cut(list, ")")
		m.isFunction, m.parameters = true, strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	}
	return name, m
}

// maxExpansions ends the expansion of macros that multiply each other.
const maxExpansions = 2000

// An expander replaces the macros in a condition or a computed include.
type expander struct {
	lookup     func(name string) *macro
	hasInclude func(operand string) bool
	active     []string // the macros being expanded, which do not expand again
	count      int
}

func (e *expander) expand(in []string) (out []string) {
	for len(in) > 0 {
		name := in[0]
		in = in[1:]
		var m *macro
		if isName(name) && e.count < maxExpansions && !slices.Contains(e.active, name) {
			m = e.lookup(name)
		}
		isCall := len(in) > 0 && in[0] == "("
		var arguments [][]string
		switch {
		case name == "defined" && len(in) > 0:
			if arguments = [][]string{in[:1]}; isCall {
				arguments, in = cutArguments(in)
			} else {
				in = in[1:]
			}
			out = append(out, truth(e.lookup(strings.Join(arguments[0], "")) != nil))
		case m == nil && isName(name) && isCall:
			// A macro of the compiler or of a system header.
			arguments, in = cutArguments(in)
			out = append(out, truth(name == "__has_include" && e.hasInclude(strings.Join(arguments[0], ""))))
		case m == nil || m.isFunction && !isCall:
			out = append(out, name)
		default:
			if m.isFunction {
				arguments, in = cutArguments(in)
			}
			e.count++
			body := e.substitute(m, arguments)
			e.active = append(e.active, name)
			out = append(out, e.expand(body)...)
			e.active = e.active[:len(e.active)-1]
		}
	}
	return out
}

func (e *expander) substitute(m *macro, arguments [][]string) (out []string) {
	body := slices.Collect(tokens(m.body))
	for i, token := range body {
		replacement, before := []string{token}, body[max(i-1, 0)]
		if n := slices.Index(m.parameters, token); n >= 0 && n < len(arguments) {
			replacement = arguments[n]
			if before == "#" {
				replacement = []string{`"` + strings.Join(replacement, "") + `"`}
			} else if before != "##" && body[min(i+1, len(body)-1)] != "##" {
				replacement = e.expand(replacement)
			}
		}
		switch {
		case token == "#" || token == "##":
		case before == "##" && len(out) > 0 && len(replacement) > 0:
			out[len(out)-1] += replacement[0]
			out = append(out, replacement[1:]...)
		default:
			out = append(out, replacement...)
		}
	}
	return out
}

// cutArguments splits the parenthesised list with which some tokens start.
func cutArguments(in []string) (arguments [][]string, rest []string) {
	depth, start := 0, 1
	for i, token := range in {
		switch {
		case token == "(":
			depth++
		case token == ")" && depth == 1:
			return append(arguments, in[start:i]), in[i+1:]
		case token == ")":
			depth--
		case token == "," && depth == 1:
			arguments, start = append(arguments, in[start:i]), i+1
		}
	}
	return append(arguments, in[start:]), nil
}

func truth(is bool) string {
	if is {
		return "1"
	}
	return "0"
}
