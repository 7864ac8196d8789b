package check

import (
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
)

// checkFormerTests reports the uses of a pointer that a test for null guarded in the base, and no longer does.
func (f *function) checkFormerTests() {
	var seen []*flow.Place
	for _, test := range f.before.Nodes {
		old := test.Place
		if !isNullTest(test) || test.Asserted || !isTracked(old) || old.Variable.Integer || slices.Contains(seen, old) {
			continue
		}
		seen = append(seen, old)
		if p := f.counterpart(old); p != nil && !p.Variable.Array && !f.isReported(NullDereference, p) && !f.isReported(NullDereference, p.Root) {
			pointer{f, p}.checkFormerTest(pointer{f.before, old})
		}
	}
	f.checkFormerResultTests()
}

// checkFormerResultTests reports a call that can fail and whose test is gone,
// also where only other functions use the result.
func (f *function) checkFormerResultTests() {
	for _, call := range f.Nodes {
		old, p := f.was[call.ID], call.Place
		if old == nil || call.Op != flow.Call || !isTracked(p) || p.Variable.Integer || f.isReported(NullDereference, p) {
			continue
		}
		test := old.Next[0]
		for test != nil && test.Op == flow.Deref {
			test = test.Next[0]
		}
		isTestOf := func(p *flow.Place) func(*flow.Node) bool {
			return func(n *flow.Node) bool { return n != nil && (isNullTest(n) && n.Place == p || n.Value.Is(p)) }
		}
		if !isTestOf(old.Place)(test) || test.Op != flow.Branch || test.Asserted || slices.Contains(f.was, test) {
			continue
		}
		// What counts is the next thing that is done with it.
		next := slices.IndexFunc(f.Nodes[call.ID+1:], func(n *flow.Node) bool { return isTestOf(p)(n) || n.Passes(p) || n.Sets(p) })
		isPassedOn := next >= 0 && f.needs(f.Nodes[call.ID+1+next], p) && f.before.haste(test.Next[0], flow.Zero) != goesOn
		isForOthers := !p.IsPrivate() && !slices.ContainsFunc(f.Nodes[call.ID:], isTestOf(p))
		if (isPassedOn || isForOthers) && f.mayReturnNull(call) && f.additions() <= 2 {
			f.report(NullDereference, p, f.step(call.Pos, "'%s' from %s is no longer tested for null", p.Text, call.Callee),
				[]diffgate.Step{f.step(call.Pos, "%s may leave '%s' null", call.Callee, p.Text)})
		}
	}
}

// needs reports whether a call is given a pointer, and is not seen to allow for null.
func (f *function) needs(n *flow.Node, p *flow.Place) bool {
	i := slices.IndexFunc(n.Args, func(arg flow.Value) bool { return arg.Is(p) })
	return i >= 0 && f.callee(n).Verb.Action < program.Unlock && !f.callee(n).Tests(i)
}

// mayReturnNull goes by the callee's body or, failing that, by its name.
func (f *function) mayReturnNull(call *flow.Node) bool {
	callee := f.callee(call)
	result := callee.Result(call)
	return result.Nullable || isLookup(call.Callee) && !f.editsFunction(call.Callee) ||
		!result.Seen && callee.Verb.Action == program.Create && !program.NeverFails(call.Callee)
}

func (m pointer) checkFormerTest(former pointer) {
	guarded, unguarded, origins := map[*flow.Node]bool{}, map[*flow.Node]bool{}, map[*flow.Node]bool{}
	firstTrusted := len(former.Nodes) // the first step that needs the pointer and has not tested it
	for _, v := range former.explore() {
		if v.State.phase == isNull && v.Mark&followed != 0 && v.State.origin.Op == flow.Branch && !v.Blurred && former.leadsStraight(v.State.origin.Next[0], v.Node) {
			return // the test was in vain
		}
		if v.State == (nullness{}) && slices.ContainsFunc(v.Node.Args, former.isMember) {
			firstTrusted = min(firstTrusted, v.Node.ID)
		}
		if v.Mark != 0 {
			guarded[v.Node] = guarded[v.Node] || v.State.phase == tested
			unguarded[v.Node] = unguarded[v.Node] || v.State.phase < tested
		}
		if isNullTest(v.Node) && v.Node.Place == former.place {
			origins[v.State.origin] = true
		}
	}
	for _, v := range m.explore() {
		use, origin := m.was[v.Node.ID], v.State.origin
		if v.Mark == 0 || v.State.phase >= tested || !guarded[use] || unguarded[use] || origin == nil && firstTrusted < use.ID {
			continue
		}
		isSameValue := origin == nil && origins[nil] || origin != nil && (origin.Op == flow.Branch || m.was[origin.ID] != nil && origins[m.was[origin.ID]])
		if !isSameValue || m.testMayHaveMoved(origin) {
			continue
		}
		var trace []diffgate.Step
		if origin != nil && origin.Op != flow.Branch {
			trace = append(trace, m.step(origin.Pos, "'%s' gets its value", m.place.Text))
		}
		m.reportNull(v.Node, "is used without the test for null that guarded this use before", trace...)
		return
	}
}

// testMayHaveMoved reports whether the rest of the change may make up for a test that is gone.
func (m pointer) testMayHaveMoved(origin *flow.Node) bool {
	if origin != nil && origin.Op == flow.Call {
		result := m.callee(origin).Result(origin)
		if result.Nullable && origin.Place == m.place {
			return m.additions() > 4
		}
		if m.editsFunction(origin.Callee) || hasAny(origin.Callee, "container_of", "containerof") {
			return true
		}
	}
	// Another test may stand in for it.
	isReplaced := slices.ContainsFunc(m.Nodes, func(n *flow.Node) bool {
		return n.Op == flow.Branch && m.was[n.ID] == nil && !slices.ContainsFunc(m.before.Nodes, func(old *flow.Node) bool {
			return old.Op == flow.Branch && flow.Hash(old.Expr) == flow.Hash(n.Expr)
		})
	})
	return isReplaced || m.isReworked() || m.addsElsewhere(m.place.Name) || m.addsElsewhere(m.defined.Name)
}
