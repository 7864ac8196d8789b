package check

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
)

// isLoss decides whether a path that ends with the resource held should not. It
// is given the fates of all paths since each acquisition and each lender.
func (h *holder) isLoss(v *flow.Visit[holding], since map[*flow.Node]uint8, fails bool) bool {
	site, lender := v.State.site, v.State.lender
	fates := since[site]
	_, isOwed := h.owners[site]
	isReturn := v.Node.Op == flow.Return
	switch {
	case fates&released == 0 && (!isOwed || v.Blurred), !h.isCertain(site) && h.seemsBorrowed(site, fates):
		return false
	case h.acquisitions[site.ID] == paired && lender == nil:
		// A close amid other work, as before opening anew, says nothing about the exits.
		isFinal := func(n *flow.Node) bool { return h.isUndoing(n) || h.leadsStraight(n, h.lastReturn()) }
		if h.callee(site).Verb.Action == program.Create && !slices.ContainsFunc(h.resource.releases, isFinal) {
			return false
		}
		return fails || fates&releasedOnSuccess != 0 && !h.mayReturnHolding(site)
	case h.place.Parent != nil && isReturn && fates&released == 0:
		return false
	case !h.place.IsPrivate() && isReturn:
		// The caller may clean up. One release by hand is too little to show that it does not.
		releases := h.resource.releases
		isCustom := len(releases) > 1 || len(releases) == 1 && (releases[0].Failing || h.place.Name == "*")
		return fails && isCustom && fates&releasedOnFailure != 0 && (lender == nil || since[lender]&released != 0)
	case lender == nil:
		// What siblings release only on failure is meant to live on, by a way that went unseen.
		isTemporary := isOwed && !h.isStruct && (fates&released == 0 || !h.isBuilt() && !v.Blurred)
		return fails || fates&releasedOnSuccess != 0 || isTemporary
	case !h.mayKeep(lender), lender.Op == flow.Assign && lender.Place.IsPrivate():
		return fails || since[lender]&releasedOnSuccess != 0 || !h.mayKeep(lender) && since[lender]&released == 0 && fates&releasedOnSuccess != 0
	}
	return fails && since[lender]&releasedOnSuccess != 0
}

// seemsBorrowed reports whether the releases look like ways to end something
// that belongs to others, such as dropping a connection from a table.
func (h *holder) seemsBorrowed(site *flow.Node, fates uint8) bool {
	isPlain := func(n *flow.Node) bool { return len(n.Args) == 1 || h.callee(n).Verb.Action > program.End }
	if verb := h.callee(site).Verb; (verb.Action == program.NoAction || verb.Word == "get" && !verb.IsLast) && !slices.ContainsFunc(h.resource.releases, isPlain) {
		return true
	}
	isHandler := slices.Contains(h.defined.Signature().Words, "void")
	return isHandler && fates&releasedOnSuccess == 0 && h.acquisitions[site.ID] == returned && h.callee(site).Result(site).Seen
}

// mayReturnHolding reports whether a success may be meant to leave a pair open.
func (h *holder) mayReturnHolding(site *flow.Node) bool {
	own, verb := program.VerbOf(h.defined.Name).Action, h.callee(site).Verb
	isBalanced := h.isLock || verb.Action == program.Retain || verb.Word == "get" || verb.Word == "enter" || verb.Word == "take"
	return !isBalanced || own >= program.Create && own <= program.Lock
}

// isCertain reports whether a call acquires by more than the evidence of a release on some path.
func (h *holder) isCertain(site *flow.Node) bool {
	_, isOwed := h.owners[site]
	return h.lenient || isOwed || h.acquisitions[site.ID] == paired || h.isStruct || h.callee(site).Verb.Action == program.Create
}

// isBuilt reports whether the function fills in the resource's members, as it does for an object that is to live on.
func (h *holder) isBuilt() bool {
	return slices.ContainsFunc(h.Nodes, func(n *flow.Node) bool {
		return n.Sets(n.Place) && n.Place.Parent.Within(h.place) && !n.Place.IsElement()
	})
}

// isUndoing reports whether a release is part of giving up, and not a step in
// the life of a member that others go on to own.
func (h *holder) isUndoing(release *flow.Node) bool {
	return release.Failing || h.haste(release, flow.Any) == givesUp
}

// isDeliberate reports whether the fork exists only to skip the release, as in
// "if (owned) free(p)", for a reason that the facts do not hold.
func (s *survey) isDeliberate(l leak) bool {
	if l.sibling == nil || l.fork.Op != flow.Branch || s.lenient && (s.place.IsPrivate() || s.isLock) {
		return false
	}
	for _, e := range l.edges {
		// A later test counts too, unless it asks whether the function has failed.
		isLater := e.node != l.fork
		isLastChance := s.releasedAfter[e.node.ID] && !s.reaches(e.node, e.side, toRelease)
		if e.node.Op != flow.Branch || isLater && (!isLastChance || e.node.Place != nil && isStatusName(e.node.Place.Name)) {
			continue
		}
		skipTo := e.node.Next[e.side]
		rejoins := s.Reaching(func(n *flow.Node) bool { return n == skipTo }, func(n *flow.Node) bool { return n == l.site || n == e.node })
		if slices.ContainsFunc(s.resource.releases, func(n *flow.Node) bool { return rejoins[n.ID] && (n == l.sibling || isLater && n.ID > e.node.ID) }) {
			return true
		}
	}
	return false
}

// isLastResort reports whether a macro gives up because memory has run out or an
// assertion has failed. Projects that have one accept what it leaks.
func (s *survey) isLastResort(l leak) bool {
	if !l.at.Expanded || l.at.Op != flow.Return || s.lenient || s.isLock {
		return false
	}
	macro, _, _ := strings.Cut(s.file.Text[l.at.Stmt.Pos:max(l.at.Stmt.Pos, l.at.Stmt.End)], "(")
	return hasAny(macro, "alloc", "oom", "assert")
}

// isLockDestructor reports whether a release ends a mutex or its like, which on most systems holds nothing.
func isLockDestructor(name string) bool {
	return hasAny(name, "mutex", "lock_", "cond_", "spin", "attr_destroy") && !hasAny(name, "block_")
}
