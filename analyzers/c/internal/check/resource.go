package check

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
)

// mostReleaseArgs tells a release from a function that only has such a word in its name.
const mostReleaseArgs = 5

// A resource is a place that a function releases somewhere, or should.
type resource struct {
	place    *flow.Place
	isLock   bool
	isUnsaid bool // no argument names it, as with index_lock() and index_unlock()
	isStruct bool // it is released by its address
	isSure   bool // what releases it is more than named like a release

	releases []*flow.Node
	releaser string
	owners   map[*flow.Node]string // calls whose product is known to need a release, and by what
}

func (f *function) resources() (all []*resource) {
	find := func(p *flow.Place, isLock bool) *resource {
		i := slices.IndexFunc(all, func(r *resource) bool {
			return r.isLock == isLock && (r.place == p || r.isUnsaid && r.place.Text == p.Text)
		})
		if i < 0 {
			i, all = len(all), append(all, &resource{place: p, isLock: isLock})
		}
		return all[i]
	}
	for _, n := range f.Nodes {
		if n.Op != flow.Call {
			continue
		}
		verb := f.callee(n).Verb
		add := func(p *flow.Place) *resource {
			r := find(p, verb.Action == program.Unlock)
			r.releases, r.releaser = append(r.releases, n), n.Callee
			return r
		}
		if name := unsaidName(n, verb); name != "" && verb.Action == program.Unlock {
			p := &flow.Place{Text: name, Name: name, Kind: flow.Global}
			p.Root = p
			add(p).isUnsaid = true
		}
		for i, arg := range n.Args {
			if releases, isSure := f.releases(n, i); releases {
				r := add(arg.Place)
				r.isSure = r.isSure || isSure
				r.isStruct = r.isStruct || arg.Address && !arg.Place.Variable.Pointer
			}
		}
		if f.isFreshArgument(n) {
			find(n.Place, false).owners = map[*flow.Node]string{n: f.callee(n).Releaser(false)}
		}
		products(n, func(from producer, p *flow.Place) {
			if releaser, ok := f.owes(n, from, p); ok {
				r := find(p, false)
				if r.owners == nil {
					r.owners = map[*flow.Node]string{}
				}
				r.owners[n] = releaser
				r.isStruct = r.isStruct || from.arg != byResult && !p.Variable.Pointer
			}
		})
	}
	// Owners come before their members.
	slices.SortStableFunc(all, func(a, b *resource) int { return len(a.place.Text) - len(b.place.Text) })
	return all
}

// isFreshArgument reports whether a call makes something only for another to read, as in puts(strdup(name)).
func (f *function) isFreshArgument(n *flow.Node) bool {
	if n.Place == nil || n.Place.Kind != flow.Temporary || n.Place.Text == "" {
		return false
	}
	for user := n.Next[0]; user != nil && user.IsStep(); user = user.Next[0] {
		if i := slices.IndexFunc(user.Args, func(arg flow.Value) bool { return arg.Is(n.Place) }); i >= 0 {
			return f.callee(n).Result(n).Fresh && f.callee(user).Effect(user, i).OnlyReads()
		}
	}
	return false
}

// unsaidName names the lock of a call that is given no place, or returns "".
func unsaidName(n *flow.Node, verb program.Verb) string {
	if !verb.IsLock() || len(n.Args) > 0 && n.Args[0].Constant == "" {
		return ""
	}
	if len(n.Args) > 0 {
		return n.Args[0].Constant
	}
	return strings.TrimPrefix(verb.Stem+"_lock", "_")
}

