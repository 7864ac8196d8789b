package syntax

import (
	"slices"
	"strings"
	"sync"
)

// A Macro is one #define.
type Macro struct {
	Name     string
	Callable bool // it takes arguments

	text   string // what follows the name
	read   sync.Once
	params []string
	body   []token
}

func newMacro(definition string) *Macro {
	s := scanner{text: definition, inDirective: true}
	name := s.next()
	if name.kind != word {
		return nil
	}
	rest := definition[s.at:]
	return &Macro{Name: name.text, Callable: strings.HasPrefix(rest, "("), text: rest}
}

func (m *Macro) tokens() []token {
	m.read.Do(func() {
		m.body = tokensOf(m.text)
		if !m.Callable {
			return
		}
		last := closing(m.body, 0)
		for _, param := range splitAtCommas(m.body[1:max(last, 1)]) {
			if len(param) > 0 {
				m.params = append(m.params, strings.Replace(param[0].text, "...", "__VA_ARGS__", 1))
			}
		}
		m.body = m.body[last+1:]
	})
	return m.body
}

// Text returns the macro's parameters and body as they are written.
func (m *Macro) Text() string { return m.text }

// Words lists the names and keywords in the macro's body, without its parameters.
func (m *Macro) Words() (words []string) {
	for _, t := range m.tokens() {
		if t.kind == word && !slices.Contains(m.params, t.text) {
			words = append(words, t.text)
		}
	}
	return words
}

// IsNumber reports whether the macro stands for a number, or for its negative.
func (m *Macro) IsNumber() bool {
	body := m.tokens()
	return !m.Callable && len(body) <= 4 && slices.ContainsFunc(body, func(t token) bool { return t.kind == number }) &&
		!slices.ContainsFunc(body, func(t token) bool { return t.kind != number && !strings.Contains("(-)", t.text) })
}

// AssignsArgument reports whether the macro assigns to one of its arguments.
func (m *Macro) AssignsArgument() bool {
	body := m.tokens()
	for i, t := range body {
		rest := body[i+1:]
		if len(rest) > 0 && rest[0].text == ")" {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].text == "=" && slices.Contains(m.params, t.text) && (i == 0 || body[i-1].text != "->" && body[i-1].text != ".") {
			return true
		}
	}
	return false
}

// Macros returns the macro that a name is to be replaced by, or nil.
type Macros func(name string) *Macro

const (
	deepestExpansion = 6
	mostExpanded     = 50_000 // tokens added to one function
)

type expander struct {
	macros Macros
	active []*Macro
	added  int
}

// expand appends tokens to out, with the chosen macros replaced.
func (e *expander) expand(out, tokens []token) []token {
	for i := 0; i < len(tokens); i++ {
		use := tokens[i]
		isCall := i+1 < len(tokens) && tokens[i+1].text == "("
		macro := e.macroAt(use, isCall)
		if macro == nil {
			out = append(out, use)
			continue
		}
		var args []token
		if macro.Callable {
			last := closing(tokens, i+1)
			args, use.end, i = tokens[i+2:max(last, i+2)], tokens[last].end, last
		}
		body := macro.substitute(use, args)
		e.added += len(body) + 1
		e.active = append(e.active, macro)
		out = e.expand(out, body)
		e.active = e.active[:len(e.active)-1]
	}
	return out
}

func (e *expander) macroAt(t token, isCall bool) *Macro {
	// Asking about every variable would cost more than all else.
	if t.kind != word || !isCall && t.text[0] != '_' && !IsUpper(t.text) && !strings.Contains(t.text, "auto") {
		return nil
	}
	macro := e.macros(t.text)
	if macro == nil || macro.Callable && !isCall || len(e.active) >= deepestExpansion || e.added > mostExpanded || slices.Contains(e.active, macro) {
		return nil
	}
	return macro
}

func (m *Macro) substitute(use token, args []token) (out []token) {
	body, parts := m.tokens(), splitAtCommas(args)
	for i, t := range body {
		t.pos, t.end, t.expanded = use.pos, use.end, true
		piece := []token{t}
		if param := slices.Index(m.params, t.text); param >= len(parts) {
			piece = nil
		} else if param >= 0 {
			piece = parts[param]
			if param == len(m.params)-1 { // it takes all that are left
				piece = args[cap(args)-cap(piece):]
			}
		}
		switch {
		case t.text == "#" || t.text == "##":
		case len(out) > mostExpanded:
			return out
		case i > 0 && body[i-1].text == "#":
			t.kind, t.text = quoted, `""`
			out = append(out, t)
		case i > 0 && body[i-1].text == "##" && len(piece) > 0 && len(out) > 0 && out[len(out)-1].kind == word:
			out[len(out)-1].text += piece[0].text
			out = append(out, piece[1:]...)
		default:
			out = append(out, piece...)
		}
	}
	return out
}
