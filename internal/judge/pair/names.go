package pair

// What the names of a function stand for: its variables' definitions and, from
// a call, its parameters' arguments.

import (
	"slices"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// A value is what a statement assigns to a variable.
type value struct {
	spot
	terms     []string // as tokens
	isElement bool     // the variable takes each of its elements in turn
}

// definitionsOf returns the first few values of a variable or constant, which
// may be the file's.
func (s *scope) definitionsOf(name string) []value {
	if s.declares(name) || s.name == "" {
		return firstFew(s.defined()[name])
	}
	return s.file.scope(-1).definitionsOf(name)
}

// declares reports whether a name is a parameter or is assigned in the scope.
func (s *scope) declares(name string) bool {
	_, ok := s.defined()[name]
	return ok
}

func (s *scope) defined() map[string][]value {
	if s.definitions != nil {
		return s.definitions
	}
	s.definitions = map[string][]value{}
	for _, name := range s.parameters() {
		s.definitions[name] = nil
	}
	syntax := s.file.goSyntax()
	for _, i := range s.statements {
		assignments := syntax.assignments[i]
		if !syntax.parses {
			assignments = assignmentsIn(s.file.tokens(i))
		}
		for _, a := range assignments {
			s.definitions[a.name] = append(s.definitions[a.name], value{spot{s, i}, a.tokens, a.isElement})
		}
	}
	return s.definitions
}

// An assignment gives a name a value.
type assignment struct {
	name      string
	tokens    []string
	isElement bool
}

// assignmentsIn finds the assignments and the macro that a statement holds.
func assignmentsIn(tokens []string) (found []assignment) {
	if len(tokens) > 3 && tokens[0] == "#" && tokens[1] == "define" {
		return []assignment{{name: tokens[2], tokens: tokens[3:]}}
	}
	for i, name := range tokens {
		isField := i > 0 && (tokens[i-1] == "." || tokens[i-1] == ">")
		if !source.IsName(name) && !isWord(name) || isField || !isAssignment(tokens[i+1:]) {
			continue
		}
		start := i + 1 + slices.Index(tokens[i+1:], "=") + 1
		end := start
		for end < len(tokens) && tokens[end] != "," && tokens[end] != ";" && !isCloser(tokens[end]) {
			end = skip(tokens, end)
		}
		if start < end {
			found = append(found, assignment{name: name, tokens: tokens[start:end]})
		}
	}
	return found
}

// parameters returns the names of a function's receiver, which is empty if it
// has none, and of its parameters.
func (s *scope) parameters() []string {
	if s.name == "" {
		return nil
	}
	header := s.file.tokens(s.statements[0])
	names, from := []string{""}, 0
	if len(header) > 2 && header[0] == "func" && header[1] == "(" {
		names[0], from = header[2], skip(header, 1)
	}
	open := slices.Index(header[from:], "(")
	if open < 0 {
		return names
	}
	for _, parameter := range listAt(header, from+open) {
		if s.file.Language == source.Go {
			parameter = parameter[:min(len(parameter), 1)] // the name comes first
		}
		names = append(names, spot{}.expressionIn(parameter).anchor)
	}
	return names
}

// bindingsFrom returns the arguments of each call by which a function reaches
// this one, directly or through a helper that only one side has.
func (s *scope) bindingsFrom(caller *scope) []values {
	return remember(&s.bindings, caller, func() []values {
		all := s.calledBy(caller)
		for _, helper := range firstFew(s.file.callersOf(s.bareName())) {
			if !helper.isOneSided() {
				continue
			}
			for _, outer := range helper.calledBy(caller) {
				for _, inner := range s.calledBy(helper) {
					for name, argument := range inner {
						inner[name], _ = view{own: helper, other: caller, bound: outer}.resolve(argument, nil)
					}
					all = append(all, inner)
				}
			}
		}
		return firstFew(all)
	})
}

func (s *scope) calledBy(caller *scope) (calls []values) {
	for _, i := range firstFew(caller.holding(s.bareName())) {
		tokens := spot{caller, i}.whole()
		at := slices.Index(tokens, s.bareName())
		if caller.isHeader(i) {
			continue
		}
		// A function that is passed on gets arguments that nobody sees.
		bound := values{}
		if at+1 < len(tokens) && tokens[at+1] == "(" {
			start, _ := operandAround(tokens, at)
			arguments := append([][]string{tokens[start:at]}, listAt(tokens, at+1)...)
			for j, name := range s.parameters() {
				if j < len(arguments) {
					bound[name] = termsOf(arguments[j])
				}
			}
		}
		calls = append(calls, bound)
	}
	return calls
}

// callsAnywhere reports whether a name is that of a function which the scope calls.
func (s *scope) callsAnywhere(name string) bool {
	return slices.ContainsFunc(firstFew(s.holding(name)), func(i int) bool { return s.calls(i, name) })
}

// throughCalls returns the relations of two functions of which one calls the
// other, on either side: code was extracted, inlined or handed over.
func throughCalls(a, b *scope) (relations []relation) {
	bindings := func(helper, caller *scope) (all []values) {
		for _, version := range append(caller.namesakes(), caller) {
			all = append(all, helper.bindingsFrom(version)...)
		}
		return all
	}
	for _, bound := range bindings(a, b) {
		relations = append(relations, relation{view{a, b, bound}, view{own: b, other: a}})
	}
	for _, bound := range bindings(b, a) {
		relations = append(relations, relation{view{own: a, other: b}, view{b, a, bound}})
	}
	return relations
}
