package check

import (
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
)

// fatesByEdge gathers the fates of all visits that leave a node by each side.
func (s *survey) fatesByEdge() map[edge]uint8 {
	fates := map[edge]uint8{}
	for i := range s.walk {
		for side := range 2 {
			if held := s.heldFates(i, side); held != 0 {
				fates[edge{s.walk[i].Node, side}] |= held
			}
		}
	}
	return fates
}

// isOldLeak reports whether the base had a leak but lacked the evidence, as when
// a change adds the release to one of two exits.
func (f *function) isOldLeak(r *resource, l leak, formers []*resource) bool {
	if f.before == nil || f.was[l.site.ID] == nil || f.was[l.fork.ID] == nil || f.was[l.at.ID] == nil {
		return false
	}
	i := slices.IndexFunc(f.before.Places, func(p *flow.Place) bool { return p.Text == r.place.Text && f.counterpart(p) == r.place })
	if i < 0 {
		return false
	}
	old := &resource{place: f.before.Places[i], isLock: r.isLock, isStruct: r.isStruct}
	if i := slices.IndexFunc(formers, func(other *resource) bool { return other.place == old.place && other.isLock == r.isLock }); i >= 0 {
		old = formers[i]
		isSame := func(known leak) bool { return known.at == f.was[l.at.ID] }
		if h := f.before.newHolder(old, false); h != nil && slices.ContainsFunc(h.survey().leaks(), isSame) {
			return false // both sides report it, and the gate pairs them
		}
	}
	fates := f.before.newHolder(old, true).survey().fatesByEdge()[edge{f.was[l.fork.ID], l.side}]
	return fates&lost != 0 && fates&released == 0
}

// checkFormerRelease reports the paths that released a resource in the base and no longer do.
func (f *function) checkFormerRelease(old *resource, resources []*resource) {
	p := f.counterpart(old.place)
	if len(old.releases) == 0 || p == nil || !old.isSure && !old.isLock && f.additions() > 0 || p.Root.Variable.Cleanup || p.Variable.Array {
		return
	}
	r := &resource{place: p, isLock: old.isLock, isUnsaid: old.isUnsaid, isStruct: old.isStruct, isSure: old.isSure, releaser: old.releaser}
	if i := slices.IndexFunc(resources, func(now *resource) bool {
		return now.isLock == old.isLock && (now.place == p || now.isUnsaid && now.place.Text == p.Text)
	}); i >= 0 {
		r.releases, r.owners = resources[i].releases, resources[i].owners
	}
	former := f.before.newHolder(old, true)
	then := former.survey().fatesByEdge()
	// What comes from the caller and only some paths released was never the function's to release.
	isCallers := p.Kind == flow.Param && p.Parent == nil || p.Indirect && p.Kind != flow.Global && !former.isMadeHere() && !former.isDestructor()
	if isCallers && len(r.releases) == 0 && then[edge{f.before.Nodes[0], 0}]&lost != 0 || f.givesAnew(p) {
		return
	}
	gone := slices.DeleteFunc(slices.Clone(old.releases), func(n *flow.Node) bool { return slices.Contains(f.was, n) })
	isOnlyOwner := func(n *flow.Node) bool { return !former.hadOtherOwner(n) }
	if len(r.releases) < len(old.releases) && (!slices.ContainsFunc(gone, isOnlyOwner) || f.before.releasesTwice(old.place)) {
		return
	}
	h := f.newHolder(r, true)
	h.former = former
	for _, l := range h.survey().leaks() {
		usedToRelease := slices.ContainsFunc(l.edges, func(e edge) bool {
			fates := then[edge{f.was[e.node.ID], e.side}]
			return fates&released != 0 && (fates&lost == 0 || len(r.releases) == 0 || f.was[l.at.ID] == nil && e.node == l.fork)
		})
		usedToLose := slices.ContainsFunc(l.edges, func(e edge) bool {
			return e.node.Op == flow.Branch && len(r.releases) > 0 && then[edge{f.was[e.node.ID], e.side}] == lost
		})
		if usedToRelease && !usedToLose && !h.mayHaveMoved(l) && !f.isReported(MissingRelease, p) {
			h.reportLeak(l)
		}
	}
	if !f.isReported(MissingRelease, p) && len(r.releases) < len(old.releases) {
		h.checkRemovedRelease()
	}
}

