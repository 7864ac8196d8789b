package check

import (
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// A nullness is what a path knows of a pointer.
type nullness struct {
	phase  nullPhase
	origin *flow.Node // that set it, or that showed it to be null; nil on entry
}

type nullPhase uint8

const (
	untested nullPhase = iota
	isNull
	tested   // and not null
	asserted // the same, by an assertion or a use
)

// The marks of a pointer's visits.
const (
	followed uint8 = 1 << iota
	passedOn       // to a callee that follows it on some path
	survived
)

// A pointer is the machine that follows one.
type pointer struct {
	*function
	place *flow.Place
}

func isNullTest(n *flow.Node) bool {
	return n.Op == flow.Branch && n.Place != nil && (n.Holds[0] == flow.Zero || n.Holds[0]&flow.Positive == 0 && n.Place.Variable.Pointer)
}

func (m pointer) Watches(s nullness) uint64 {
	if s.phase == isNull {
		return m.place.Mask | flow.AnyCall
	}
	return m.place.Mask
}

func (m pointer) Step(v *flow.Visit[nullness]) nullness {
	n, s := v.Node, v.State
	if n.Op == flow.Deref && n.Place == m.place {
		v.Mark = followed
	}
	isRefilled := s.phase == isNull && n.Op == flow.Call && (!m.place.IsPrivate() && !m.callee(n).IsStandard() || n.Place == nil && hasAny(n.Callee, "handler", "fatal", "exit", "abort", "throw"))
	for i, arg := range n.Args {
		if arg.Is(m.place) {
			if effect := m.callee(n).Effect(n, i); effect.Has(program.Needs) {
				v.Mark = followed
			} else if effect.Has(program.Follows) {
				v.Mark |= passedOn
			}
		}
		if arg.Address && arg.Place != nil && arg.Place.Indirect && m.place.Root.Variable.Pointer && arg.Place.Parent == m.place && m.callee(n).Reads(n, i) {
			v.Mark = followed
		}
		isRefilled = isRefilled || arg.Address && m.place.Within(arg.Place) ||
			s.phase == isNull && arg.Place == m.place && n.Place == nil && m.callee(n).Definition() == nil && v.Mark == 0 // a macro may set it
	}
	switch {
	case n.Op == flow.Assign && n.Place == m.place && n.Value.Signs == flow.Zero:
		return nullness{isNull, n}
	case n.Op == flow.Assign && n.Place == m.place && v.Facts.Signs(n.Value)&flow.Zero == 0:
		return nullness{asserted, n}
	case n.Op == flow.Assign && n.Value.Is(m.place) && n.Place != m.place && s.phase == untested && s.origin != nil && s.origin.Next[0] == n:
		return nullness{phase: asserted} // the copy may be what is tested
	case n.Sets(m.place) || n.Moves(m.place) || isRefilled:
		return nullness{untested, n}
	case v.Mark&followed != 0 && s.phase != tested,
		v.Mark == 0 && s.phase == untested && s.origin != nil && n.Next[0] != nil && n.Next[0].Op == flow.Branch && n.Next[0].Place == n.Place &&
			slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Is(m.place) }): // a callee tests it
		return nullness{phase: asserted}
	}
	return s
}

func (m pointer) Turn(v *flow.Visit[nullness], side int) nullness {
	n, s := v.Node, v.State
	switch {
	case n.Place != m.place && (n.Value.Place != m.place || !n.Equality):
		return s
	case n.Place == m.place && n.Holds[side] == flow.Zero && s.phase == untested && !n.Expanded && n.Stmt.Kind != syntax.Loop && (n.Stmt.Kind != syntax.Simple || n.IsValue) && (!n.IsValue || n.Next[side].Op != flow.Assign):
		return nullness{isNull, n}
	case n.Place == m.place && n.Holds[side] == flow.Zero:
		if s.phase == isNull {
			return s
		}
		return nullness{phase: asserted} // a path that cannot be taken, or a macro's caution
	case n.Asserted || s.phase == isNull || !isNullTest(n):
		return nullness{phase: asserted}
	}
	return nullness{tested, s.origin}
}

func (f *function) checkNulls() {
	var pointers []*flow.Place
	consider := func(p *flow.Place) {
		if isTracked(p) && !p.Variable.Integer && !p.Variable.Array && !slices.Contains(pointers, p) && f.mayFollow(p) && f.isStable(p) {
			pointers = append(pointers, p)
		}
	}
	for _, n := range f.Nodes {
		if isNullTest(n) {
			consider(n.Place)
		}
		products(n, func(from producer, p *flow.Place) {
			if test, _ := f.usualTest(n, from); test != nil {
				consider(p)
			}
		})
	}
	for _, p := range pointers {
		m := pointer{f, p}
		m.check(m.explore())
	}
	if f.isComparable {
		f.checkFormerTests()
	}
}

// mayFollow is a quick test that spares most walks.
func (f *function) mayFollow(p *flow.Place) bool {
	return slices.ContainsFunc(f.Nodes, func(n *flow.Node) bool {
		return n.Op == flow.Deref && n.Place == p || n.Mentions(p) && slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Is(p) || arg.Address && arg.Place.Within(p) })
	})
}

