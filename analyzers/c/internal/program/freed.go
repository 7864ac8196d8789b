package program

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
)

// A Freed is something that a callee is sure to free.
type Freed struct {
	Member string     // the way to it from the argument, such as "->name"; empty for the argument
	When   flow.Signs // the results that show it
}

// Frees lists what the callee is sure to free of an argument, and leaves dangling.
func (c *Callee) Frees(call *flow.Node, arg int) []Freed { return c.frees(call, arg, deepest) }

func (c *Callee) frees(call *flow.Node, arg, depth int) []Freed {
	always := []Freed{{When: flow.Any}}
	switch {
	case c.standard != nil:
		if c.standard.frees && arg == 0 {
			return always
		}
		if c.standard.adopts && arg == 0 {
			return []Freed{{When: flow.NonZero}} // it is no longer the caller's to close
		}
	case depth > 0 && c.Definition() != nil:
		f := c.Definition()
		if effect := c.effect(call, arg, depth); arg < len(f.Graph().Params) && (effect.Has(Releases) || len(effect.Members) > 0) {
			return f.frees.get(question{arg, depth}, func() []Freed { return f.freedOf(f.Graph().Params[arg], depth-1) })
		}
	case c.Verb.Action == Free && len(call.Args) == 1 && !call.Indirect && !call.Args[0].Address && isPlainFree(c.Name):
		return always
	}
	return nil
}

// isPlainFree tells an allocator's own free, such as kfree or git__free, from
// a destructor, which may only drop a reference or empty its argument.
func isPlainFree(name string) bool {
	parts := words(name)
	hasShortPrefix := len(parts) == 1 && len(name) <= len("kvfree") || len(parts) == 2 && len(parts[0]) <= 4 && name[0] >= 'a'
	return strings.HasSuffix(parts[len(parts)-1], "free") && (hasShortPrefix || strings.HasSuffix(name, "__free"))
}

// FreedAt reports for which of its results a call frees a place.
func (s *Source) FreedAt(call *flow.Node, p *flow.Place) flow.Signs {
	return s.freedAt(call, p, deepest)
}

func (s *Source) freedAt(call *flow.Node, p *flow.Place, depth int) (when flow.Signs) {
	for i, arg := range call.Args {
		if arg.Interior || !p.Within(arg.Place) {
			continue
		}
		for _, freed := range s.Callee(call).frees(call, i, depth) {
			if freed.TextFrom(arg) == p.Text {
				when |= freed.When
			}
		}
	}
	return when
}

// TextFrom returns how the caller writes what is freed, or "" if it cannot.
func (f Freed) TextFrom(arg flow.Value) string {
	member, isMember := strings.CutPrefix(f.Member, "->")
	switch {
	case !arg.Address:
		return arg.Place.Text + f.Member
	case isMember:
		return arg.Place.Text + "." + member
	}
	return ""
}

func (f *Function) freedOf(param *flow.Place, depth int) (all []Freed) {
	var walk flow.Walk[freeing]
	for _, p := range f.Graph().Places {
		if p.Root != param || p.IsElement() || !strings.HasPrefix(p.Text, param.Text) ||
			!slices.ContainsFunc(f.Graph().Nodes, func(n *flow.Node) bool { return f.Source.freedAt(n, p, depth) == flow.Any }) {
			continue
		}
		var freed, spared flow.Signs
		walk = flow.Explore(f.Graph(), freeingMachine{f.Source, p, depth}, isLive, walk)
		for _, v := range walk {
			if v.Node.Op == flow.Return && v.State == isFreed {
				freed |= v.Facts.Signs(v.Node.Value)
			} else if v.Node.Op == flow.Return && v.State != isNull {
				spared |= v.Facts.Signs(v.Node.Value)
			}
		}
		if when := freed &^ spared; when != 0 {
			all = append(all, Freed{strings.TrimPrefix(p.Text, param.Text), when})
		}
	}
	return all
}

type freeing uint8

const (
	isLive freeing = iota
	isFreed
	isNull
	isReplaced
)

type freeingMachine struct {
	source *Source
	place  *flow.Place
	depth  int
}

func (m freeingMachine) Watches(freeing) uint64 { return m.place.Mask }

func (m freeingMachine) Step(v *flow.Visit[freeing]) freeing {
	switch n := v.Node; {
	case v.State == isLive && m.source.freedAt(n, m.place, m.depth) == flow.Any:
		return isFreed
	case v.State == isFreed && m.place.Parent == nil:
		return isFreed // the callee's copy of the pointer is not the caller's
	case n.Sets(m.place) || n.Moves(m.place):
		return isReplaced
	case v.State == isFreed && n.Op == flow.Call && m.source.Callee(n).Verb.Action < Unlock &&
		slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return m.place.Parent.Within(arg.Place) }):
		return isReplaced // as by memset
	}
	return v.State
}

func (m freeingMachine) Turn(v *flow.Visit[freeing], side int) freeing {
	if v.State == isLive && m.place.Within(v.Node.Place) && v.Node.Holds[side]&flow.Positive == 0 {
		return isNull
	}
	return v.State
}
