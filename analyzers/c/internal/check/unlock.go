package check

import (
	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
)

// A latch is the machine that looks for a lock which is left twice. Its state is
// the call that left it last, or nil.
type latch struct{ *holder }

func (m latch) Watches(*flow.Node) uint64 { return m.place.Mask | flow.AnyCall }

func (m latch) Turn(v *flow.Visit[*flow.Node], _ int) *flow.Node { return v.State }

func (m latch) Step(v *flow.Visit[*flow.Node]) *flow.Node {
	switch n := v.Node; {
	case m.isReleasedBy(n):
		return n
	case v.State == nil || n.Sets(m.place) || n.Moves(m.place):
		return nil
	case n.Op == flow.Call && (m.callee(n).Verb.Action == program.Lock || n.Mentions(m.place) && m.callee(n).Calls("lock")):
		return nil
	}
	return v.State
}

// checkUnlocks reports a second unlock only if the function locks just once, since a lock may be recursive.
func (h *holder) checkUnlocks() {
	locks := 0
	for _, how := range h.acquisitions {
		if how != none {
			locks++
		}
	}
	if locks != 1 || len(h.resource.releases) < 2 || h.place.IsElement() {
		return
	}
	for _, v := range flow.Explore(h.Graph, latch{h}, nil, nil) {
		first, n := v.State, v.Node
		if first != nil && first != n && !v.Blurred && h.isReleasedBy(n) && flow.Hash(first.Expr) == flow.Hash(n.Expr) && h.leadsStraight(first, n) {
			h.report(DoubleRelease, h.place, h.step(n.Pos, "'%s' is unlocked twice on this path", h.place.Text),
				[]diffgate.Step{h.step(first.Pos, "%s unlocks '%s'", first.Callee, h.place.Text), h.step(n.Pos, "it is unlocked again")})
		}
	}
}

// leadsStraight reports whether no test lies between two nodes.
func (f *function) leadsStraight(from, to *flow.Node) bool {
	for steps := 0; from != nil && from != to && from.Op != flow.Branch && steps < len(f.Nodes); steps++ {
		from = from.Next[0]
	}
	return from == to
}
