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
	v.Mark = m.use(n)
	isNew := s.phase == untested && s.origin != nil
	switch {
	case n.Op == flow.Assign && n.Place == m.place && n.Value.Signs == flow.Zero:
		return nullness{isNull, n}
	case n.Op == flow.Assign && n.Place == m.place && v.Facts.Signs(n.Value)&flow.Zero == 0:
		return nullness{asserted, n}
	case isNew && n.Op == flow.Assign && n.Value.Is(m.place) && n.Place != m.place && s.origin.Next[0] == n:
		return nullness{phase: asserted} // the copy may be what is tested
	case n.Sets(m.place) || n.Moves(m.place) || slices.ContainsFunc(n.Args, m.isAddress), s.phase == isNull && m.mayMend(n, v.Mark):
		return nullness{untested, n}
	case v.Mark&followed != 0 && s.phase != tested:
		return nullness{phase: asserted}
	case isNew && v.Mark == 0 && n.Passes(m.place) && n.Next[0].Op == flow.Branch && n.Next[0].Place == n.Place:
		return nullness{phase: asserted} // a callee tests it
	}
	return s
}

func (m pointer) isAddress(v flow.Value) bool { return v.Address && m.place.Within(v.Place) }

// isMember reports whether a value is an address inside the block that the pointer points to.
func (m pointer) isMember(v flow.Value) bool {
	return v.Address && v.Place != nil && v.Place.Holder() == m.place && m.place.Root.Variable.Pointer
}

// use returns the marks for what a node does with the pointer.
func (m pointer) use(n *flow.Node) (mark uint8) {
	if n.Op == flow.Deref && n.Place == m.place {
		return followed
	}
	for i, arg := range n.Args {
		switch {
		case m.isMember(arg) && m.callee(n).Reads(n, i), arg.Is(m.place) && m.callee(n).Effect(n, i).Has(program.Needs):
			return followed
		case arg.Is(m.place) && m.callee(n).Effect(n, i).Has(program.Follows):
			mark = passedOn
		}
	}
	return mark
}

// mayMend reports whether a call may set a null pointer, or never come back.
func (m pointer) mayMend(n *flow.Node, mark uint8) bool {
	if n.Op != flow.Call {
		return false
	}
	mayBeMacro := mark == 0 && n.Passes(m.place) && m.callee(n).Definition() == nil
	return !m.place.IsPrivate() && !m.callee(n).IsStandard() ||
		n.Place == nil && (mayBeMacro || hasAny(n.Callee, "handler", "fatal", "exit", "abort", "throw"))
}

func (m pointer) Turn(v *flow.Visit[nullness], side int) nullness {
	n, s := v.Node, v.State
	isNullSide := n.Place == m.place && n.Holds[side] == flow.Zero
	switch {
	case n.Place != m.place && (n.Value.Place != m.place || !n.Equality), isNullSide && s.phase == isNull:
		return s
	case isNullSide && s.phase == untested && expectsNull(n, side):
		return nullness{isNull, n}
	case isNullSide || n.Asserted || s.phase == isNull || !isNullTest(n):
		return nullness{phase: asserted}
	}
	return nullness{tested, s.origin}
}

// expectsNull tells a test which shows that the pointer can be null from mere
// caution: that of a macro, of a search that is known to end, or of a log line.
func expectsNull(test *flow.Node, side int) bool {
	if test.Expanded || test.Stmt.Kind == syntax.Loop {
		return false
	}
	if test.IsValue {
		return test.Next[side].Op != flow.Assign
	}
	return test.Stmt.Kind != syntax.Simple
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
		isWithin := func(arg flow.Value) bool { return arg.Is(p) || arg.Address && arg.Place.Within(p) }
		return n.Mentions(p) && (n.Op == flow.Deref && n.Place == p || slices.ContainsFunc(n.Args, isWithin))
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
	if h.tested == 0 || h.tested < 8*(h.trusted-1) {
		return nil, nil
	}
	// A flag, such as one to create what is missing, may rule null out.
	for i, arg := range call.Args {
		isSet := (arg.Constant == "1" || arg.Constant == "true") && !f.callee(call).IsStandard()
		if isSet && i < len(h.call.Args) && h.call.Args[i].Constant != "" && h.call.Args[i].Constant != arg.Constant {
			return nil, nil
		}
	}
	callee := f.callee(call)
	if from.arg != byResult {
		if call.Place != nil || !callee.ClearsThrough(from.arg) {
			return nil, nil
		}
		return h.test, in
	}
	// Few tests are evidence only beside a body that is seen to return null.
	result := callee.Result(call)
	isEvident := result.Nullable && (result.Fresh || callee.IsDefinedIn(f.file.Source) || isLookup(call.Callee))
	if result.Seen && !result.Nullable || h.tested < 3 && !isEvident && (h.tested < 2 || !result.Nullable && !isLookup(call.Callee)) {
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
			isTest := func(n *flow.Node) bool { return n.Op == flow.Branch && n.Place == arg.Place }
			return arg.Address && slices.ContainsFunc(m.Nodes[call.ID:max(call.ID, use.ID)], isTest)
		})
		wasAsked := slices.ContainsFunc(m.Nodes[:call.ID], func(n *flow.Node) bool {
			return n.Callee == call.Callee && flow.Hash(n.Expr) == flow.Hash(call.Expr) && isNullTest(n.Next[0]) && n.Next[0].Place == n.Place
		})
		if p != m.place || test == nil || hasStatus || wasAsked {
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