// releases reports whether a call is named like a release of one of its
// arguments, and whether its name or its body leaves no doubt.
func (f *function) releases(n *flow.Node, i int) (releases, isSure bool) {
	callee, arg := f.callee(n), n.Args[i]
	action := callee.Verb.Action
	switch {
	case action < program.Unlock && n.Place == nil && len(n.Args) == 1 && arg.Is(arg.Place) && isTracked(arg.Place) && !callee.IsStandard():
		isRelease := f.actsAsRelease(n, arg.Place)
		return isRelease, isRelease
	case len(n.Args) > mostReleaseArgs:
		return false, false
	case action < program.Unlock || !isTracked(arg.Place) || arg.Interior || callee.IsStandard() && !callee.Effect(n, i).Has(program.Releases):
		return false, false
	case action == program.Free && arg.Place.Variable.Integer && !arg.Place.Variable.Array && !hasAny(callee.Name, "id"):
		return false, false // a size, for the statistics
	case action == program.Unlock:
		return i == 0, true
	case !arg.Address && f.undoesMaker(n, arg.Place):
		return true, true
	case callee.Definition() == nil && action == program.Free && i == 0 && f.isContext(n):
		return false, false
	case callee.Definition() == nil:
		isCandidate := len(n.Args) == 1 || !arg.Place.Variable.Integer && (!arg.Address || i == len(n.Args)-1 || n.Args[i+1].Constant != "")
		return isCandidate && (action > program.End || len(n.Args) == 1), action > program.End
	}
	effect := callee.Effect(n, i)
	isSure = effect.Has(program.Releases) || len(effect.Members) > 0 && arg.Address && (i == 0 || action > program.End)
	if action == program.End && !arg.Address && (callee.Verb.IsVague() || len(n.Args) > 1) {
		isSure = f.file.FreedAt(n, arg.Place) == flow.Any
		if !isSure && callee.Verb.IsVague() && len(n.Args) > 1 && n.Place != nil {
			return false, false // a step of some protocol, whose answer the caller wants
		}
	}
	return isSure || len(n.Args) == 1 || len(effect.Members) > 0 && i == 0, isSure || action > program.End && len(n.Args) == 1 && arg.Address
}

// isContext reports whether a free's first argument only says where the second came from, as in POOL_FREE(pool, p).
func (f *function) isContext(n *flow.Node) bool {
	if len(n.Args) != 2 || n.Args[1].Place == nil {
		return false
	}
	first, second := n.Args[0].Place, n.Args[1].Place
	return first.Kind == flow.Param && first.Parent == nil && (second.Variable.Pointer || second.Name == "*")
}

// actsAsRelease judges a call whose name says nothing. It is given what another
// call has made, and either its body frees that, or it is the last word on it
// before several exits and is named like its maker.
func (f *function) actsAsRelease(n *flow.Node, p *flow.Place) bool {
	if p.Kind != flow.Local || p.Parent != nil || f.haste(n, flow.Any) == goesOn && !f.leadsStraight(n, f.lastReturn()) {
		return false
	}
	maker := slices.IndexFunc(f.Nodes[:n.ID], func(other *flow.Node) bool { return other.Op == flow.Call && other.Place == p })
	if maker < 0 {
		return false
	}
	if f.callee(n).Definition() != nil {
		return f.file.FreedAt(n, p) == flow.Any
	}
	family, _, _ := strings.Cut(n.Callee, "_")
	if f.callee(n).Verb.Action != program.NoAction || !strings.HasPrefix(f.Nodes[maker].Callee, family+"_") || !f.callee(n).Effect(n, 0).Has(program.Writes) {
		return false
	}
	calls := slices.DeleteFunc(slices.Clone(f.Nodes), func(other *flow.Node) bool { return other.Callee != n.Callee || !other.Mentions(p) })
	isUsed := f.Reaching(func(other *flow.Node) bool { return other.Mentions(p) && !other.Sets(p) }, func(other *flow.Node) bool { return other.Sets(p) })
	return len(calls) > 1 && !slices.ContainsFunc(calls, func(call *flow.Node) bool { return call.Next[0] != nil && isUsed[call.Next[0].ID] })
}

// owes reports whether a call's product needs a release even if this function
// has none, and names one if it can.
func (f *function) owes(n *flow.Node, from producer, p *flow.Place) (releaser string, ok bool) {
	callee := f.callee(n)
	if p.Kind != flow.Local && !p.IsPrivate() || p.IsElement() || callee.Verb.Action >= program.Unlock {
		return "", false
	}
	if callee.IsStandard() {
		releaser = callee.Releaser(from.arg != byResult)
		return releaser, releaser != "" && (from.arg == byResult || p.Variable.Pointer)
	}
	h, _ := f.habitAt(n, from)
	if h.release != nil {
		releaser = h.release.Callee
	}
	if from.arg == byResult && !p.Variable.Integer && callee.Result(n).Fresh {
		return releaser, true
	}
	// The call that is being judged may be among those that drop it.
	isUsual := h.released >= 3 && h.released >= 4*(h.dropped-1) || h.released > 0 && h.dropped <= 1 && callee.Verb.Action == program.Create
	return releaser, isUsual && p.IsPrivate() && (from.arg == byResult && !callee.Result(n).Borrowed || from.arg != byResult && f.mayFill(n, from.arg))
}

