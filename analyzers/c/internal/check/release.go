package check

import (
	"cmp"
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/diffgate"
)

// The rule missing-release walks a resource from each acquisition, and gives
// every visit its fates: the ways in which the holding may end from there. A
// leak starts at the fork where a path that could still end well turns onto
// one that can only lose the resource. It is reported at the first jump after
// the fork, so that a new "goto" is new even if an old one leaks through the
// same label, and the fork's other side supplies the sibling that releases.

// A leak is one such path.
type leak struct {
	site    *flow.Node
	fork    *flow.Node // the branch, or the site if no path ends well
	side    int
	at, end *flow.Node // the jump, and where the resource is lost
	sibling *flow.Node // a release on another path, or nil
	edges   []edge     // from the fork on
}

// An edge is one side of a node.
type edge struct {
	node *flow.Node
	side int
}

// A survey is a holder's walk with the fates of its visits.
type survey struct {
	*holder
	walk  flow.Walk[holding]
	fates []uint8
}

func (f *function) checkReleases() {
	resources := f.resources()
	var formers []*resource
	if f.before != nil {
		formers = f.before.resources()
	}
	for _, r := range resources {
		h := f.newHolder(r, false)
		if h == nil || (f.isMain() || f.isTest() || isLockDestructor(r.releaser)) && !r.isLock {
			continue
		}
		if r.isLock {
			h.checkUnlocks()
		}
		leaks := h.survey().leaks()
		// A new acquisition that is lost on many paths is one mistake.
		if len(leaks) > 2 && f.file.change != nil && !f.isOld && (f.was == nil || f.was[leaks[0].site.ID] == nil) {
			leaks = leaks[:1]
		}
		for _, l := range leaks {
			if !f.isOldLeak(r, l, formers) {
				h.reportLeak(l)
			}
		}
	}
	if !f.isTest() && !f.isMain() {
		f.checkReallocs()
	}
	if f.isComparable {
		for _, old := range formers {
			f.checkFormerRelease(old, resources)
		}
		f.checkFormerDestructors()
		f.checkFormerCleanups()
	}
}

func (h *holder) survey() *survey {
	h.file.holdings = flow.Explore(h.Graph, h, holding{}, h.file.holdings)
	s := &survey{holder: h, walk: h.file.holdings, fates: make([]uint8, len(h.file.holdings))}
	exits := make([]uint8, len(s.walk))
	for i, v := range s.walk {
		if v.Node.Op == flow.Return {
			exits[i] = releasedOnSuccess
			if h.fails(v.Node, v.Facts.Signs(v.Node.Value)) {
				exits[i] = releasedOnFailure
			}
		}
	}
	s.walk.Spread(exits, func(*flow.Visit[holding]) bool { return true })
	for i, v := range s.walk {
		switch {
		case v.Mark == released && !h.place.IsPrivate() && !h.isLock && !h.lenient && h.acquisitions[v.State.site.ID] != paired && !h.isUndoing(v.Node):
			s.fates[i] = handedOn
		case v.Mark == released && (v.Node.Failing || exits[i] == 0):
			s.fates[i] = releasedOnFailure
		case v.Mark == released:
			s.fates[i] = exits[i]
		case v.Mark == handedOn:
			s.fates[i] = handedOn
		}
	}
	s.walk.Spread(s.fates, isHeldThrough)
	// Whether an end is a loss depends on how the other paths from its acquisition end.
	since := map[*flow.Node]uint8{}
	for i, v := range s.walk {
		if v.State.site != nil {
			since[v.State.site] |= s.fates[i]
			since[v.State.lender] |= s.fates[i]
		}
	}
	for i, v := range s.walk {
		if v.Mark == lost {
			s.fates[i] = handedOn
			if h.lenient || h.isLoss(&v, since, exits[i] == releasedOnFailure) {
				s.fates[i] = lost
			}
		}
	}
	s.walk.Spread(s.fates, isHeldThrough)
	return s
}

func isHeldThrough(v *flow.Visit[holding]) bool {
	return v.State.site != nil && (v.Mark == 0 || v.Node.Op == flow.Branch)
}

// heldFates returns the fates after one side of a visit.
func (s *survey) heldFates(i, side int) uint8 {
	if next := s.walk[i].Next[side]; next != flow.None && s.walk[next].State.site != nil {
		return s.fates[next]
	}
	return 0
}

