package check

import (
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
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
		if p := f.counterpart(old); p != nil && !p.Variable.Array && !f.isReported(NullDereference, p) {
			pointer{f, p}.checkFormerTest(pointer{f.before, old})
		}
	}
}

func (m pointer) checkFormerTest(former pointer) {
	guarded, unguarded, origins := map[*flow.Node]bool{}, map[*flow.Node]bool{}, map[*flow.Node]bool{}
	for _, v := range former.explore() {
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
		if v.Mark == 0 || v.State.phase >= tested || !guarded[use] || unguarded[use] || v.Blurred {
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
		if m.editsFunction(origin.Callee) {
			return true
		}
	}
	return m.additions() > 2 || m.addsElsewhere(m.place.Name, m.defined.Name)
}
