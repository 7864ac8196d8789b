// Package flow turns a C function into a control-flow graph, and walks the
// paths of that graph which can be taken.
//
// Each node does one thing to a [Place]: a variable, or what is reached from
// one by members, indexes and pointers. Short circuits and ?: become branches,
// so that a rule sees only calls, assignments, dereferences and tests.
package flow

import (
	"slices"

	"github.com/diffgate/diffgate/internal/c/syntax"
)

// A Graph is one function in one preprocessor configuration.
type Graph struct {
	Nodes  []*Node // those that can be reached, in the order of the source; the first is the entry
	Params []*Place
	Places []*Place
}

// An Op is what a node does.
type Op uint8

// The operations.
const (
	Pass   Op = iota // the entry, or the head of a loop
	Assign           // Place = Value
	Forget           // a macro that loops sets Place
	Call             // Place = Callee(Args); Place may be nil
	Deref            // the pointer in Place is followed
	Branch           // to Next[0] if the test holds, else to Next[1]
	Jump             // goto, continue, or the break of a loop
	Return           // with Value
	Stop             // the program ends, or the code could not be read
)

// A Node is one step of a function.
type Node struct {
	Op       Op
	Expanded bool // a macro's body wrote it
	Failing  bool // only a goto to a label that is named like a failure leads here
	Asserted bool // a branch that belongs to an assertion
	IsValue  bool // a branch that computes a truth value, such as an argument
	Equality bool // a branch that tests Place == Value

	// Holds is what a branch's Place may be on each of its sides.
	Holds [2]Signs

	ID       int // its index in Nodes
	Pos      syntax.Pos
	Place    *Place
	Value    Value
	Callee   string // the function, or the member that points to it
	Indirect bool   // the call goes through a pointer
	Args     []Value
	Next     [2]*Node

	Expr   *syntax.Expr // of a call, a branch or an assignment
	Stmt   *syntax.Stmt // that it is part of; nil at the function's end
	Parent *syntax.Stmt // that governs or holds Stmt

	mentions uint64 // the masks of its places
	term     *Place // stands for a branch's whole test, or for what an assignment makes true
	kills    uint64 // the facts that it ends
	live     uint64 // the facts that are read from here on
	reached  bool
}

// A Value is what an expression yields, as far as the rules care.
type Value struct {
	Place    *Place // that it is read from, or nil
	Constant string // its spelling, if it is one
	Address  bool   // it is &Place
	Interior bool   // it is computed from Place, as by adding to a pointer
	Signs    Signs
}

// Is reports whether the value is just what a place holds.
func (v Value) Is(p *Place) bool { return v.Place == p && p != nil && !v.Address && !v.Interior }

// Signs is a set of the signs that a number or a pointer may have.
type Signs uint8

// The signs. A null pointer is Zero.
const (
	Negative Signs = 1 << iota
	Zero
	Positive

	NonZero = Negative | Positive
	Any     = NonZero | Zero
)

// A Kind says where a variable lives.
type Kind uint8

// The kinds of variable.
const (
	Local Kind = iota
	Param
	Global    // or static
	Temporary // the result of a call or an operator
)

// A Place is something that holds a value.
type Place struct {
	Text     string // as C would write it
	Name     string // of the variable or the last member; "*" or "[]" for the target of a pointer
	Parent   *Place // nil for a variable
	Root     *Place // the variable
	Index    *Place // of an element, if it is a variable
	Kind     Kind   // of Root
	Indirect bool   // a pointer lies between it and Root
	Variable syntax.Variable

	// Mask has a bit for each variable that the place is made of. Variables may share one.
	Mask uint64

	computed bool
	isTarget bool // Parent points to it, or to its struct
	children []*Place
	reads    []*Place // of a term
	constant string   // a term that says reads[0] == constant
	terms    []*Place // those that compare this place with a constant
	termBits uint64   // theirs
	uses     int      // how much a fact about it would be worth
	bit      uint64   // of its fact, or 0
	kills    uint64   // the facts that an assignment to it ends
}

// AnyCall is a mask that every call mentions, and no place has.
const AnyCall = 1 << 63

// IsPrivate reports whether the place ends with the call of the function.
func (p *Place) IsPrivate() bool { return p.Kind != Global && !p.Indirect }

// Within reports whether the place is another or is reached through it.
func (p *Place) Within(outer *Place) bool {
	for ; p != nil; p = p.Parent {
		if p == outer {
			return true
		}
	}
	return false
}

// Holder returns the pointer to the block that the place lies in, or nil.
func (p *Place) Holder() *Place {
	for ; p.Parent != nil; p = p.Parent {
		if p.isTarget {
			return p.Parent
		}
	}
	return nil
}

// MovesWith reports whether assigning to another place makes this one's text
// mean something else.
func (p *Place) MovesWith(other *Place) bool {
	for ; p != nil && other != nil; p = p.Parent {
		if p.Parent == other || p.Index.Within(other) {
			return true
		}
	}
	return false
}

// IsElement reports whether an index is part of the place.
func (p *Place) IsElement() bool { return p != nil && (p.Name == "[]" || p.Parent.IsElement()) }

// IsComputed reports whether an index that is neither a variable nor a constant is part of the place.
func (p *Place) IsComputed() bool { return p != nil && (p.computed || p.Parent.IsComputed()) }

// IsStep reports whether a node just leads on to the next. Every cycle has one that does not.
func (n *Node) IsStep() bool { return n.Op >= Assign && n.Op <= Deref }

// Sets reports whether the node stores to a place.
func (n *Node) Sets(p *Place) bool {
	return n.Place == p && p != nil && (n.Op == Assign || n.Op == Call || n.Op == Forget)
}

// Passes reports whether a call is given what a place holds.
func (n *Node) Passes(p *Place) bool {
	return slices.ContainsFunc(n.Args, func(arg Value) bool { return arg.Is(p) })
}

// Lends reports whether a call is given a place's address.
func (n *Node) Lends(p *Place) bool {
	return slices.ContainsFunc(n.Args, func(arg Value) bool { return arg.Address && arg.Place == p })
}

// Moves reports whether the node makes a place's text mean something else.
func (n *Node) Moves(p *Place) bool { return n.Sets(n.Place) && p.MovesWith(n.Place) }

// Mentions reports whether the node may concern a place's variables.
func (n *Node) Mentions(p *Place) bool { return n.mentions&p.Mask != 0 }

// Reaching returns, by ID, the nodes from which a goal can be reached without
// passing a barrier.
func (g *Graph) Reaching(isGoal, isBarrier func(*Node) bool) []bool {
	reaches, open := make([]bool, len(g.Nodes)), make([]*Node, 0, len(g.Nodes))
	for _, n := range g.Nodes {
		if reaches[n.ID] = isGoal(n); !reaches[n.ID] && !isBarrier(n) {
			open = append(open, n)
		}
	}
	for changed := true; changed; {
		changed = false
		for i := len(open) - 1; i >= 0; i-- {
			n := open[i]
			if !reaches[n.ID] && (n.Next[0] != nil && reaches[n.Next[0].ID] || n.Next[1] != nil && reaches[n.Next[1].ID]) {
				reaches[n.ID], changed = true, true
			}
		}
	}
	return reaches
}
