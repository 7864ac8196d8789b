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
	// A parameter that only some paths released was never the function's to release.
	if p.Kind == flow.Param && p.Parent == nil && len(r.releases) == 0 && then[edge{f.before.Nodes[0], 0}]&lost != 0 || f.givesAnew(p) {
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
		if usedToRelease && !h.mayHaveMoved(l) && !f.isReported(MissingRelease, p) {
			h.reportLeak(l)
		}
	}
	if !f.isReported(MissingRelease, p) && len(r.releases) < len(old.releases) {
		h.checkRemovedRelease()
	}
}

// givesAnew reports whether the change stores a place anew, or adds a call that may release it, under
// another name or through its owner.
func (f *function) givesAnew(p *flow.Place) bool {
	for _, n := range f.Nodes {
		if f.was[n.ID] == nil && n.Op == flow.Assign && n.Value.Is(p) && !n.Place.IsPrivate() {
			return true
		}
		if f.was[n.ID] != nil || n.Op != flow.Call || slices.ContainsFunc(f.before.Nodes, func(old *flow.Node) bool { return old.Callee == n.Callee }) {
			continue
		}
		for i, arg := range n.Args {
			// Another member may have taken this one's place.
			if p.Parent != nil && arg.Place != nil && arg.Place.Parent == p.Parent && f.callee(n).Verb.Action >= program.Release {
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
		if n.Op == flow.Assign && n.Value.Is(h.place) && !n.Place.IsPrivate() && !isFailure {
			return true
		}
		for i, arg := range n.Args {
			if !arg.Is(h.place) || h.callee(n).Verb.Action >= program.Unlock {
				continue
			}
			if effect := h.callee(n).Effect(n, i); effect.Has(program.Releases) || effect.Has(program.Keeps) && !isFailure {
				return true
			}
		}
	}
	return false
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
	case site == nil, mayBeShared && h.before.callee(site).Result(site).Fresh:
		return true
	case mayBeShared && l.site.Sets(h.place) && l.sibling != nil && l.sibling.Failing && l.end == h.lastReturn():
		return true // only failures release it now, so its maker may have filed it
	case h.place.IsPrivate() && l.site.Op == flow.Call:
		return mayBeShared && h.editsFunction(l.site.Callee)
	}
	return h.isReworked() || h.isCaredForElsewhere()
}