// isMadeHere reports whether the function acquires the resource or assigns to its place.
func (h *holder) isMadeHere() bool {
	return slices.ContainsFunc(h.Nodes, func(n *flow.Node) bool {
		isFilled := !h.isReleasedBy(n) && (n.Lends(h.place) || h.place.Name == "*" && n.Passes(h.place.Parent))
		return h.acquisitions[n.ID] != none || n.Sets(h.place) || isFilled
	})
}

// isDestructor reports whether the function is named like a release, or frees the resource's owner.
func (h *holder) isDestructor() bool {
	verb := program.VerbOf(h.defined.Name)
	return verb.Action >= program.End && !verb.IsVague() || slices.ContainsFunc(h.Nodes, func(n *flow.Node) bool {
		return n.Op == flow.Call && h.callee(n).Verb.Action >= program.Release && n.Passes(h.place.Root)
	})
}

// givesAnew reports whether the change stores a place anew, or adds a call that may release it, under
// another name or through its owner.
func (f *function) givesAnew(p *flow.Place) bool {
	for _, n := range f.Nodes {
		if f.was[n.ID] == nil && n.Op == flow.Assign && n.Value.Is(p) && !n.Place.IsPrivate() {
			return true
		}
		if f.was[n.ID] != nil || n.Op != flow.Call {
			continue
		}
		isRelease := f.callee(n).Verb.Action >= program.Release
		// It may be released under the name that it had before it was stored.
		if isRelease && p.Parent != nil && slices.ContainsFunc(f.Nodes, func(other *flow.Node) bool { return other.Sets(p) && n.Passes(other.Value.Place) }) {
			return true
		}
		if f.before.countCalls(n.Callee) > 0 {
			continue
		}
		for i, arg := range n.Args {
			// Another member, or a global, may have taken this one's place.
			if isRelease && p.Parent != nil && arg.Place != nil && (arg.Place.Parent == p.Parent || arg.Place.Kind == flow.Global) {
				return true
			}
			if !p.Within(arg.Place) {
				continue
			}
			if effect := f.callee(n).Effect(n, i); effect.Has(program.Keeps|program.Releases|program.Unseen) || len(effect.Members) > 0 {
				return true
			}
		}
	}
	return false
}

// checkRemovedRelease needs no acquisition: if a release is all that the change
// takes from a resource, it was held at that point, and nothing after it may release it.
func (h *holder) checkRemovedRelease() {
	old := h.former.resource
	if h.isReworked() || h.isCaredForElsewhere() {
		return
	}
	removedUses := h.removals(func(n *flow.Node) bool {
		isAcquisition := h.former.acquisitions[n.ID] != none || n.Sets(old.place) && n.Value.Constant == ""
		return isAcquisition || n.Op == flow.Call && !old.isReleasedBy(n) && h.before.callee(n).Verb.Action < program.Unlock &&
			slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Place == old.place })
	})
	if len(removedUses) > 0 {
		return
	}
	for _, removed := range h.removals(old.isReleasedBy) {
		// Of two alike, the alignment may have picked the wrong one as gone.
		leadsOn := h.Reaching(func(n *flow.Node) bool { return n == removed.next }, func(n *flow.Node) bool { return n.Sets(h.place) })
		if slices.ContainsFunc(h.resource.releases, func(n *flow.Node) bool { return leadsOn[n.ID] }) {
			continue
		}
		isHandedOn := func(n *flow.Node) bool {
			return n.Op == flow.Assign && n.Value.Is(h.place) && !n.Place.IsPrivate() && n.Next[0] == removed.next
		}
		if slices.ContainsFunc(h.Nodes, isHandedOn) {
			continue
		}
		h.resumeAt = removed.next
		s := h.survey()
		for i, v := range s.walk {
			if v.Node != removed.next || v.Mark != lost && (s.heldFates(i, 0)|s.heldFates(i, 1))&(lost|released) != lost {
				continue
			}
			path := s.walk.Path(int32(i), func(int32) bool { return true }, func(k int32) bool { return s.walk[k].Mark == lost })
			h.reportLeak(leak{site: h.Nodes[0], fork: h.Nodes[0], at: removed.next, end: s.walk[path[len(path)-1]].Node})
			return
		}
	}
}

