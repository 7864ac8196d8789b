// Package symbol reads which names preprocessed C and C++ define and use.
package symbol

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/text/sets"
)

// A Table lists what a C translation unit defines and which names each
// definition mentions. It is read from preprocessed text without parsing types,
// so it errs, and must only ever err towards more definitions and more uses.
type Table struct {
	Definitions []Definition
}

// A Definition is a function with its body or a variable with its initializer.
type Definition struct {
	Name string
	Uses []string

	// Exported says that other units may import it.
	Exported bool

	// Doubtful says that they perhaps cannot, for reasons that are not recorded here.
	Doubtful bool

	// System says that it lies in a system header, where no analysis starts.
	System bool

	// In C++, Signature tells overloads apart, and a member of a Class can be
	// used only by code that has the class among its sorted Mentions.
	Signature, Class string
	Mentions         []string
}

// ID is equal for the definitions that a linker would take for one.
func (d *Definition) ID() string { return cmp.Or(d.Signature, d.Name) }

// CanUse reports whether code could use a definition whose name it has.
func (d *Definition) CanUse(other *Definition) bool {
	return other.Class == "" || sets.Has(d.Mentions, other.Class)
}

// A scanner reads the top level of a translation unit.
type scanner struct {
	rest        []token
	definitions []Definition
	declared    map[string]bool // names that may be of a function or a global
	statics     map[string]bool // functions that were declared static
	constTypes  map[string]bool // names that may be of a const type
	oldStyle    []token         // the last head like "int f(a) int a"
}

// Scan reads the output of "clang -E".
func Scan(preprocessed string) (*Table, error) {
	tokens, err := tokenize(preprocessed)
	if err != nil {
		return nil, err
	}
	s := &scanner{rest: tokens, declared: map[string]bool{}, statics: map[string]bool{}, constTypes: map[string]bool{}}
	for len(s.rest) > 0 {
		if err := s.declaration(); err != nil {
			return nil, err
		}
	}
	for i := range s.definitions {
		d := &s.definitions[i]
		d.Uses = slices.DeleteFunc(slices.Clone(d.Uses), func(name string) bool { return !s.declared[name] || name == d.Name })
		// Copies, so that the whole text is not kept alive.
		d.Name = strings.Clone(d.Name)
		for j, name := range d.Uses {
			d.Uses[j] = strings.Clone(name)
		}
	}
	return &Table{s.definitions}, nil
}

// declaration reads up to a semicolon or the end of a function.
func (s *scanner) declaration() error {
	var head, inner []token // outside and inside braces
	depth, assigns := 0, false
	for len(s.rest) > 0 {
		t := s.rest[0]
		switch {
		case isAnnotation(t.text) && len(s.rest) > 1 && s.rest[1].text == "(":
			s.rest = s.rest[1:]
			if _, ok := s.group("(", ")"); !ok {
				return errUnreadable
			}
			continue
		case t.text == "{":
			body, ok := s.group("{", "}")
			if !ok {
				return errUnreadable
			}
			if len(head) == 0 {
				return s.function(s.oldStyle, body)
			}
			if last := head[len(head)-1].text; depth == 0 && !assigns && (last == ")" || last == "]") {
				return s.function(head, body)
			}
			head, inner = append(head, token{text: "{}"}), append(inner, body...)
			continue
		case t.text == ";":
			s.rest = s.rest[1:]
			s.statement(head, inner, assigns)
			return nil
		case t.text == "}":
			return errUnreadable
		case t.text == "=" && depth == 0:
			assigns = true
		}
		depth += nesting(t)
		head, s.rest = append(head, t), s.rest[1:]
	}
	if len(head) > 0 {
		return errUnreadable
	}
	return nil
}

// group takes the tokens from an opening bracket to its partner.
func (s *scanner) group(open, end string) ([]token, bool) {
	depth := 0
	for i, t := range s.rest {
		switch t.text {
		case open:
			depth++
		case end:
			depth--
		}
		if depth == 0 {
			group := s.rest[:i+1]
			s.rest = s.rest[i+1:]
			return group, true
		}
	}
	return nil, false
}

func nesting(t token) int {
	switch t.text {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	}
	return 0
}

func (s *scanner) function(head, body []token) error {
	names := functionNames(head)
	if len(names) == 0 {
		return errUnreadable
	}
	uses := s.uses(head, body)
	for _, name := range names {
		s.declared[name] = true
		s.definitions = append(s.definitions, Definition{
			Name: name, Uses: uses, System: body[0].system,
			// Clang offers only what the main file defines.
			Exported: !body[0].included && !isStatic(head),
			Doubtful: len(names) > 1 || s.statics[name],
		})
	}
	return nil
}

