package check

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
)

// A life is what a path knows of a pointer that may be freed.
type life struct {
	freedBy *flow.Node
	when    flow.Signs     // unless it is Any, the results of freedBy for which it is freed
	names   [2]*flow.Place // that hold it: the place itself and a copy; either may be nil
}

// The marks of such visits.
const (
	usedFreed uint8 = 1 + iota
	freedAgain
	leftDangling
	usedLive
	reset // it was freed, and is overwritten
)

// A mortal is the machine that follows one.
type mortal struct {
	*function
	place *flow.Place

	// A lenient one takes any release, such as a dropped reference, for the end.
	lenient bool
}

func (m mortal) Watches(s life) uint64 { return maskOf(m.place, s.names[1]) }

// ends reports for which of its results a call ends the life of what a place holds.
func (m mortal) ends(n *flow.Node, p *flow.Place) flow.Signs {
	if n.Op != flow.Call || p == nil || !n.Mentions(p) {
		return 0
	}
	when := m.file.FreedAt(n, p)
	if when == 0 && m.dropsOnlyReference(n, p) {
		return flow.Any
	}
	if when != 0 || !m.lenient && m.callee(n).Definition() != nil {
		return when
	}
	if m.freesInContext(n, p) {
		return flow.Any
	}
	for i, arg := range n.Args {
		if !arg.Is(p) || m.callee(n).Verb.Action < program.End {
			continue
		}
		if releases, isSure := m.releases(n, i); releases && (m.lenient && m.mayEnd(n, i) || isSure && len(n.Args) == 1 && m.isDestroyed(n, p)) {
			return flow.Any
		}
	}
	return 0
}

// freesInContext judges a free whose body is out of sight and that takes an
// allocator first, as in POOL_FREE(pool, p).
func (m mortal) freesInContext(n *flow.Node, p *flow.Place) bool {
	callee := m.callee(n)
	if callee.Verb.Action != program.Free || !callee.Verb.IsLast || len(n.Args) != 2 || !n.Args[1].Is(p) || p.Variable.Integer || callee.Definition() != nil {
		return false
	}
	return m.lenient || slices.ContainsFunc(m.Nodes, func(maker *flow.Node) bool {
		return maker.Op == flow.Call && maker.Place == p && m.callee(maker).Verb.Action == program.Create && m.callee(maker).Verb.Stem == callee.Verb.Stem
	})
}

// dropsOnlyReference reports whether a call puts back what the function has got, and has not counted again.
func (m mortal) dropsOnlyReference(n *flow.Node, p *flow.Place) bool {
	isCounted := func(other *flow.Node) bool {
		return other.Passes(p) && (m.callee(other).Verb.Action == program.Retain || m.callee(other).Verb.Word == "get" && m.callee(other).Verb.IsLast)
	}
	verb := m.callee(n).Verb
	return verb.Word == "put" && verb.IsLast && len(n.Args) == 1 && n.Passes(p) && p.Parent == nil &&
		m.undoesMaker(n, p) && !slices.ContainsFunc(m.Nodes, isCounted)
}

// mayEnd reports whether a release may concern the argument itself, and not only its members.
func (m mortal) mayEnd(n *flow.Node, arg int) bool {
	callee := m.callee(n)
	return !n.Indirect && callee.Effect(n, arg).Has(program.Releases) && len(n.Args) == 1 && (callee.Verb.IsLast || callee.Definition() == nil) &&
		!callee.ClearsThrough(arg)
}

// isDestroyed judges a release whose body is out of sight: buf_free ends what buf_new has made.
func (m mortal) isDestroyed(n *flow.Node, p *flow.Place) bool {
	verb := m.callee(n).Verb
	return (verb.Action == program.Free || verb.Word == "destroy") && p.Parent == nil && !n.Indirect && !m.callee(n).IsMacro() &&
		slices.ContainsFunc(m.Nodes, func(other *flow.Node) bool {
			return other.Op == flow.Call && other.Place == p && m.callee(other).Verb.Stem == verb.Stem
		})
}