// hadOtherOwner reports whether something before a release may have taken the
// resource. Then the release may have been one too many, and its removal a repair.
func (h *holder) hadOtherOwner(release *flow.Node) bool {
	leadsThere := h.Reaching(func(n *flow.Node) bool { return n == release }, func(n *flow.Node) bool { return n.Sets(h.place) })
	// A call that fails has kept nothing, but may have released it.
	isFailure := h.isUndoing(release)
	for _, n := range h.Nodes[:release.ID] {
		if h.isLock || !leadsThere[n.ID] || !n.Mentions(h.place) || h.isReleasedBy(n) {
			continue
		}
		if n.Op == flow.Assign && n.Value.Is(h.place) && h.isShared(n.Place) && !isFailure {
			return true
		}
		for i, arg := range n.Args {
			if !arg.Is(h.place) || h.callee(n).Verb.Action >= program.Unlock {
				continue
			}
			effect := h.callee(n).Effect(n, i)
			if effect.Has(program.Releases) || effect.Has(program.Keeps) && !isFailure && !h.dependsOnResult(release, n) {
				return true
			}
		}
	}
	return false
}

// isShared reports whether others can reach a place, also as a member of a local struct that a call is given.
func (f *function) isShared(p *flow.Place) bool {
	return !p.IsPrivate() || p.Parent != nil && slices.ContainsFunc(f.Nodes, func(n *flow.Node) bool { return n.Lends(p.Root) })
}

// dependsOnResult reports whether a test of a call's result leads straight to a release on one side only.
func (h *holder) dependsOnResult(release, call *flow.Node) bool {
	test := pastSteps(call.Next[0])
	return call.Place != nil && test != nil && test.Op == flow.Branch && test.Place == call.Place &&
		h.leadsStraight(test.Next[0], release) != h.leadsStraight(test.Next[1], release)
}

// isCaredForElsewhere reports whether the release of what others can reach may have gone to them.
func (h *holder) isCaredForElsewhere() bool {
	named := h.place
	for named.Name == "[]" || named.Name == "*" {
		named = named.Parent
	}
	if (named.Parent != nil || named.Kind == flow.Global) && (h.addsElsewhere(named.Name) || h.editsOutside(named.Name)) {
		return true
	}
	isParam := h.place.Kind == flow.Param && h.place.Parent == nil
	return named.Parent == nil && h.addsElsewhere(h.releaser) || h.dropsAllocation() || isParam && h.isReleasedByCaller()
}

// isReleasedByCaller reports whether a caller in the file releases the argument after the call.
func (h *holder) isReleasedByCaller() bool {
	param := slices.Index(h.Params, h.place)
	for _, caller := range h.file.Functions {
		nodes := caller.Graph().Nodes
		for _, call := range nodes {
			if call.Callee == h.defined.Name && param < len(call.Args) && slices.ContainsFunc(nodes[call.ID:], func(n *flow.Node) bool {
				return n.Callee == h.releaser && len(n.Args) > 0 && n.Args[0].Place != nil && n.Args[0].Place == call.Args[param].Place
			}) {
				return true
			}
		}
	}
	return false
}

// mayHaveMoved reports whether the rest of the change may make up for a release that is gone.
func (h *holder) mayHaveMoved(l leak) bool {
	site := h.was[l.site.ID]
	isNewValue := func(n *flow.Node) bool { return n.Sets(h.place) && n.Value.Constant == "" && h.was[n.ID] == nil }
	mayBeShared := l.site.Op == flow.Call && !h.callee(l.site).Result(l.site).Fresh
	switch {
	case !l.site.Sets(h.place) && slices.ContainsFunc(h.Nodes, isNewValue):
		return true // it is made elsewhere in the function now
	case h.isFailureToMake(l):
		return true
	case site == nil, mayBeShared && h.before.callee(site).Result(site).Fresh:
		return true
	case mayBeShared && l.site.Sets(h.place) && l.sibling != nil && l.sibling.Failing && l.end == h.lastReturn():
		return true // only failures release it now, so its maker may have filed it
	case h.place.IsPrivate() && l.site.Op == flow.Call:
		return mayBeShared && (h.editsFunction(l.site.Callee) || h.file.change.isWide())
	}
	return h.isReworked() || h.isCaredForElsewhere()
}

// isFailureToMake reports whether a path is the one on which the call that fills the resource has failed.
func (h *holder) isFailureToMake(l leak) bool {
	return l.fork.Op == flow.Branch && l.fork.Place != nil && slices.ContainsFunc(h.Nodes, func(n *flow.Node) bool {
		return n.Op == flow.Call && n.Next[0] == l.fork && n.Place == l.fork.Place && h.callee(n).Verb.Action == program.Create &&
			slices.ContainsFunc(n.Args, h.mayBeFilled) && h.callFailed(n, l.fork, l.side)
	})
}