// statement takes a declaration that ends in a semicolon.
func (s *scanner) statement(head, inner []token, assigns bool) {
	functions := functionNames(head)
	for i, t := range head {
		if t.isName {
			s.declared[t.text] = true
		}
		if t.text == ")" && len(functions) > 0 && startsDeclaration(textAt(head, i+1)) {
			s.oldStyle = head
		}
	}
	switch {
	case has(head, "typedef"):
		if s.mayBeConst(head) {
			for _, name := range namesIn(head) {
				s.constTypes[name] = true
			}
		}
	case assigns:
		uses := s.uses(head, inner)
		// Clang imports the values of constants only.
		exported := !isStatic(head) && s.mayBeConst(head) && slices.ContainsFunc(head, func(t token) bool { return t.text == "=" && !t.included })
		for _, name := range variableNames(head) {
			s.definitions = append(s.definitions, Definition{Name: name, Uses: uses, Exported: exported, Doubtful: true})
		}
	case len(functions) > 0 && isStatic(head):
		for _, name := range functions {
			s.statics[name] = true
		}
	case len(functions) == 0 && has(head, "extern") && s.mayBeConst(head):
		// Clang imports every constant that is declared, used or not.
		s.definitions = append(s.definitions, Definition{Uses: namesIn(head)})
	}
}

func startsDeclaration(word string) bool { return word != "" && isWordByte(word[0]) }

// uses lists the names in some code, but for those of members.
func (s *scanner) uses(parts ...[]token) []string {
	var names []string
	for _, tokens := range parts {
		external := false
		for i, t := range tokens {
			external = t.text == "extern" || external && t.text != ";"
			if before := textAt(tokens, i-1); !t.isName || before == "->" || before == "." && textAt(tokens, i-2) != "." {
				continue
			}
			names = append(names, t.text)
			// A block may declare a name too, or call one that nothing declares.
			if external || textAt(tokens, i+1) == "(" {
				s.declared[t.text] = true
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// functionNames finds "name(" and "(name)(", but not the "type (*" of a pointer.
func functionNames(head []token) []string {
	var names []string
	for i, t := range head {
		plain := textAt(head, i+1) == "(" && textAt(head, i+2) != "*"
		wrapped := textAt(head, i-1) == "(" && textAt(head, i+1) == ")" && (textAt(head, i+2) == "(" || textAt(head, i+2) == ")")
		if t.isName && (plain || wrapped) {
			names = append(names, t.text)
		}
	}
	return names
}

// variableNames finds the name before each "=", or all candidates where
// parentheses hide it.
func variableNames(head []token) []string {
	var names, candidates []string
	depth, inValue, hidden := 0, false, false
	for _, t := range head {
		depth += nesting(t)
		switch {
		case t.text == "," && depth == 0:
			candidates, inValue, hidden = nil, false, false
		case inValue:
		case t.text == "=" && depth == 0:
			names, inValue = append(names, candidates...), true
		case t.text == "(":
			hidden = true
		case t.isName && hidden:
			candidates = append(candidates, t.text)
		case t.isName && depth == 0:
			candidates = []string{t.text}
		}
	}
	return names
}

// mayBeConst disregards the "const" of a function's parameters.
func (s *scanner) mayBeConst(head []token) bool {
	depth := 0
	for i, t := range head {
		depth += nesting(t)
		isConst := t.text == "const" || t.text == "__const" || t.text == "constexpr"
		afterPointer := slices.Contains([]string{"*", "volatile", "restrict", "__restrict"}, textAt(head, i-1))
		if isConst && (depth == 0 || afterPointer) || depth == 0 && (s.constTypes[t.text] || strings.Contains(t.text, "typeof")) {
			return true
		}
	}
	return false
}

// isStatic disregards the "static" of a parameter like "int a[static 4]".
func isStatic(head []token) bool {
	end := slices.IndexFunc(head, func(t token) bool { return t.text == "[" })
	if end < 0 {
		end = len(head)
	}
	return has(head[:end], "static")
}

func has(tokens []token, text string) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.text == text })
}

func namesIn(tokens []token) []string {
	var names []string
	for _, t := range tokens {
		if t.isName {
			names = append(names, t.text)
		}
	}
	return names
}

func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}
