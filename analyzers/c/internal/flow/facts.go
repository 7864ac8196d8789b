package flow

import (
	"slices"

	"github.com/diffgate/diffgate/internal/c/syntax"
)

// Facts are what a path has shown about up to 64 places and tests, so that a
// walk does not take "if (locked)" one way and then the other. A set bit rules
// a sign out.
//
// A call is taken to change only what it is given the address of, and the
// elements of a buffer. That loses some paths, and a lost path costs less than
// an impossible one.
type Facts struct{ notNegative, notZero, notPositive uint64 }

// Signs returns what a value may be.
func (f Facts) Signs(v Value) Signs {
	if !v.Is(v.Place) {
		return v.Signs
	}
	return v.Signs & f.of(v.Place)
}

func (f Facts) of(p *Place) Signs {
	signs := Any
	if f.notNegative&p.bit != 0 {
		signs &^= Negative
	}
	if f.notZero&p.bit != 0 {
		signs &^= Zero
	}
	if f.notPositive&p.bit != 0 {
		signs &^= Positive
	}
	return signs
}

func (f *Facts) narrow(bits uint64, signs Signs) {
	if signs&Negative == 0 {
		f.notNegative |= bits
	}
	if signs&Zero == 0 {
		f.notZero |= bits
	}
	if signs&Positive == 0 {
		f.notPositive |= bits
	}
}

func (f Facts) only(bits uint64) Facts {
	return Facts{f.notNegative & bits, f.notZero & bits, f.notPositive & bits}
}

func (f Facts) meet(g Facts) Facts {
	return Facts{f.notNegative & g.notNegative, f.notZero & g.notZero, f.notPositive & g.notPositive}
}

// after returns the facts once a node other than a branch has run.
func (f Facts) after(n *Node) Facts {
	if n.kills == 0 {
		return f
	}
	signs := f.Signs(n.Value)
	f = f.only(^n.kills)
	if n.Place == nil || n.Op == Forget || !n.setsLastingly() || signs == 0 {
		return f
	}
	f.narrow(n.Place.bit, signs)
	if n.Value.Constant != "" {
		f.equate(n.Place, n.term)
	}
	return f
}

// setsLastingly reports whether what a node stores is still there when it is
// tested. Whatever is called next may change a place that others can reach.
func (n *Node) setsLastingly() bool {
	next := n.Next[0]
	for next != nil && next.Op == Deref {
		next = next.Next[0]
	}
	return n.Place.IsPrivate() || next != nil && next.Op == Branch && next.Place == n.Place
}

// equate makes one of a place's terms true, if it has one, and the others false.
func (f *Facts) equate(p, term *Place) {
	f.narrow(bitOf(term), NonZero)
	f.narrow(p.termBits&^bitOf(term), Zero)
}

// beyond returns the facts on one side of a branch, and whether it can be taken.
func (f Facts) beyond(n *Node, side int) (Facts, bool) {
	if n.Place != nil {
		if f.of(n.Place)&n.Holds[side] == 0 {
			return f, false
		}
		f.narrow(n.Place.bit, n.Holds[side])
	}
	if n.term != nil {
		truth := [2]Signs{NonZero, Zero}[side]
		if f.of(n.term)&truth == 0 {
			return f, false
		}
		f.narrow(n.term.bit, truth)
		if side == 0 && n.term.constant != "" {
			f.equate(n.Place, n.term)
		}
	}
	return f, true
}

// chooseFacts gives a bit to each place of which something is both learnt and
// asked, and finds out where each bit still matters.
func (g *Graph) chooseFacts() {
	const learnt, asked = 1, 2
	var chosen []*Place
	note := func(p *Place, use int) {
		if p == nil || p.bit != 0 || len(chosen) == 64 {
			return
		}
		// A second test asks what the first has learnt.
		if use == learnt|asked && p.uses == 0 {
			use = learnt
		}
		p.uses |= use
		if p.uses == learnt|asked {
			p.bit, chosen = 1<<len(chosen), append(chosen, p)
		}
	}
	for _, n := range g.Nodes {
		switch {
		case n.Op == Branch:
			note(n.Place, learnt|asked)
			note(n.term, learnt|asked)
			// Being equal to one constant rules out the others.
			if n.term != nil && n.term.constant != "" && len(n.Place.terms) > 1 && n.Stmt.Kind == syntax.If {
				note(n.term, asked)
			}
		case n.Op == Return:
			note(n.Value.Place, asked)
		case n.Sets(n.Place) && n.setsLastingly() && (n.Value.Signs != Any || n.Value.Is(n.Value.Place) || n.Value.Constant != ""):
			note(n.Place, learnt)
			for _, term := range n.Place.terms {
				note(term, learnt)
				if term.constant == n.Value.Constant {
					n.term = term
				}
			}
			if n.Place.Variable.Integer {
				note(n.Value.Place, asked)
			}
		}
	}
	for _, p := range chosen {
		p.killedBy(p.bit)
		if p.constant != "" && len(p.reads) == 1 {
			p.reads[0].termBits |= p.bit
		}
		for _, read := range p.reads {
			read.killedBy(p.bit)
		}
	}
	if len(chosen) > 0 {
		g.findLiveFacts()
	}
}

func (p *Place) killedBy(bit uint64) {
	for ; p != nil; p = p.Parent {
		p.kills |= bit
		p.Index.killedBy(bit)
	}
}

func (g *Graph) findLiveFacts() {
	for _, n := range g.Nodes {
		if n.Sets(n.Place) {
			n.kills = n.Place.kills
		}
		for _, arg := range n.Args {
			if arg.Address && arg.Place != nil {
				n.kills |= arg.Place.kills
			} else if arg.Place != nil {
				n.kills |= arg.Place.elementKills()
			}
		}
		n.live = bitOf(n.Value.Place)
		if n.Op == Branch {
			n.live |= bitOf(n.Place) | bitOf(n.term)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, n := range slices.Backward(g.Nodes) {
			for _, next := range n.Next {
				if next != nil && next.live&^n.kills&^n.live != 0 {
					n.live, changed = n.live|next.live&^n.kills, true
				}
			}
		}
	}
}

// elementKills returns the facts about what lies in the buffer that a place points to.
func (p *Place) elementKills() (kills uint64) {
	for _, child := range p.children {
		if child.Name == "[]" && len(child.children) == 0 {
			kills |= child.kills
		}
	}
	return kills
}

func bitOf(p *Place) uint64 {
	if p == nil {
		return 0
	}
	return p.bit
}
