package flow

import "slices"

// A Machine follows one value along the paths of a function. S is what it knows.
type Machine[S comparable] interface {
	// Watches returns the masks of the places that matter in a state. Calls,
	// assignments and dereferences that mention none of them are passed over.
	Watches(state S) uint64

	// Step returns the state after a node other than a branch. It may set the
	// visit's Mark.
	Step(v *Visit[S]) S

	// Turn returns the state on one side of a branch.
	Turn(v *Visit[S], side int) S
}

// A Visit is a node as some paths arrive at it.
type Visit[S comparable] struct {
	Node  *Node
	State S
	Facts Facts
	Next  [2]int32 // indexes of visits, or None
	From  int32    // the visit before it on the shortest path
	Mark  uint8    // the machine's own

	// Blurred says that facts were dropped on the way, so the path may be impossible.
	Blurred bool

	previous int32 // the visit of the same node before it
}

// None stands for no visit.
const None = -1

// A Walk holds the visits of one machine, the entry's first.
type Walk[S comparable] []Visit[S]

const (
	mostVariants = 6 // sets of facts that a node keeps apart for one state
	mostVisits   = 30_000
)

// Explore walks all paths that the facts allow. Paths that arrive with the same
// state and facts are one from there on, and beyond a few sets of facts only
// what they share is kept, so the work grows with the function's size and not
// with the number of its paths. The walk is empty if it still grew too large.
// It reuses the memory of an earlier walk, which may be nil.
func Explore[S comparable](g *Graph, m Machine[S], start S, reuse Walk[S]) Walk[S] {
	e := explorer[S]{machine: m, walk: reuse[:0], latest: slices.Repeat([]int32{None}, len(g.Nodes))}
	e.arrive(g.Nodes[0], None, start, Facts{})
	for i := int32(0); int(i) < len(e.walk); i++ {
		if i > mostVisits {
			return e.walk[:0]
		}
		n, facts := e.walk[i].Node, e.walk[i].Facts
		next := [2]int32{None, None}
		if n.Op != Branch {
			next[0] = e.arrive(n.Next[0], i, m.Step(&e.walk[i]), facts.after(n))
		} else {
			for side := range next {
				if facts, possible := facts.beyond(n, side); possible {
					next[side] = e.arrive(n.Next[side], i, m.Turn(&e.walk[i], side), facts)
				}
			}
		}
		e.walk[i].Next = next
	}
	return e.walk
}

type explorer[S comparable] struct {
	machine Machine[S]
	walk    Walk[S]
	latest  []int32 // visit, by node
}

func (e *explorer[S]) arrive(n *Node, from int32, state S, facts Facts) int32 {
	for watched := e.machine.Watches(state); n != nil && n.IsStep() && n.mentions&watched == 0; n = n.Next[0] {
		facts = facts.after(n)
	}
	if n == nil {
		return None
	}
	facts, blurred, variants := facts.only(n.live), from != None && e.walk[from].Blurred, 0
	shared, newest := facts, int32(None)
	for i := e.latest[n.ID]; i != None; i = e.walk[i].previous {
		if v := &e.walk[i]; v.State == state {
			if v.Facts == facts {
				return i
			}
			variants, shared, newest = variants+1, shared.meet(v.Facts), max(newest, i)
		}
	}
	if variants >= mostVariants {
		if shared == e.walk[newest].Facts {
			return newest
		}
		facts, blurred = shared, true
	}
	e.walk = append(e.walk, Visit[S]{Node: n, State: state, Facts: facts, From: from, Blurred: blurred, previous: e.latest[n.ID]})
	e.latest[n.ID] = int32(len(e.walk) - 1)
	return e.latest[n.ID]
}

// Spread gives each visit that passes the test the marks of those after it.
// The marks are indexed like the walk.
func (w Walk[S]) Spread(marks []uint8, passes func(*Visit[S]) bool) {
	for changed := true; changed; {
		changed = false
		for i := len(w) - 1; i >= 0; i-- {
			for _, next := range w[i].Next {
				if next != None && marks[next]&^marks[i] != 0 && passes(&w[i]) {
					marks[i], changed = marks[i]|marks[next], true
				}
			}
		}
	}
}

// Path returns the visits on the shortest way from one to a goal, through
// those that are allowed, or nil.
func (w Walk[S]) Path(from int32, allowed, isGoal func(int32) bool) []int32 {
	before := map[int32]int32{from: None}
	for queue := []int32{from}; len(queue) > 0; queue = queue[1:] {
		if isGoal(queue[0]) {
			var path []int32
			for i := queue[0]; i != None; i = before[i] {
				path = append(path, i)
			}
			slices.Reverse(path)
			return path
		}
		for _, next := range w[queue[0]].Next {
			if _, seen := before[next]; next != None && !seen && allowed(next) {
				before[next], queue = queue[0], append(queue, next)
			}
		}
	}
	return nil
}
