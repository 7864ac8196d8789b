package check

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
)

// A holding is what a path knows of a resource. The zero value holds nothing.
type holding struct {
	site   *flow.Node  // that acquired it
	lender *flow.Node  // the last call or store that may have kept it
	offer  *flow.Node  // a call that has kept it, unless it failed
	status *flow.Place // tells whether the offer, or else the acquisition, failed
	alias  *flow.Place // holds it too
	owed   bool        // it was released before it was acquired, so the caller holds it
}

// The ways in which a holding ends, as marks of visits.
const (
	releasedOnSuccess uint8 = 1 << iota
	releasedOnFailure
	handedOn
	lost

	released = releasedOnSuccess | releasedOnFailure
)

// A holder is the machine that follows one resource.
type holder struct {
	*function
	*resource

	// A lenient holder takes every value for owned, and every end for a loss.
	lenient  bool
	former   *holder    // the lenient one of the base's version
	resumeAt *flow.Node // if set, it is held from here and acquired nowhere

	acquisitions  []acquisition // by ID
	releasedAfter []bool        // by ID: a release can be reached
	ownedAfter    []bool        // the same, or a return or a store of it
}

func (f *function) newHolder(r *resource, lenient bool) *holder {
	h := &holder{function: f, resource: r, lenient: lenient, acquisitions: make([]acquisition, len(f.Nodes))}
	for _, n := range f.Nodes {
		if n.Mentions(r.place) || r.isUnsaid {
			h.acquisitions[n.ID] = f.acquires(n, r)
		}
	}
	if !lenient && !slices.ContainsFunc(h.acquisitions, func(a acquisition) bool { return a != none }) {
		return nil
	}
	isReplaced := func(n *flow.Node) bool {
		return n.Sets(r.place) || h.acquisitions[n.ID] == paired || h.acquisitions[n.ID] == filled && r.place.Variable.Pointer
	}
	h.releasedAfter = f.Reaching(r.isReleasedBy, isReplaced)
	h.ownedAfter = f.Reaching(func(n *flow.Node) bool {
		isKept := n.Op == flow.Call && f.callee(n).Verb.Action == program.Keep && slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Is(r.place) })
		return h.releasedAfter[n.ID] || isKept || n.Op != flow.Branch && r.place.Within(n.Value.Place) && !n.Value.Interior
	}, isReplaced)
	return h
}

func (h *holder) Watches(s holding) uint64 {
	if h.resumeAt != nil {
		return ^uint64(0)
	}
	if h.isLock {
		return h.place.Mask | maskOf(s.status) | flow.AnyCall
	}
	return maskOf(h.place, s.status, s.alias)
}

// reaches reports whether a table holds for the node after one, here or in the base's version.
func (h *holder) reaches(n *flow.Node, side int, table func(*holder) []bool) bool {
	if next := n.Next[side]; next != nil && table(h)[next.ID] {
		return true
	}
	return h.former != nil && h.was[n.ID] != nil && h.former.reaches(h.was[n.ID], side, table)
}

func toRelease(h *holder) []bool   { return h.releasedAfter }
func toOwnership(h *holder) []bool { return h.ownedAfter }

func (h *holder) Step(v *flow.Visit[holding]) holding {
	n, s := v.Node, v.State
	if n == h.resumeAt {
		s = holding{site: n}
	}
	if s.site == nil {
		s.owed = s.owed || h.isLock && h.isReleasedBy(n)
	} else if s, v.Mark = h.hold(n, s); v.Mark != 0 {
		s = holding{}
	}
	if s.site != nil || h.resumeAt != nil {
		return s
	}
	return h.acquire(n, s)
}

func (h *holder) acquire(n *flow.Node, s holding) holding {
	switch how := h.acquisitions[n.ID]; {
	case how != none && s.owed:
		return holding{}
	case how == returned:
		// It may tell of failure through a pointer.
		if i := slices.IndexFunc(n.Args, func(arg flow.Value) bool { return arg.Address && arg.Place != nil && isStatusName(arg.Place.Name) }); i >= 0 {
			return holding{site: n, status: n.Args[i].Place}
		}
		return holding{site: n}
	case how != none:
		return holding{site: n, status: n.Place}
	case !h.lenient || h.isLock && n.ID > 0:
	case n.ID == 0:
		if h.place.Kind != flow.Local && (!h.isLock || !slices.Contains(h.acquisitions, paired) && (h.former == nil || !slices.Contains(h.former.acquisitions, paired))) {
			return holding{site: n}
		}
	case (n.Sets(h.place) || n.Moves(h.place)) && n.Value.Signs&flow.Positive != 0 && (n.Value.Constant == "" || n.Value.Constant == "{}"),
		slices.ContainsFunc(n.Args, h.mayBeFilled) && h.callee(n).Verb.Action < program.Unlock, n.Op == flow.Assign && h.mayBeFilled(n.Value),
		n.Op == flow.Assign && h.isStruct && n.Place.Within(h.place):
		return holding{site: n}
	}
	return s
}

