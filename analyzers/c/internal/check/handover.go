package check

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
)

// A store or a call may take a resource over. Often nothing says whether it
// does, but the function itself tells: if it goes on to release the resource, it
// has only lent it.

// store copies the resource, or a pointer to it, to another place.
func (h *holder) store(n *flow.Node, s holding) (holding, uint8) {
	to := n.Place
	isVariable := to.Parent == nil && to.IsPrivate() && !to.Variable.Cleanup
	isOtherValue := func(other *flow.Node) bool { return other != n && other.Sets(to) && !other.Value.Interior }
	switch {
	case to.Variable.Integer && !h.place.Variable.Integer, to == s.alias:
	case h.reaches(n, 0, toRelease):
		if !isVariable {
			s.lender = n
		}
		if s.alias == nil || !n.Value.Interior {
			s.alias = to
		}
	case isVariable && s.alias == nil && !h.lenient && !slices.ContainsFunc(h.Nodes, isOtherValue):
		s.alias = to // a cursor
	default:
		return s, handedOn
	}
	return s, 0
}

func (h *holder) call(n *flow.Node, s holding) (_ holding, mark uint8) {
	for i, arg := range n.Args {
		if h.carries(arg, s) {
			s, mark = h.pass(n, i, s)
		} else if h.destroysOwner(n, i) {
			mark = handedOn
		}
		if mark != 0 {
			break
		}
	}
	return s, mark
}

// destroysOwner allows for a destructor that finds the owner from the address of another member.
func (h *holder) destroysOwner(n *flow.Node, i int) bool {
	arg, callee := n.Args[i], h.callee(n)
	isSibling := arg.Address && arg.Place != nil && h.place.Indirect && arg.Place.Root == h.place.Root
	return isSibling && !h.lenient && callee.Verb.Action == program.Release && !h.reaches(n, 0, toRelease) &&
		callee.Effect(n, i).Has(program.Unseen|program.Releases)
}

// pass gives the resource, or its owner, to a call.
func (h *holder) pass(n *flow.Node, i int, s holding) (holding, uint8) {
	arg, effect := n.Args[i], h.callee(n).Effect(n, i)
	isOwner := arg.Place != h.place && h.place.Within(arg.Place) || arg.Place != s.alias && s.alias.Within(arg.Place)
	yieldsIt := effect.Has(program.Returns) || effect.Has(program.Exposes) && h.isStruct
	switch {
	case isOwner && h.place.Within(arg.Place) && h.orphans(n, arg, effect):
		return s, lost
	case h.mayRelease(n, i, s, isOwner):
		if !h.wasHarmless(n, i, effect) {
			return s, handedOn
		}
	case h.resumeAt == n && arg.Address && !isOwner:
		return s, lost // the release made room for this call
	case h.former != nil && !effect.OnlyReads() && !h.wasHarmless(n, i, effect):
		return s, handedOn
	case h.isStruct && n.Place != nil && asksIfEmpty(n.Callee) && !h.lenient:
		s.status = n.Place
	case arg.Address && arg.Place == h.place && !h.isStruct && i > 0 && h.callee(n).Verb.Action == program.Keep:
		return h.lend(n, s) // a container that copies its elements
	case arg.Address && arg.Place == h.place && !h.isStruct && !h.lenient && effect.Has(program.Writes):
		if s.lender == nil && s.alias == nil && h.refills(n, s) {
			return s, lost
		}
		return s, handedOn
	case effect.Has(program.Keeps):
		return h.lend(n, s)
	case effect.Has(program.Unseen) && (!isOwner || !h.reaches(n, 0, toOwnership)):
		// What is counted, or lies on the stack, is not taken over unannounced.
		if h.acquisitions[s.site.ID] != paired && (!h.isStruct || !arg.Address || !h.place.IsPrivate()) {
			return h.lend(n, s)
		}
	case yieldsIt && n.Place != nil && n.Place != h.place && !h.reaches(n, 0, toRelease):
		if s.alias != nil || !n.Place.IsPrivate() {
			return s, handedOn
		}
		s.alias, s.lender = n.Place, n
	}
	return s, 0
}

// mayRelease reports whether a call that is no release of the resource by name may still be one.
func (h *holder) mayRelease(n *flow.Node, i int, s holding, isOwner bool) bool {
	arg, effect, action := n.Args[i], h.callee(n).Effect(n, i), h.callee(n).Verb.Action
	isMember := slices.Contains(effect.Members, h.place.Name) || s.alias != nil && slices.Contains(effect.Members, s.alias.Name)
	if effect.Has(program.Releases) || isOwner && isMember || arg.Address && action == program.Move {
		return true
	}
	// A destructor may be given a base that the resource embeds.
	isEmbedded := action >= program.Release && len(n.Args) == 1 && arg.Address && arg.Place.Holder() == h.place && !h.lenient && len(h.resource.releases) == 0
	isLikely := isEmbedded || action >= program.End && (isOwner || arg.Place == s.alias) || arg.Address && !isOwner && len(effect.Members) > 0
	return isLikely && !h.reaches(n, 0, toRelease)
}

// refills reports whether a call that is given the resource's address ignores
// what is there, as a lookup does on the next turn of a loop.
func (h *holder) refills(n *flow.Node, s holding) bool {
	callee := h.callee(n)
	isMaker := !callee.IsStandard() && (callee.Verb.Action == program.Create || isLookup(n.Callee))
	return strings.HasSuffix(n.Callee, "asprintf") || n == s.site && n.Place != nil && isMaker
}