func (s *survey) leaks() (leaks []leak) {
	borrowed := map[*flow.Node]bool{}
	for i := range s.walk {
		v := &s.walk[i]
		for side, next := range v.Next {
			if s.heldFates(i, side) != lost || isHeldThrough(v) && s.fates[i] == lost {
				continue
			}
			l := s.follow(int32(i), side, next)
			// If the ordinary way through the function loses it, it was probably never owned.
			isOrdinary := l.at.Op != flow.Jump && (l.end.Op != flow.Return || l.end.Stmt == nil || l.end == s.lastReturn())
			borrowed[l.site] = borrowed[l.site] || isOrdinary && !s.isCertain(l.site)
			if !s.isDeliberate(l) && !s.isLastResort(l) && !slices.ContainsFunc(leaks, func(known leak) bool { return known.at == l.at }) {
				leaks = append(leaks, l)
			}
		}
	}
	leaks = slices.DeleteFunc(leaks, func(l leak) bool { return borrowed[l.site] })
	// Without any release, the one thing to do is to add one.
	if len(s.resource.releases) == 0 && len(leaks) > 1 {
		return []leak{slices.MaxFunc(leaks, func(a, b leak) int { return cmp.Compare(a.at.ID, b.at.ID) })}
	}
	return leaks
}

func (s *survey) follow(fork int32, side int, next int32) leak {
	l := leak{site: s.walk[next].State.site, fork: s.walk[fork].Node, side: side, edges: []edge{{s.walk[fork].Node, side}}}
	isEnd := func(i int32) bool { return s.walk[i].Mark == lost }
	path := s.walk.Path(next, func(i int32) bool { return s.fates[i] == lost && s.walk[i].State.site != nil }, isEnd)
	for k, i := range path {
		v := &s.walk[i]
		l.end = v.Node
		if l.at == nil && v.Node.Op == flow.Jump && l.fork.Op == flow.Branch {
			l.at = v.Node
		}
		if k+1 < len(path) {
			l.edges = append(l.edges, edge{v.Node, slices.Index(v.Next[:], path[k+1])})
		}
	}
	l.at = cmp.Or(l.at, l.end)
	if s.place.Kind == flow.Temporary {
		l.at, l.end = l.site, l.site
	}
	from := fork
	if s.fates[fork]&released == 0 {
		from = 0
	}
	isRelease := func(i int32) bool { return s.walk[i].Mark == released && s.walk[i].State.site == l.site }
	if path := s.walk.Path(from, func(int32) bool { return true }, isRelease); path != nil {
		l.sibling = s.walk[path[len(path)-1]].Node
	}
	return l
}

func (h *holder) reportLeak(l leak) {
	name := h.place.Text
	releaser := cmp.Or(h.releaser, h.owners[l.site])
	if l.sibling != nil {
		releaser = l.sibling.Callee
	}
	problem := "'" + name + "' is not released"
	if h.isLock {
		problem = "'" + name + "' is not unlocked"
	}
	var trace []diffgate.Step
	if h.former != nil {
		trace = append(trace, h.step(h.defined.NamePos, "before the change, this path called %s", releaser))
	}
	if l.site.Op == flow.Call {
		trace = append(trace, h.step(l.site.Pos, "%s acquires '%s'", l.site.Callee, name))
	}
	if l.sibling != nil {
		trace = append(trace, h.step(l.sibling.Pos, "another path releases it here, with %s", releaser))
	}
	if l.fork.Op == flow.Branch {
		trace = append(trace, h.turn(l.fork, l.side))
	}
	if l.at != l.end && l.at.Op == flow.Jump {
		trace = append(trace, h.step(l.at.Pos, "this path skips the release"))
	}
	isOwner := func(arg flow.Value) bool { return !arg.Address && h.place.Parent.Within(arg.Place) }
	switch {
	case h.place.Kind == flow.Temporary:
		trace = append(trace, h.step(l.end.Pos, "nothing keeps the result"))
	case l.end.Op == flow.Return:
		trace = append(trace, h.step(l.end.Pos, "the function returns with '%s' held", name))
	case l.end.Op == flow.Call && slices.ContainsFunc(l.end.Args, isOwner) && !l.end.Sets(h.place):
		trace = append(trace, h.step(l.end.Pos, "its owner is freed, and '%s' is lost", name))
	default:
		trace = append(trace, h.step(l.end.Pos, "'%s' is overwritten", name))
	}
	if releaser != "" {
		problem += " with " + releaser
	}
	// A member that leaks with its owner is no second defect.
	at := h.step(l.at.Pos, "%s on this path", problem)
	if h.isLock || h.place.Parent == nil || !slices.ContainsFunc(h.file.findings, func(known diffgate.Finding) bool {
		return known.Rule == MissingRelease && known.Line == at.Line && known.Subject == h.place.Root.Text
	}) {
		h.report(MissingRelease, h.place, at, trace, h.fixes(l)...)
	}
}