// mayBeFilled reports whether a value lets others store to the resource's place.
func (h *holder) mayBeFilled(v flow.Value) bool {
	return h.place.Within(v.Place) && (v.Address || v.Place != h.place && h.place.Kind == flow.Local)
}

func isStatusName(name string) bool {
	return slices.Contains([]string{"err", "error", "ret", "rc", "rv", "r", "status", "result", "res"}, name)
}

// hold takes a step with the resource held, and returns a mark if that ends.
func (h *holder) hold(n *flow.Node, s holding) (_ holding, mark uint8) {
	if len(n.Args) == 1 && n.Args[0].Is(s.status) && n.Place != nil && n.Place.Kind == flow.Temporary && h.isTested(n) {
		s.status = n.Place // as in FAILED(status)
		return s, 0
	}
	if n.Sets(s.status) {
		if s.status = nil; s.offer != nil {
			return s, handedOn
		}
	}
	switch {
	case h.isReleasedBy(n):
		return s, released
	case n.Op == flow.Return && (s.offer != nil || !h.isLock && h.carries(n.Value, s) || len(h.resource.releases) == 0 && !h.lenient && n.Value.Place.Within(h.place) && !isCount(n.Value.Place.Name)):
		return s, handedOn
	case n.Op == flow.Return:
		return s, lost
	case n.Op == flow.Call && h.isLock:
		mark = h.callLocked(n)
	case n.Op == flow.Call:
		s, mark = h.call(n, s)
	case n.Op == flow.Assign && !h.isLock && h.carries(n.Value, s) && !n.Place.Within(h.place):
		s, mark = h.store(n, s)
	}
	if mark != 0 || !n.Sets(n.Place) {
		return s, mark
	}
	if n.Place == s.alias && !h.carries(n.Value, s) && s.lender != n {
		s.alias = nil
	}
	isRecycled := n.Value.Place.Within(h.place) || slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Place.Within(h.place) })
	switch {
	case n.Place != h.place && (!n.Moves(h.place) || h.lenient && !h.place.Within(n.Place)):
		return s, 0
	case n.Place != h.place, n.Op == flow.Forget, h.isLock, s.offer != nil, s.alias != nil:
		return s, handedOn
	case h.lenient && (n.Value.Constant == "" || h.former == nil || h.was[n.ID] != nil):
		return s, lost
	case isRecycled || n.Value.Constant != "" || !h.place.IsPrivate() || s.lender != nil && h.mayKeep(s.lender):
		return s, handedOn
	}
	return s, lost
}

func (h *holder) carries(v flow.Value, s holding) bool {
	return h.isCarriedBy(v, h.place) || h.isCarriedBy(v, s.alias)
}

