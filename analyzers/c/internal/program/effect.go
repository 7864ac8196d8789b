package program

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// deepest is how many calls a question follows. Counting them also ends recursion.
const deepest = 3

// An Effect is what a callee may do with one argument, on any of its paths.
type Effect struct {
	May     Deeds
	Members []string // the names of what it may release through the argument
}

// Deeds is a set of things done with an argument. With none, it is only read.
type Deeds uint8

// The deeds.
const (
	Unseen   Deeds = 1 << iota // it goes to code that was not found
	Keeps                      // it is stored
	Releases                   // it is given up
	Returns                    // the result may point into it
	Exposes                    // the result may be one of its members
	Writes                     // through it
	Follows                    // it is dereferenced, and never tested
	Needs                      // the same, before anything else is decided
)

// Has reports whether the effect includes any of some deeds.
func (e Effect) Has(deeds Deeds) bool { return e.May&deeds != 0 }

// OnlyReads reports whether the argument is sure to be left as it is.
func (e Effect) OnlyReads() bool { return e.May&^(Follows|Needs) == 0 }

// Effect returns what the callee may do with an argument of a call.
func (c *Callee) Effect(call *flow.Node, arg int) Effect { return c.effect(call, arg, deepest) }

func (c *Callee) effect(call *flow.Node, arg, depth int) Effect {
	if c.standard != nil {
		return Effect{May: c.standard.deeds(call, arg)}
	}
	if depth > 0 {
		if f := c.Definition(); f != nil && arg < len(f.Graph().Params) && f.Graph().Params[arg].Name != "" {
			effect := f.effects.get(question{arg, depth}, func() Effect { return f.effectOn(f.Graph().Params[arg], depth-1) })
			if c.Verb.Action >= Unlock && c.Verb.Action != End && len(call.Args) == 1 && len(effect.Members) == 0 {
				effect.May |= Releases // by a count or a flag, which reading does not show
			}
			return effect
		}
	}
	return Effect{May: c.guess(call, arg)}
}

func (s *standard) deeds(call *flow.Node, arg int) (deeds Deeds) {
	if arg < s.follows {
		deeds |= Follows
		if !strings.HasPrefix(call.Callee, "mem") { // with a length of 0, null does no harm
			deeds |= Needs
		}
	}
	if arg == 0 && (s.frees || s.consumes) {
		deeds |= Releases
	}
	if arg == 0 && s.adopts {
		deeds |= Keeps
	}
	if arg == 0 && s.returns {
		deeds |= Returns
	}
	if s.fills != "" {
		deeds |= Writes
	}
	return deeds
}

// guess judges a callee whose body is not at hand.
func (c *Callee) guess(call *flow.Node, arg int) Deeds {
	if c.Verb.Action >= Release || c.Verb.Action >= Unlock && len(call.Args) == 1 || arg == 0 && strings.Contains(strings.ToLower(c.Name), "realloc") {
		return Releases | Unseen | Writes
	}
	if c.prototype != nil && !c.isMacro {
		params := c.prototype.Signature().Params
		if arg >= len(params) || params[arg].Const || params[arg].Name == "" && !params[arg].Pointer && arg == len(params)-1 {
			return 0 // constant, or among the arguments of a format
		}
	}
	isFormatted := slices.ContainsFunc(call.Expr.List[:arg], isFormat)
	switch action := c.Verb.Action; {
	case isFormatted || allocatorArity(c.Name) > 0:
		return 0
	case action == Move, action == Keep && (arg > 0 || len(call.Args) == 1), action == End && arg > 0, action == Create && call.Place != nil:
		return Keeps | Unseen | Writes
	}
	return Unseen | Writes
}

