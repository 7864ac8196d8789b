package program

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// A Result is what is known of the value that a callee returns.
type Result struct {
	Fresh    bool // it is newly made, and nothing else holds it
	Nullable bool // some path returns null
	Borrowed bool // it is found in some structure, and nothing counts a reference
	Seen     bool // these are facts, not the lack of them
}

// Result returns what is known of a call's value.
func (c *Callee) Result(call *flow.Node) Result { return c.result(call, deepest) }

// Releaser returns the C library's function that releases what the callee
// returns or, if it is filled, stores through a pointer. It is empty if there is none.
func (c *Callee) Releaser(filled bool) string {
	switch {
	case c.standard == nil:
		return ""
	case filled:
		return c.standard.fills
	}
	return c.standard.releaser
}

func (c *Callee) result(call *flow.Node, depth int) Result {
	if c.standard != nil {
		return Result{Fresh: c.standard.releaser != "", Nullable: c.standard.nullable, Seen: true}
	}
	isAllocator := len(call.Args) > 0 && allocatorArity(c.Name) == len(call.Args)
	if depth == 0 || c.Definition() == nil {
		isAccessor := c.Verb.Action == NoAction && (syntax.IsUpper(c.Name) || c.isMacro && c.prototype == nil) ||
			c.Verb.Action != Create && isAccessorName(c.Name)
		return Result{Fresh: isAllocator, Nullable: isAllocator && !NeverFails(c.Name), Borrowed: isAccessor}
	}
	f := c.Definition()
	result := f.results.get(depth, func() Result { return f.result(depth - 1) })
	result.Fresh = result.Fresh || isAllocator
	result.Borrowed = result.Borrowed || !result.Fresh && c.Verb.Action != Create && isAccessorName(c.Name)
	return result
}

func (f *Function) result(depth int) Result {
	result := Result{Fresh: true, Seen: true}
	var returned []*flow.Place
	for _, n := range f.Graph().Nodes {
		switch p := n.Value.Place; {
		case n.Op != flow.Return || n.Stmt == nil:
		case n.Value.Signs == flow.Zero:
			result.Nullable = true
		case n.Value.Is(p) && p.Parent == nil && (p.Kind == flow.Local || p.Kind == flow.Temporary):
			if !slices.Contains(returned, p) {
				returned = append(returned, p)
			}
		case n.Value.Signs != flow.Negative:
			result.Fresh, result.Borrowed = false, result.Borrowed || p != nil
		}
	}
	for _, p := range returned {
		origin := f.originOf(p, depth)
		result.Fresh, result.Nullable = result.Fresh && origin.Fresh, result.Nullable || origin.Nullable
		result.Borrowed = result.Borrowed || origin.Borrowed
	}
	result.Fresh = result.Fresh && len(returned) > 0
	result.Borrowed = result.Borrowed && !slices.ContainsFunc(f.Graph().Nodes, mayClaim)
	return result
}

// mayClaim reports whether a node may count a reference, or take a value out of its structure.
func mayClaim(n *flow.Node) bool {
	if n.Op != flow.Call {
		return n.Op == flow.Assign && n.Place.Indirect && n.Place.Name != "*"
	}
	name := strings.ToLower(n.Callee)
	return VerbOf(n.Callee).Action == Retain || strings.Contains(name, "inc") || strings.Contains(name, "remove") || strings.Contains(name, "atomic")
}

// originOf judges a variable that is returned by all that is done to it.
func (f *Function) originOf(p *flow.Place, depth int) Result {
	var made, shared, borrowed, nullable, guarded bool
	for _, n := range f.Graph().Nodes {
		switch {
		case !n.Mentions(p):
			continue
		case n.Op == flow.Call && n.Place == p:
			inner := f.Source.Callee(n).result(n, depth)
			made, shared, nullable = true, shared || !inner.Fresh, nullable || inner.Nullable
			borrowed = borrowed || inner.Borrowed
		case n.Sets(p):
			shared, nullable = shared || n.Value.Signs != flow.Zero, nullable || n.Value.Signs == flow.Zero
			borrowed = borrowed || n.Op == flow.Forget || n.Value.Place != nil && !n.Value.Place.IsPrivate()
		case n.Op == flow.Assign && n.Value.Place.Within(p) && (n.Value.Place == p || n.Value.Address):
			shared = shared || !n.Place.Within(p) && !f.isCursor(n.Place)
		case n.Op == flow.Deref && n.Place == p,
			n.Op == flow.Branch && n.Place == p && (endsProgram(n.Next[0]) || n.Next[1].Op == flow.Return && n.Next[1].Value.Is(p)):
			guarded = true
		}
		for i, arg := range n.Args {
			if arg.Place == p || arg.Address && arg.Place.Within(p) {
				shared = shared || arg.Address && arg.Place == p || f.Source.Callee(n).effect(n, i, depth).Has(Keeps) ||
					arg.Address && VerbOf(n.Callee).Action == Keep
			}
		}
	}
	return Result{Fresh: made && !shared, Nullable: nullable && !guarded, Borrowed: borrowed}
}

// isCursor reports whether a variable only walks a block: its value goes to no call, store or return.
func (f *Function) isCursor(p *flow.Place) bool {
	return p.Kind == flow.Local && p.Parent == nil && !slices.ContainsFunc(f.Graph().Nodes, func(n *flow.Node) bool {
		isPassed := slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Place == p }) && !f.Source.Callee(n).IsStandard()
		return isPassed || n.Op != flow.Branch && n.Value.Place == p && n.Place != p
	})
}

func endsProgram(n *flow.Node) bool {
	for n != nil && n.IsStep() {
		n = n.Next[0]
	}
	return n != nil && n.Op == flow.Stop
}

// ClearsThrough reports whether the callee may store null through an argument.
func (c *Callee) ClearsThrough(arg int) bool {
	f := c.Definition()
	return f != nil && arg < len(f.Graph().Params) && slices.ContainsFunc(f.Graph().Nodes, func(n *flow.Node) bool {
		return n.Op == flow.Assign && n.Place.Name == "*" && n.Place.Parent == f.Graph().Params[arg] && n.Value.Signs == flow.Zero
	})
}

// MayAcquire reports whether the callee may allocate or open anything, as far as it can be seen.
func (c *Callee) MayAcquire() bool { return c.mayAcquire(deepest) }

func (c *Callee) mayAcquire(depth int) bool {
	if c.standard != nil {
		return c.standard.releaser != "" || c.standard.fills != "" || c.Name == "mmap"
	}
	f := c.Definition()
	if f == nil || depth == 0 {
		return c.Verb.Action < Unlock && (!c.isMacro || c.Verb.Word != "init")
	}
	return f.acquires.get(depth, func() bool {
		return slices.ContainsFunc(f.Graph().Nodes, func(n *flow.Node) bool {
			if n.Op == flow.Assign {
				return n.Place.Name == "*" && n.Value.Place != nil // it hands out what it has
			}
			if n.Op != flow.Call || strings.Contains(strings.ToLower(n.Callee), "assert") {
				return false
			}
			return f.Source.Callee(n).mayAcquire(depth - 1)
		})
	})
}
