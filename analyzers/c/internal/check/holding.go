package check

import (
	"slices"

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
		isKept := n.Op == flow.Call && f.callee(n).Verb.Action == program.Keep && n.Passes(r.place)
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

// mayBeFilled reports whether a value lets others store to the resource's place.
func (h *holder) mayBeFilled(v flow.Value) bool {
	return h.place.Within(v.Place) && (v.Address || v.Place != h.place && h.place.Kind == flow.Local)
}

func isStatusName(name string) bool {
	return slices.Contains([]string{"err", "error", "ret", "rc", "rv", "r", "status", "result", "res"}, name)
}

func (h *holder) acquire(n *flow.Node, s holding) holding {
	switch how := h.acquisitions[n.ID]; {
	case how != none && s.owed:
		return holding{}
	case how == returned:
		// It may tell of failure through a pointer.
		isStatus := func(arg flow.Value) bool { return arg.Address && arg.Place != nil && isStatusName(arg.Place.Name) }
		if i := slices.IndexFunc(n.Args, isStatus); i >= 0 {
			return holding{site: n, status: n.Args[i].Place}
		}
		return holding{site: n}
	case how != none:
		return holding{site: n, status: n.Place}
	case h.lenient && h.mayAcquire(n):
		return holding{site: n}
	}
	return s
}

// mayAcquire reports whether a node could be where the resource comes from. What
// is not local comes from the caller, unless it is a lock that the function takes.
func (h *holder) mayAcquire(n *flow.Node) bool {
	switch {
	case n.ID == 0:
		isTaken := slices.Contains(h.acquisitions, paired) || h.former != nil && slices.Contains(h.former.acquisitions, paired)
		return h.place.Kind != flow.Local && (!h.isLock || !isTaken)
	case h.isLock:
		return false
	case (n.Sets(h.place) || n.Moves(h.place)) && n.Value.Signs&flow.Positive != 0 && (n.Value.Constant == "" || n.Value.Constant == "{}"):
		return true
	case n.Op == flow.Assign:
		return h.mayBeFilled(n.Value) || h.isStruct && n.Place.Within(h.place)
	}
	return slices.ContainsFunc(n.Args, h.mayBeFilled) && h.callee(n).Verb.Action < program.Unlock
}

// hold takes a step with the resource held, and returns a mark if that ends.
func (h *holder) hold(n *flow.Node, s holding) (_ holding, mark uint8) {
	if len(n.Args) == 1 && n.Passes(s.status) && n.Place != nil && n.Place.Kind == flow.Temporary && h.isTested(n) {
		s.status = n.Place // as in FAILED(status)
		return s, 0
	}
	if n.Sets(s.status) {
		s.status = nil
		if s.offer != nil {
			return s, handedOn
		}
	}
	switch {
	case h.isReleasedBy(n):
		return s, released
	case n.Op == flow.Return && (s.offer != nil || h.isReturned(n.Value, s)):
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
	return s, h.overwrite(n, s)
}

// isReturned allows for a member that is an array, and so a pointer into the block.
func (h *holder) isReturned(v flow.Value, s holding) bool {
	isMember := len(h.resource.releases) == 0 && !h.lenient && v.Place.Within(h.place) && !isCount(v.Place.Name)
	return isMember || !h.isLock && h.carries(v, s)
}

// overwrite returns a mark if a store ends what the resource's name means.
func (h *holder) overwrite(n *flow.Node, s holding) uint8 {
	isRecycled := n.Value.Place.Within(h.place) || slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Place.Within(h.place) })
	isCleared := n.Value.Constant != "" // which says that it has gone elsewhere
	switch {
	case n.Place != h.place && (!n.Moves(h.place) || h.lenient && !h.place.Within(n.Place)):
		return 0
	case n.Place != h.place, n.Op == flow.Forget, h.isLock, s.offer != nil, s.alias != nil:
		return handedOn
	case h.lenient && (!isCleared || h.former == nil || h.was[n.ID] != nil):
		return lost
	case isRecycled || isCleared || !h.place.IsPrivate() || s.lender != nil && h.mayKeep(s.lender):
		return handedOn
	}
	return lost
}

func (h *holder) Turn(v *flow.Visit[holding], side int) holding {
	n, s := v.Node, v.State
	if n == h.resumeAt {
		s = holding{site: n}
	}
	switch {
	case s.site == nil || n.Place == nil:
	case n.Place == s.status && s.offer != nil:
		if !h.isRefused(s.offer, n, side) {
			s.lender = s.offer
			if !h.stays(s.offer, n, side) {
				v.Mark = handedOn
				return holding{}
			}
		}
		s.offer, s.status = nil, nil
	case h.isAbsent(s, n, side):
		return holding{}
	}
	return s
}

// isAbsent reports whether one side of a branch shows that nothing was acquired.
func (h *holder) isAbsent(s holding, n *flow.Node, side int) bool {
	here, there := h.reaches(n, side, toRelease), h.reaches(n, 1-side, toRelease)
	isEqual := n.Equality && side == 0 // as to a buffer on the stack, or to MAP_FAILED
	switch {
	case n.Place == s.status && h.isErrorObject(s.site):
		return !h.callFailed(s.site, n, side)
	case n.Place != h.place && isCount(n.Place.Name) && s.site.Lends(n.Place):
		return n.Holds[side] == flow.Zero // the call has made an empty list
	case n.Place == s.status && !h.lenient:
		return there && !here || (there || !here) && h.callFailed(s.site, n, side)
	case n.Place == h.place && (isEqual || h.place.Variable.Integer && there && !here):
		return true
	case h.place.Within(n.Place), s.alias.Within(n.Place), h.isStruct && n.Place.Within(h.place):
		return n.Holds[side]&flow.Positive == 0
	}
	return isEqual && n.Value.Place == h.place
}

// isErrorObject reports whether a call fills the resource only to describe its own failure.
func (h *holder) isErrorObject(call *flow.Node) bool {
	return call.Lends(h.place) && hasAny(h.place.Name, "err", "cause")
}