func (m mortal) Step(v *flow.Visit[life]) life {
	n, s := v.Node, v.State
	for _, p := range s.names {
		when := m.ends(n, p)
		switch isFreed := s.when == flow.Any; {
		case isFreed && s.freedBy.Place != nil && len(s.freedBy.Args) == 1 && s.freedBy.Args[0].Is(p) && m.callee(s.freedBy).Verb.Action >= program.Release:
			return life{} // it can fail, and the code cares
		case when == flow.Any && isFreed:
			v.Mark = freedAgain
			return life{}
		case when == flow.Any || when != 0 && n.Place != nil && !isFreed:
			s.freedBy, s.when = n, when
		case m.uses(n, p) && s.freedBy != n && isFreed && !takesDescriptor(s.freedBy.Callee):
			v.Mark = usedFreed
			return life{}
		case m.uses(n, p):
			v.Mark = usedLive
		case n.Op == flow.Return && isFreed && p != nil && !p.IsPrivate():
			v.Mark = leftDangling
		}
		if s.freedBy == n {
			break
		}
	}
	if s.freedBy != nil && s.when != flow.Any && s.freedBy != n && n.Sets(s.freedBy.Place) {
		s.freedBy, s.when = nil, 0
	}
	return m.rename(v, s)
}

// takesDescriptor reports whether what a call releases is a number, which stays readable.
func takesDescriptor(callee string) bool {
	return callee == "close" || strings.HasPrefix(callee, "fdopen")
}

// rename keeps track of which places hold the pointer.
func (m mortal) rename(v *flow.Visit[life], s life) life {
	n := v.Node
	for i, p := range s.names {
		if p == nil || !m.replaces(n, p, s) {
			continue
		}
		if s.when == flow.Any && n.Sets(p) {
			v.Mark = reset
		}
		s.names[i] = nil
	}
	if s.freedBy == nil || s.names == [2]*flow.Place{} {
		if s.names[0] == nil {
			s.names[1] = nil
		}
		s = life{names: [2]*flow.Place{m.place, s.names[1]}}
	}
	if n.Op == flow.Assign && s.freedBy == nil && n.Place != n.Value.Place {
		if n.Value.Is(m.place) && isTracked(n.Place) && !m.place.MovesWith(n.Place) {
			s.names[1] = n.Place
		} else if n.Place == m.place && n.Value.Is(n.Value.Place) && isTracked(n.Value.Place) && !n.Value.Place.MovesWith(m.place) {
			s.names[1] = n.Value.Place
		}
	}
	return s
}

func (m mortal) replaces(n *flow.Node, p *flow.Place, s life) bool {
	if n.Sets(p) || n.Moves(p) {
		return true
	}
	for i, arg := range n.Args {
		isOwner := arg.Place != p && p.Within(arg.Place)
		switch {
		case arg.Address && (p.Within(arg.Place) || p.MovesWith(arg.Place)) && (n != s.freedBy || !isOwner):
			return true
		case isOwner && n != s.freedBy && (m.callee(n).Effect(n, i).Has(program.Writes|program.Releases) || m.callee(n).IsStandard()):
			return true
		case isOwner && m.ends(n, arg.Place) != 0:
			return true
		case arg.Place == p && m.callee(n).IsMacro() && m.callee(n).Verb.Action < program.Release:
			return true
		}
	}
	return false
}

func (m mortal) uses(n *flow.Node, p *flow.Place) bool {
	if p == nil {
		return false
	}
	for i, arg := range n.Args {
		if arg.Is(p) && m.callee(n).Effect(n, i).Has(program.Follows) || arg.Address && arg.Place != p && arg.Place.Within(p) && arg.Place.Indirect {
			return true
		}
		if arg.Is(p) && !p.Variable.Integer && m.callee(n).Verb.Action != program.End &&
			(m.callee(n).Reads(n, i) || m.lenient && m.callee(n).Definition() == nil && len(n.Args) == 1 && n.Place != nil) {
			return true
		}
	}
	return n.Op == flow.Deref && n.Place == p || n.Op == flow.Return && n.Value.Is(p) && !p.Variable.Integer
}

