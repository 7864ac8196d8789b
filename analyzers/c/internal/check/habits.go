package check

import (
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
)

// A producer is one way in which a callee hands out values.
type producer struct {
	callee string
	arg    int // that it stores through, or byResult
}

const byResult = -1

// A habit is what a file's functions do with the values of one producer.
type habit struct {
	released, dropped   int        // neither counts a value that is handed on
	tested, trusted     int        // neither counts a value that is not used
	release, test, call *flow.Node // examples; call is the one that is tested
}

type habits map[producer]*habit

// products calls use for each place that a call sets.
func products(n *flow.Node, use func(producer, *flow.Place)) {
	if n.Op != flow.Call || n.Indirect {
		return
	}
	if isTracked(n.Place) {
		use(producer{n.Callee, byResult}, n.Place)
	}
	for i, arg := range n.Args {
		if arg.Address && isTracked(arg.Place) && arg.Place.Kind == flow.Local && arg.Place.Parent == nil && !arg.Place.Variable.Integer {
			use(producer{n.Callee, i}, arg.Place)
		}
	}
}

func (f *file) learnHabits() habits {
	all := habits{}
	for _, defined := range f.Functions {
		nodes := defined.Graph().Nodes
		for _, n := range nodes {
			products(n, func(from producer, p *flow.Place) {
				if all[from] == nil {
					all[from] = &habit{}
				}
				all[from].observe(p, nodes[n.ID:], from.arg != byResult && n.Place != nil)
			})
		}
	}
	return all
}

// observe reads on in the order of the source, which is good enough for counting.
func (h *habit) observe(p *flow.Place, fromCall []*flow.Node, hasStatus bool) {
	used, handedOn := hasStatus, !p.IsPrivate()
	for _, n := range fromCall[1:] {
		if !n.Mentions(p) {
			continue
		}
		isArgument := slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Place == p })
		switch {
		case n.Place == p && !used && isNullTest(n) && !n.Asserted:
			h.tested, h.test, h.call, used = h.tested+1, n, fromCall[0], true
		case !used && (isArgument || n.Place == p && (n.Op == flow.Deref || n.Op == flow.Branch)):
			h.trusted, used = h.trusted+1, true
		case n.Sets(p) || n.Op == flow.Return || n.Value.Place == p:
			used = true
		}
		switch {
		case isArgument && program.VerbOf(n.Callee).Action >= program.End && len(n.Args) == 1:
			h.released, h.release = h.released+1, n
			return
		case isArgument && program.VerbOf(n.Callee).Action == program.Keep, n.Op != flow.Branch && n.Value.Place.Within(p):
			handedOn = true
		}
	}
	if !handedOn {
		h.dropped++
	}
}

// habitAt returns the habit that a call is judged by. Old code is judged by the
// base's, so that new code elsewhere cannot make it wrong.
func (f *function) habitAt(call *flow.Node, from producer) (found habit, in *file) {
	in = f.file
	if f.isOld || f.was != nil && f.was[call.ID] != nil {
		in = f.file.before
	}
	if h := in.habits()[from]; h != nil {
		found = *h
	}
	return found, in
}
