package program

import (
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// mostConfigurations is how many ways through its preprocessor conditionals a function is read in.
const mostConfigurations = 3

// A Function is a definition or a prototype.
type Function struct {
	*syntax.Function
	Source *Source

	read      sync.Once
	signature syntax.Signature
	build     sync.Once
	graph     *flow.Graph
	branches  int

	effects  memo[question, Effect]
	frees    memo[question, []Freed]
	results  memo[int, Result]
	acquires memo[int, bool]
}

// A question is about one parameter, and may follow so many calls.
type question struct{ param, depth int }

// Signature returns what the function's head says.
func (f *Function) Signature() syntax.Signature {
	f.read.Do(func() { f.signature = f.Function.Signature() })
	return f.signature
}

// Graph returns the function with the first branch of each preprocessor conditional.
func (f *Function) Graph() *flow.Graph {
	f.build.Do(func() { f.graph, f.branches = f.graphOf(0) })
	return f.graph
}

// Graphs returns the function in each of its configurations.
func (f *Function) Graphs() []*flow.Graph {
	graphs := []*flow.Graph{f.Graph()}
	for branch := 1; branch < min(f.branches, mostConfigurations); branch++ {
		graph, _ := f.graphOf(branch)
		graphs = append(graphs, graph)
	}
	return graphs
}

func (f *Function) graphOf(branch int) (*flow.Graph, int) {
	body, branches := f.Parse(f.Source.expansion, branch)
	return flow.Build(f.Signature().Params, body, f.Source.neverReturns), branches
}

// expansion returns the macro of a name if it hides something that the rules
// must see. Any other is best judged by its name, like a function.
func (s *Source) expansion(name string) *syntax.Macro {
	return s.macros.get(name, func() *syntax.Macro {
		if _, isStandard := library[name]; isStandard || name == "NULL" || VerbOf(name).IsLock() {
			return nil
		}
		for _, sym := range s.visible(name) {
			if m := sym.macro; m != nil && (m.IsNumber() || m.AssignsArgument() && !syntax.IsLoopName(name) || s.hides(m, 3)) {
				return m
			}
		}
		return nil
	})
}

// hides reports whether a macro holds a jump, a cleanup attribute, a lock or the program's end.
func (s *Source) hides(m *syntax.Macro, depth int) bool {
	isAssertion := strings.Contains(strings.ToLower(m.Name), "assert")
	for _, word := range m.Words() {
		if isFlowWord(word) || !isAssertion && m.Callable && (library[word].ends || VerbOf(word).IsLock()) {
			return true
		}
		if depth > 0 && word != m.Name && !isAssertion &&
			slices.ContainsFunc(s.visible(word), func(sym symbol) bool { return sym.macro != nil && s.hides(sym.macro, depth-1) }) {
			return true
		}
	}
	return false
}

// isFlowWord reports whether a word in a macro changes the paths of the code that uses it.
func isFlowWord(word string) bool {
	return word == "return" || word == "goto" || word == "continue" || word == "cleanup" || word == "__cleanup__"
}

// isNoReturnWord reports whether a specifier says that a function never returns.
func isNoReturnWord(word string) bool {
	word = strings.ToLower(word)
	return strings.Contains(word, "noreturn") || strings.Contains(word, "no_return") || strings.HasPrefix(word, "__dead")
}

func (s *Source) neverReturns(name string) bool {
	return s.noReturn.get(name, func() bool { return s.ends(name, 3) })
}

func (s *Source) ends(name string, depth int) bool {
	if known, ok := library[name]; ok || depth == 0 {
		return known.ends
	}
	var declared *Function
	for _, sym := range s.visible(name) {
		if sym.macro != nil {
			// A macro that only adds its caller's place to a call.
			if words := sym.macro.Words(); len(words) > 0 && words[0] != name && s.ends(words[0], depth-1) {
				return true
			}
			continue
		}
		if slices.ContainsFunc(sym.function.Signature().Words, s.marksNoReturn) {
			return true
		}
		if declared == nil || sym.function.Body > 0 {
			declared = sym.function
		}
	}
	if declared != nil && declared.Body == 0 && soundsFatal(name) {
		declared = s.define(declared)
	}
	if declared != nil && declared.FinalCall != "" && declared.Source.ends(declared.FinalCall, depth-1) {
		return true
	}
	return isFatal(name)
}

func (s *Source) marksNoReturn(word string) bool {
	return isNoReturnWord(word) || (word[0] == '_' || syntax.IsUpper(word)) && slices.ContainsFunc(s.visible(word), func(sym symbol) bool {
		return sym.macro != nil && slices.ContainsFunc(sym.macro.Words(), isNoReturnWord)
	})
}

// A Callee is what a call's name stands for in one file.
type Callee struct {
	Name string
	Verb Verb

	standard   *standard
	isMacro    bool
	prototype  *Function
	definition func() *Function
}

// Callee looks up what a node calls.
func (s *Source) Callee(n *flow.Node) *Callee {
	if n.Indirect {
		return &Callee{Name: n.Callee, Verb: VerbOf(n.Callee), definition: func() *Function { return nil }}
	}
	return s.callees.get(n.Callee, func() *Callee {
		c := &Callee{Name: n.Callee, Verb: VerbOf(n.Callee)}
		if known, ok := library[n.Callee]; ok {
			c.standard = &known
		}
		for _, sym := range s.visible(n.Callee) {
			c.isMacro = c.isMacro || sym.macro != nil
			if sym.function != nil && (c.prototype == nil || c.prototype.Body == 0 && sym.function.Body > 0) {
				c.prototype = sym.function
			}
		}
		c.definition = sync.OnceValue(func() *Function {
			switch {
			case c.standard != nil || c.prototype == nil:
				return nil
			case c.prototype.Body > 0:
				return c.prototype
			}
			return s.define(c.prototype)
		})
		return c
	})
}

// Definition returns the callee's body, or nil if it was not found.
func (c *Callee) Definition() *Function { return c.definition() }

// IsStandard reports whether the callee belongs to the C library.
func (c *Callee) IsStandard() bool { return c.standard != nil }

// ReturnsPointer reports whether the callee is declared to return one.
func (c *Callee) ReturnsPointer() bool { return c.prototype != nil && c.prototype.Signature().Pointer }

// IsMacro reports whether a macro has the callee's name.
func (c *Callee) IsMacro() bool { return c.isMacro || c.prototype == nil && syntax.IsUpper(c.Name) }

// IsDefinedIn reports whether the callee's body lies in a file.
func (c *Callee) IsDefinedIn(s *Source) bool {
	return c.prototype != nil && c.prototype.Body > 0 && c.prototype.Source == s
}