// lend gives the resource to a call that may keep it.
func (h *holder) lend(n *flow.Node, s holding) (holding, uint8) {
	if n.Place != nil && n.Place != h.place && h.isTested(n) {
		s.offer, s.status = n, n.Place
		return s, 0
	}
	s.lender = n
	if h.stays(n, n, 0) {
		return s, 0
	}
	return s, handedOn
}

// isRefused reports whether one side of a branch shows that a call has failed, and so kept nothing.
func (h *holder) isRefused(offer, n *flow.Node, side int) bool {
	if !h.callFailed(offer, n, side) || h.mayDispose(offer) {
		return false
	}
	if !h.mayKeep(offer) {
		return true
	}
	// A release in the other side's own block shows that the failure is there.
	other := n.Next[1-side]
	isOtherUndone := !h.reaches(n, side, toRelease) && h.reaches(n, 1-side, toRelease) &&
		slices.ContainsFunc(h.resource.releases, func(release *flow.Node) bool {
			return release.Parent == other.Parent && release.ID >= other.ID && other.Parent != h.Nodes[0].Stmt
		})
	return h.haste(n.Next[side], n.Holds[side]) == givesUp && !isOtherUndone
}

func (h *holder) carries(v flow.Value, s holding) bool {
	return h.isCarriedBy(v, h.place) || h.isCarriedBy(v, s.alias)
}

func (h *holder) mayKeep(lender *flow.Node) bool {
	if lender.Op != flow.Call {
		return true
	}
	for i, arg := range lender.Args {
		isCopied := arg.Address && i > 0 && h.callee(lender).Verb.Action == program.Keep
		if h.isCarriedBy(arg, h.place) && (isCopied || h.callee(lender).Effect(lender, i).Has(program.Keeps)) {
			return true
		}
	}
	return false
}

// mayDispose reports whether a callee that keeps the resource also passes it to
// code out of sight, such as a destructor for the case that it fails.
func (h *holder) mayDispose(call *flow.Node) bool {
	for i, arg := range call.Args {
		if h.isCarriedBy(arg, h.place) {
			effect := h.callee(call).Effect(call, i)
			return effect.Has(program.Keeps) && effect.Has(program.Unseen) && len(h.resource.releases) == 0
		}
	}
	return false
}

func asksIfEmpty(callee string) bool {
	return strings.HasSuffix(callee, "oom") || strings.HasSuffix(callee, "empty") || isCount(callee)
}

// wasHarmless reports whether the base's version made the same call, with the
// same effect, and went on to release the resource.
func (h *holder) wasHarmless(n *flow.Node, arg int, effect program.Effect) bool {
	switch {
	case !h.lenient:
		return false
	case h.former == nil:
		return h.reaches(n, 0, toRelease)
	}
	old := h.was[n.ID]
	if old == nil || arg >= len(old.Args) {
		return false
	}
	then := h.before.callee(old).Effect(old, arg)
	isSame := effect.May&^then.May&(program.Keeps|program.Releases) == 0 && len(effect.Members) <= len(then.Members)
	return isSame && (h.former.reaches(old, 0, toRelease) || !effect.Has(program.Releases) && len(effect.Members) == 0)
}

// isTested reports whether a call's result decides one of the next branches.
func (h *holder) isTested(call *flow.Node) bool {
	for n, steps := call.Next[0], 0; n != nil && steps < 8; n, steps = n.Next[0], steps+1 {
		if n.Op == flow.Branch {
			return n.Place == call.Place
		}
	}
	return false
}

// stays reports whether the code past a node shows that a call has not taken the resource.
func (h *holder) stays(call, at *flow.Node, side int) bool {
	if h.mayKeep(call) {
		return h.reaches(at, side, toRelease)
	}
	return h.reaches(at, side, toOwnership) || slices.ContainsFunc(h.Nodes, func(other *flow.Node) bool {
		return other != call && other.Callee == call.Callee && other.Mentions(h.place) && h.reaches(other, 0, toRelease) && !h.isTested(other)
	})
}

// orphans reports whether a call frees the resource's owner and nothing in it.
func (h *holder) orphans(n *flow.Node, owner flow.Value, effect program.Effect) bool {
	isPlain := h.callee(n).Definition() == nil || len(effect.Members) == 0 && !effect.Has(program.Unseen)
	return effect.Has(program.Releases) && isPlain && !owner.Address && h.file.FreedAt(n, owner.Place) == flow.Any
}

// callLocked allows for a callee that unlocks.
func (h *holder) callLocked(n *flow.Node) uint8 {
	callee := h.callee(n)
	switch {
	case h.reaches(n, 0, toRelease) && (h.former == nil || h.was[n.ID] != nil) || callee.IsStandard():
	case callee.Verb.Action == program.Unlock:
		isOwnLock := slices.ContainsFunc(h.Nodes, func(other *flow.Node) bool {
			return len(other.Args) > 0 && len(n.Args) > 0 && other.Args[0].Place == n.Args[0].Place && h.callee(other).Verb.Action == program.Lock
		})
		if !isOwnLock {
			return handedOn
		}
	case callee.Verb.Action >= program.End && slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return h.place.Within(arg.Place) }),
		(h.place.Kind == flow.Global || n.Mentions(h.place)) && callee.Calls(h.releaser):
		return handedOn
	}
	return 0
}