func (f *function) mayFill(n *flow.Node, arg int) bool {
	callee := f.callee(n)
	effect := callee.Effect(n, arg)
	return effect.Has(program.Writes) && callee.Verb.Action < program.Unlock && callee.Verb.Action != program.Move &&
		!hasAny(n.Callee, "reset", "zero", "memset") && callee.MayAcquire()
}

// isReleasedBy reports whether a node releases the resource.
func (r *resource) isReleasedBy(n *flow.Node) bool { return slices.Contains(r.releases, n) }

// An acquisition is a way in which a node makes a function hold a resource.
type acquisition uint8

const (
	none     acquisition = iota
	returned             // p = make()
	filled               // make(&p)
	paired               // lock(p), get(p)
)

func (f *function) acquires(n *flow.Node, r *resource) acquisition {
	if n.Op != flow.Call {
		return none
	}
	verb := f.callee(n).Verb
	if r.isLock {
		isSame := len(n.Args) > 0 && n.Args[0].Place == r.place || r.isUnsaid && unsaidName(n, verb) == r.place.Text
		if (verb.Action == program.Lock || verb.Word == "take" || verb.Word == "enter") && isSame {
			return paired
		}
		return none
	}
	_, isOwed := r.owners[n]
	isOpposite := verb.Action >= program.Create && verb.Action <= program.Lock || verb.Word == "take"
	if n.Place == r.place && r.isStruct && f.callee(n).IsMacro() {
		return none // an initialiser
	}
	if n.Place == r.place && (isOwed || (r.isSure || isOpposite) && !f.isBorrowed(n, r)) {
		return returned
	}
	isTwin := isOpposite && slices.ContainsFunc(r.releases, func(release *flow.Node) bool { return verb.IsUndoneBy(f.callee(release).Verb) })
	for i, arg := range n.Args {
		if arg.Is(r.place.Parent) && r.place.IsElement() && hasAny(n.Callee, "pipe", "socketpair") && arg.Place.Variable.Array {
			return filled
		}
		if arg.Place != r.place || arg.Interior {
			continue
		}
		isMaker := n.Place != nil && (n.Place.Variable.Pointer || f.callee(n).ReturnsPointer())
		isEntered := !isMaker && !f.freesOutright(r) && (!arg.Address || verb.Word == "enter" || verb.Word == "take")
		if isTwin && i == 0 && (verb.Action >= program.Retain || isEntered) {
			return paired
		}
		isLocal := r.place.IsPrivate() && r.place.Kind == flow.Local
		isLikely := (isTwin || r.isSure && (isLocal || isOpposite)) && !hasAny(n.Callee, "map_get", "iterate", "next", "peek", "contains")
		if arg.Address && (isOwed || isLikely && f.mayFill(n, i)) {
			return filled
		}
	}
	return none
}

// isBorrowed lets several releases outweigh a name, but not a body.
func (f *function) isBorrowed(n *flow.Node, r *resource) bool {
	callee := f.callee(n)
	return callee.Result(n).Borrowed && (callee.Definition() != nil || callee.IsMacro() || len(r.releases) < 2)
}

// undoesMaker reports whether a call is the opposite of one that has made a place, as pool_put is of pool_get.
func (f *function) undoesMaker(n *flow.Node, p *flow.Place) bool {
	return slices.ContainsFunc(f.Nodes[:n.ID], func(maker *flow.Node) bool {
		return maker.Op == flow.Call && maker.Place == p && f.callee(maker).Verb.IsUndoneBy(f.callee(n).Verb)
	})
}

func (f *function) freesOutright(r *resource) bool {
	return slices.ContainsFunc(r.releases, func(n *flow.Node) bool { return f.callee(n).Verb.Action == program.Free })
}

// isCarriedBy reports whether a value hands on what a place holds.
func (r *resource) isCarriedBy(v flow.Value, p *flow.Place) bool {
	if v.Place == nil || p == nil {
		return false
	}
	return p.Within(v.Place) || v.Place.Within(p) && (v.Address || r.isStruct && !isCount(v.Place.Name))
}

func isCount(member string) bool {
	return strings.HasSuffix(member, "len") || strings.HasSuffix(member, "size") || strings.HasSuffix(member, "count") ||
		member == "nr" || member == "length" || member == "cnt" || strings.HasPrefix(member, "num")
}