// effectOn reads a function without regard to the order of its statements.
func (f *Function) effectOn(param *flow.Place, depth int) (effect Effect) {
	names := []*flow.Place{param} // the variables that may hold the argument
	isReached := func(p *flow.Place) bool { return p != nil && slices.Contains(names, p.Root) }
	// A pointer to a member stands for the whole, as in an intrusive list.
	isHeld := func(v flow.Value) bool { return isReached(v.Place) && (v.Place.Parent == nil || v.Address) }
	flowsTo := func(to *flow.Place) {
		switch {
		case to == nil || isReached(to):
		case to.Variable.Cleanup:
			effect.May |= Releases
		case to.IsPrivate() && to.Parent != nil && VerbOf(f.Name).Action == Keep:
			effect.May |= Keeps // it is wrapped up to be stored
		case to.IsPrivate():
			names = append(names, to.Root)
		default:
			effect.May |= Keeps
		}
	}
	tested, follows := false, Follows|Needs
	for _, n := range f.Graph().Nodes {
		if n.Sets(n.Place) && n.Place.Indirect && isReached(n.Place) {
			effect.May |= Writes
		}
		switch {
		case n.Op == flow.Branch && !n.Asserted:
			tested, follows = tested || n.Place == param, Follows
		case n.Op == flow.Stop && n.Stmt != nil && n.Stmt.Kind == syntax.Opaque:
			effect.May |= Unseen | Writes
		case n.Op == flow.Deref && n.Place == param && !tested:
			effect.May |= follows
		case n.Op == flow.Assign && isHeld(n.Value):
			flowsTo(n.Place)
		case n.Op == flow.Assign && n.Value.Place != nil && n.Value.Place.Name == "*" && isReached(n.Value.Place) && !n.Place.IsPrivate():
			effect.May |= Keeps // what it points to is copied away
		case n.Op == flow.Return && isHeld(n.Value):
			effect.May |= Returns
		case n.Op == flow.Return && isReached(n.Value.Place):
			effect.May |= Exposes
		}
		for i, arg := range n.Args {
			if !isReached(arg.Place) {
				continue
			}
			inner := f.Source.Callee(n).effect(n, i, depth)
			effect.addMembers(inner.Members...)
			if arg.Place.Parent != nil && inner.Has(Releases) {
				effect.addMembers(arg.Place.Name)
			}
			if arg.Place.Parent == nil && !arg.Address {
				effect.May |= inner.May & Releases
			}
			if arg.Address && arg.Place == param && i == 1 && n.Callee == "memcpy" {
				effect.May |= Keeps // the pointer itself is copied
			}
			if arg.Is(param) && !tested {
				effect.May |= inner.May & follows
			}
			if isHeld(arg) {
				effect.May |= inner.May & (Unseen | Keeps | Writes)
				if inner.Has(Returns) {
					flowsTo(n.Place)
				}
			}
		}
		tested = tested || n.Sets(param)
	}
	return effect
}

func (e *Effect) addMembers(names ...string) {
	for _, name := range names {
		if !slices.Contains(e.Members, name) {
			e.Members = append(e.Members, name)
		}
	}
}

// Calls reports whether the callee, or something that it calls, calls a function of some name.
func (c *Callee) Calls(name string) bool { return c.calls(name, 2) }

func (c *Callee) calls(name string, depth int) bool {
	f := c.Definition()
	if f == nil || depth == 0 {
		return false
	}
	if strings.Contains(f.Text(), name) {
		return true
	}
	return depth > 1 && slices.ContainsFunc(f.Graph().Nodes, func(n *flow.Node) bool {
		return n.Op == flow.Call && f.Source.Callee(n).calls(name, depth-1)
	})
}

// Reads reports whether the callee can be expected to look at what an argument
// points to, and not only to print or compare the pointer.
func (c *Callee) Reads(call *flow.Node, arg int) bool {
	if i := slices.IndexFunc(call.Expr.List[:arg], isFormat); i >= 0 {
		format := call.Expr.List[i].Text
		return strings.Contains(format, "%s") && !strings.Contains(format, "%p")
	}
	if f := c.Definition(); f != nil && arg < len(f.Graph().Params) {
		return c.Effect(call, arg).Has(Follows) ||
			slices.ContainsFunc(f.Graph().Nodes, func(n *flow.Node) bool { return n.Op == flow.Deref && n.Place == f.Graph().Params[arg] })
	}
	return c.standard != nil || c.prototype != nil && !c.isMacro
}

// Tests reports whether the callee is seen to branch on an argument.
func (c *Callee) Tests(arg int) bool {
	f := c.Definition()
	return f != nil && arg < len(f.Graph().Params) && slices.ContainsFunc(f.Graph().Nodes, func(n *flow.Node) bool {
		return n.Op == flow.Branch && !n.Asserted && n.Place == f.Graph().Params[arg]
	})
}

func isFormat(e *syntax.Expr) bool { return e.Kind == syntax.String && strings.Contains(e.Text, "%") }