func (h *holder) mayKeep(lender *flow.Node) bool {
	if lender.Op != flow.Call {
		return true
	}
	for i, arg := range lender.Args {
		if h.isCarriedBy(arg, h.place) && h.callee(lender).Effect(lender, i).Has(program.Keeps) {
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

// store copies the resource, or a pointer to it, to another place.
func (h *holder) store(n *flow.Node, s holding) (holding, uint8) {
	to := n.Place
	isVariable := to.Parent == nil && to.IsPrivate() && !to.Variable.Cleanup
	switch {
	case to.Variable.Integer && !h.place.Variable.Integer, to == s.alias:
	case h.reaches(n, 0, toRelease):
		if !isVariable {
			s.lender = n
		}
		if s.alias == nil || !n.Value.Interior {
			s.alias = to
		}
	case isVariable && s.alias == nil && !h.lenient && !slices.ContainsFunc(h.Nodes, func(other *flow.Node) bool {
		return other != n && other.Sets(to) && !other.Value.Interior
	}):
		s.alias = to
	default:
		return s, handedOn
	}
	return s, 0
}

func (h *holder) call(n *flow.Node, s holding) (holding, uint8) {
	callee := h.callee(n)
	for i, arg := range n.Args {
		if !h.carries(arg, s) {
			// A destructor may find the owner from the address of any member.
			if arg.Address && arg.Place != nil && h.place.Indirect && arg.Place.Root == h.place.Root && callee.Verb.Action == program.Release && callee.Effect(n, i).Has(program.Unseen|program.Releases) && !h.reaches(n, 0, toRelease) && !h.lenient {
				return s, handedOn
			}
			continue
		}
		effect := callee.Effect(n, i)
		isOwner := arg.Place != h.place && h.place.Within(arg.Place) || arg.Place != s.alias && s.alias.Within(arg.Place)
		switch {
		case isOwner && h.place.Within(arg.Place) && h.orphans(n, arg, effect):
			return s, lost
		case isOwner && (slices.Contains(effect.Members, h.place.Name) || s.alias != nil && slices.Contains(effect.Members, s.alias.Name)),
			effect.Has(program.Releases), callee.Verb.Action >= program.End && (isOwner || arg.Place == s.alias) && !h.reaches(n, 0, toRelease),
			arg.Address && callee.Verb.Action == program.Move, arg.Address && len(effect.Members) > 0 && !isOwner && !h.reaches(n, 0, toRelease):
			if !h.wasHarmless(n, i, effect) {
				return s, handedOn
			}
		case h.resumeAt == n && arg.Address && !isOwner:
			return s, lost // the release made room for this call
		case h.former != nil && effect.May&^(program.Follows|program.Needs) != 0 && !h.wasHarmless(n, i, effect):
			return s, handedOn
		case h.isStruct && n.Place != nil && asksIfEmpty(n.Callee) && !h.lenient:
			s.status = n.Place
		case arg.Address && arg.Place == h.place && !h.isStruct && !h.lenient && effect.Has(program.Writes):
			isOverwritten := strings.HasSuffix(n.Callee, "asprintf") || n == s.site && n.Place != nil && !callee.IsStandard() && (callee.Verb.Action == program.Create || isLookup(n.Callee))
			if isOverwritten && s.lender == nil && s.alias == nil {
				return s, lost
			}
			return s, handedOn
		case effect.Has(program.Keeps), effect.Has(program.Unseen) && (!isOwner || !h.reaches(n, 0, toOwnership)):
			if h.acquisitions[s.site.ID] == paired && !effect.Has(program.Keeps) || h.isStruct && arg.Address && !effect.Has(program.Keeps) && h.place.IsPrivate() {
				continue
			}
			if n.Place != nil && n.Place != h.place && h.isTested(n) {
				s.offer, s.status = n, n.Place
			} else if s.lender = n; !h.stays(n, n, 0) {
				return s, handedOn
			}
		case (effect.Has(program.Returns) || effect.Has(program.Exposes) && h.isStruct) && n.Place != nil && n.Place != h.place && !h.reaches(n, 0, toRelease):
			if s.alias != nil || !n.Place.IsPrivate() {
				return s, handedOn
			}
			s.alias, s.lender = n.Place, n
		}
	}
	return s, 0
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
			return other.Op == flow.Call && h.callee(other).Verb.Action == program.Lock && len(other.Args) > 0 && len(n.Args) > 0 && other.Args[0].Place == n.Args[0].Place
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

func (h *holder) Turn(v *flow.Visit[holding], side int) holding {
	n, s := v.Node, v.State
	if n == h.resumeAt {
		s = holding{site: n}
	}
	if s.site == nil || n.Place == nil {
		return s
	}
	isOnlyOtherReleased := !h.reaches(n, side, toRelease) && h.reaches(n, 1-side, toRelease)
	switch {
	case n.Place == s.status && s.offer != nil:
		isRefused := h.callFailed(s.offer, n, side) && (!h.mayKeep(s.offer) || h.haste(n.Next[side], n.Holds[side]) == 2)
		// Only a caller who still has it releases it.
		if h.mayKeep(s.offer) && isOnlyOtherReleased && h.isUndone(n.Next[1-side]) {
			isRefused = false
		}
		if !isRefused || h.mayDispose(s.offer) {
			if s.lender = s.offer; !h.stays(s.offer, n, side) {
				v.Mark = handedOn
				return holding{}
			}
		}
		s.offer, s.status = nil, nil
	case n.Place == s.status && !h.lenient:
		if isOnlyOtherReleased || h.callFailed(s.site, n, side) && (h.reaches(n, 1-side, toRelease) || !h.reaches(n, side, toRelease)) {
			return holding{}
		}
	case h.place.Within(n.Place), s.alias.Within(n.Place), h.isStruct && n.Place.Within(h.place):
		isEmpty := n.Holds[side]&flow.Positive == 0
		if isEmpty || n.Place == h.place && (n.Equality && side == 0 || h.place.Variable.Integer && isOnlyOtherReleased) {
			return holding{}
		}
	case n.Equality && side == 0 && n.Value.Place == h.place:
		return holding{}
	}
	return s
}

// isUndone reports whether the code from a node on releases the resource in the block that it starts.
func (h *holder) isUndone(from *flow.Node) bool {
	return slices.ContainsFunc(h.resource.releases, func(n *flow.Node) bool {
		return n.Parent == from.Parent && n.ID >= from.ID && from.Parent != h.Nodes[0].Stmt
	})
}
