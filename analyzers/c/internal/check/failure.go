package check

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
)

// failureSigns finds the function's convention from the constants that it returns.
func (f *function) failureSigns() flow.Signs {
	signature := f.defined.Signature()
	var zeros, positives, others int
	var last flow.Signs
	for _, n := range f.Nodes {
		if n.Op != flow.Return || n.Expr == nil {
			continue
		}
		switch text := n.Value.Constant; {
		case text == "NULL" || text == "false" || text == "FALSE":
			return flow.Zero | flow.Negative
		case n.Value.Signs == flow.Zero:
			zeros++
		case text == "1":
			positives++
		case text != "" || n.Value.Signs == flow.Negative:
			others++
		}
		if !n.Failing {
			last = n.Value.Signs
		}
	}
	isTruth := others == 0 && zeros > 0 && last != flow.Zero && (last == flow.Positive || zeros > positives)
	if signature.Pointer || slices.Contains(signature.Words, "bool") || isTruth {
		return flow.Zero | flow.Negative
	}
	if others > 0 && positives > 0 {
		return flow.Negative
	}
	return flow.NonZero
}

// fails reports whether a return, with a value of some signs, is a failure.
// Without a value, one that comes early is.
func (f *function) fails(n *flow.Node, signs flow.Signs) bool {
	if n.Expr == nil {
		return n.Failing || n.Stmt != nil && n.Next[0] == nil && n.ID < len(f.Nodes)-1
	}
	if p := n.Value.Place; p != nil && signs == flow.NonZero && !isStatusName(p.Name) && !strings.Contains(p.Name, "err") {
		return n.Failing // a count or a handle, rather than a status
	}
	return n.Failing || signs&^f.failure == 0 || signs == flow.NonZero && f.failure == flow.Negative
}

// callFailed reports whether one side of a branch on a call's result is that of its failure.
func (f *function) callFailed(call, branch *flow.Node, side int) bool {
	here, there := branch.Holds[side], branch.Holds[1-side]
	switch {
	case branch.Place.Variable.Pointer || f.callee(call).ReturnsPointer() && branch.Place == call.Place:
		return here&flow.Positive == 0
	case here&flow.Positive == 0 && here&flow.Negative != 0:
		return true
	case there&flow.Positive == 0 && there&flow.Negative != 0:
		return false
	}
	// Zero is success for some and failure for others, so see which side gives up.
	if ours, theirs := f.haste(branch.Next[side], here), f.haste(branch.Next[1-side], there); ours != theirs {
		return ours > theirs
	}
	return here&flow.Zero == 0 || here == flow.Any && there == flow.Zero
}

// The degrees of haste.
const (
	goesOn = iota
	returnsEarly
	givesUp
)

// haste ranks how plainly the code from a node on gives up.
func (f *function) haste(n *flow.Node, tested flow.Signs) int {
	switch n = pastSteps(n); {
	case n == nil || n.Op == flow.Branch || n.Op == flow.Pass:
		return goesOn
	case n.Op != flow.Return || f.fails(n, n.Value.Signs) || n.Value.Place != nil && tested&^f.failure == 0:
		return givesUp
	case n.ID < len(f.Nodes)-1:
		return returnsEarly
	}
	return goesOn
}

// lastReturn returns the exit that the function's ordinary way leads to.
func (f *function) lastReturn() *flow.Node {
	for _, n := range slices.Backward(f.Nodes) {
		if n.Op == flow.Return && !n.Failing {
			return n
		}
	}
	return nil
}

// pastSteps returns the first node from one on that decides where to go, or nil.
func pastSteps(n *flow.Node) *flow.Node {
	for n != nil && n.IsStep() {
		n = n.Next[0]
	}
	return n
}