func (m mortal) Turn(v *flow.Visit[life], side int) life {
	n, s := v.Node, v.State
	switch {
	case n.Place == nil:
	case s.freedBy != nil && s.when != flow.Any && n.Place == s.freedBy.Place:
		if n.Holds[side]&s.when == 0 {
			return life{names: s.names}
		} else if n.Holds[side]&^s.when == 0 || n.Holds[1-side]&s.when == 0 && n.Holds[side] == flow.NonZero {
			s.when = flow.Any
		}
	case slices.Contains(s.names[:], n.Place) && n.Holds[side]&flow.Positive == 0,
		n.Equality && s.names[1] != nil && side == 1 && slices.Contains(s.names[:], n.Place) && slices.Contains(s.names[:], n.Value.Place):
		return life{}
	}
	return s
}

func (m mortal) explore() flow.Walk[life] {
	m.file.lives = flow.Explore(m.Graph, m, life{names: [2]*flow.Place{m.place}}, m.file.lives)
	return m.file.lives
}

// mortals lists the places whose life some call may end.
func (f *function) mortals(lenient bool) (places []*flow.Place) {
	for _, n := range f.Nodes {
		if n.Op != flow.Call {
			continue
		}
		// Elsewhere only a release by name is worth reading.
		if callee := f.callee(n); callee.Verb.Action < program.End && !callee.IsDefinedIn(f.file.Source) && !takesDescriptor(n.Callee) {
			continue
		}
		for _, arg := range n.Args {
			if p := arg.Place; isTracked(p) && !slices.Contains(places, p) && f.isStable(p) && (mortal{f, p, lenient}).ends(n, p) != 0 {
				places = append(places, p)
			}
		}
	}
	return places
}

func (f *function) checkLives() {
	for _, p := range f.mortals(false) {
		m := mortal{f, p, false}
		for _, v := range m.explore() {
			if (v.Mark == usedFreed || v.Mark == freedAgain) && m.isPossible(&v) {
				m.reportFreed(&v)
			}
		}
	}
	if f.isComparable {
		for _, p := range f.mortals(true) {
			mortal{f, p, true}.checkFormerLife()
		}
		f.checkFormerResets()
	}
}

// isPossible reports whether a path from a release to a visit can be taken. Where
// facts were dropped, only a visit that nothing after the release avoids counts.
func (m mortal) isPossible(v *flow.Visit[life]) bool {
	if !v.Blurred {
		return true
	}
	seen := map[*flow.Node]bool{v.Node: true}
	for queue := []*flow.Node{v.State.freedBy}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if n.Op == flow.Return || n.Op == flow.Stop || n.Sets(m.place) {
			return false
		}
		for side, next := range n.Next {
			isNullSide := n.Op == flow.Branch && n.Place == m.place && n.Holds[side]&flow.Positive == 0
			if next != nil && !seen[next] && !isNullSide {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return v.State.when == flow.Any && v.Node != v.State.freedBy
}

func (m mortal) reportFreed(v *flow.Visit[life]) {
	name, freedBy, n := m.place.Text, v.State.freedBy, v.Node
	if m.file.isReportedAt(m.step(n.Pos, "").Line, UseAfterRelease, DoubleRelease) {
		return // under its other name
	}
	trace := []diffgate.Step{m.step(freedBy.Pos, "%s releases '%s'", freedBy.Callee, name)}
	switch v.Mark {
	case freedAgain:
		m.report(DoubleRelease, m.place, m.step(n.Pos, "'%s' is released by %s, after %s has released it", name, n.Callee, freedBy.Callee),
			append(trace, m.step(n.Pos, "%s releases it again", n.Callee)))
	case usedFreed:
		m.report(UseAfterRelease, m.place, m.step(n.Pos, "'%s' is used after %s has released it", name, freedBy.Callee),
			append(trace, m.step(n.Pos, "it is used here")))
	default:
		m.report(DoubleRelease, m.place, m.step(freedBy.Pos, "'%s' is released by %s but no longer reset, and so is left dangling", name, freedBy.Callee),
			append(trace, m.step(n.Pos, "the function returns, and its caller still has the pointer")))
	}
}