func (m pointer) explore() flow.Walk[nullness] {
	m.file.nulls = flow.Explore(m.Graph, m, nullness{}, m.file.nulls)
	return m.file.nulls
}

// usualTest returns another caller's test of what a call produces, if callers make one as a rule.
func (f *function) usualTest(call *flow.Node, from producer) (*flow.Node, *file) {
	h, in := f.habitAt(call, from)
	// The call that is being judged may be among those that trust it.
	if f.isTest() || h.tested == 0 || h.tested < 8*(h.trusted-1) {
		return nil, nil
	}
	// A flag, such as one to create what is missing, may rule null out.
	for i, arg := range call.Args {
		if i < len(h.call.Args) && arg.Constant != h.call.Args[i].Constant && (arg.Constant == "1" || arg.Constant == "true") && h.call.Args[i].Constant != "" && !f.callee(call).IsStandard() {
			return nil, nil
		}
	}
	callee := f.callee(call)
	if from.arg != byResult {
		if call.Place != nil || !callee.ClearsThrough(from.arg) {
			return nil, nil
		}
	} else if result := callee.Result(call); !result.Nullable && result.Seen ||
		h.tested < 3 && !(result.Nullable && (result.Fresh || callee.IsDefinedIn(f.file.Source) || isLookup(call.Callee))) {
		return nil, nil
	}
	return h.test, in
}

func isLookup(name string) bool {
	return hasAny(name, "find", "lookup", "search", "getenv")
}

func (m pointer) check(walk flow.Walk[nullness]) {
	fates := make([]uint8, len(walk))
	for i, v := range walk {
		if fates[i] = v.Mark & followed; fates[i] == 0 && (v.Node.Op == flow.Return || slices.ContainsFunc(v.Next[:], func(next int32) bool {
			return next != flow.None && walk[next].State != v.State
		})) {
			fates[i] = survived
		}
	}
	walk.Spread(fates, func(v *flow.Visit[nullness]) bool { return v.State.phase == isNull && v.Mark&followed == 0 })
	var judged []*flow.Node
	for i, v := range walk {
		origin := v.State.origin
		switch {
		case v.Blurred:
		case v.State.phase == untested && v.Mark&followed != 0 && origin != nil:
			if !slices.Contains(judged, origin) {
				judged = append(judged, origin)
				m.checkResult(origin, v.Node)
			}
		case v.State.phase == isNull && v.Mark&followed != 0 && origin.Op == flow.Branch && m.isGuardedOnlyBy(origin, v.Node):
			m.reportNull(v.Node, isNullHere, m.step(origin.Pos, "'%s' is found to be null", m.place.Text))
		case v.State.phase == isNull && fates[i] == followed && walk[v.From].Node.Op == flow.Branch && walk[v.From].Node == origin:
			// Whatever is decided next, the pointer that was just found to be null is followed.
			path := walk.Path(int32(i), func(k int32) bool { return fates[k] == followed }, func(k int32) bool { return walk[k].Mark&followed != 0 })
			m.reportNull(walk[path[len(path)-1]].Node, isNullHere, m.step(origin.Pos, "'%s' is found to be null", m.place.Text))
		}
	}
}

const isNullHere = "is null here, as an earlier test shows"

// isGuardedOnlyBy reports whether a use lies in the body of the very "if" that
// finds the pointer null, with no test of another pointer between them.
func (m pointer) isGuardedOnlyBy(test, use *flow.Node) bool {
	body := test.Stmt.Body
	if test.Stmt.Kind != syntax.If || use.Pos < body.Pos || use.Pos >= body.End || use.ID < test.ID {
		return false
	}
	return !slices.ContainsFunc(m.Nodes[test.ID+1:use.ID], func(n *flow.Node) bool {
		return n.Op == flow.Pass || isNullTest(n) && !n.Place.Variable.Integer && m.mayFollow(n.Place)
	})
}

// checkResult judges the use of a value that nothing has tested since a call produced it.
func (m pointer) checkResult(call, use *flow.Node) {
	products(call, func(from producer, p *flow.Place) {
		test, in := m.usualTest(call, from)
		// A further result may tell the caller what a test would.
		hasStatus := from.arg == byResult && slices.ContainsFunc(call.Args, func(arg flow.Value) bool {
			return arg.Address && slices.ContainsFunc(m.Nodes[call.ID:max(call.ID, use.ID)], func(n *flow.Node) bool { return n.Op == flow.Branch && n.Place == arg.Place })
		})
		if p != m.place || test == nil || hasStatus {
			return
		}
		trace := []diffgate.Step{m.step(call.Pos, "%s may leave '%s' null", call.Callee, p.Text)}
		if h := m.file.habits()[from]; in != m.file && h != nil {
			test = h.test
		}
		if test != nil {
			trace = append(trace, m.step(test.Pos, "another caller tests for that here"))
		}
		m.reportNull(use, "from "+call.Callee+" is used without a test for null", trace...)
	})
}

func (m pointer) reportNull(use *flow.Node, problem string, trace ...diffgate.Step) {
	last := m.step(use.Pos, "'%s' is dereferenced", m.place.Text)
	if use.Op == flow.Call {
		last.Message += " by " + use.Callee
	}
	m.report(NullDereference, m.place, m.step(use.Pos, "'%s' %s", m.place.Text, problem), append(trace, last))
}
