package check

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
)

// Some leaks show in a single step, and need no walk.

// checkReallocs reports "p = realloc(p, n)" where the function lives to see it fail.
func (f *function) checkReallocs() {
	for _, n := range f.Nodes {
		name := strings.ToLower(n.Callee)
		isRealloc := (strings.HasSuffix(name, "realloc") || name == "reallocarray") && !strings.Contains(name, "safe")
		if !isRealloc || !isTracked(n.Place) || len(n.Args) < 2 || !n.Args[0].Is(n.Place) {
			continue
		}
		test := pastSteps(n.Next[0])
		if test == nil || !isNullTest(test) || test.Place != n.Place || test.Asserted ||
			f.haste(test.Next[0], flow.Zero) == goesOn || pastSteps(test.Next[0]).Op == flow.Stop {
			continue
		}
		// A copy keeps the old block within reach, and some wrappers free it or never fail.
		isCopied := slices.ContainsFunc(f.Nodes[:n.ID], func(other *flow.Node) bool {
			isBorrowed := other.Place == n.Place && n.Place.IsPrivate() && other.Value.Is(other.Value.Place) && !other.Value.Place.IsPrivate()
			return other.Op == flow.Assign && (isBorrowed || other.Value.Is(n.Place) && other.Place.IsPrivate() && other.ID+8 > n.ID)
		})
		if callee := f.callee(n); isCopied || callee.Definition() != nil && (!callee.Result(n).Nullable || callee.Calls("free")) {
			continue
		}
		f.report(MissingRelease, n.Place, f.step(n.Pos, "the block in '%s' is lost if %s fails", n.Place.Text, n.Callee), []diffgate.Step{
			f.step(test.Pos, "the function goes on after a failure"), f.step(n.Pos, "null has then replaced the only pointer to the block"),
		})
	}
}

// checkFormerDestructors reports a plain free where the base first released what the block holds.
func (f *function) checkFormerDestructors() {
	for _, gone := range f.before.Nodes {
		if gone.Op != flow.Call || len(gone.Args) != 1 || !gone.Args[0].Is(gone.Args[0].Place) || slices.Contains(f.was, gone) {
			continue
		}
		old, callee := gone.Args[0].Place, f.before.callee(gone)
		if callee.Verb.Action < program.End || !isTracked(old) || f.before.freesOnlyBlock(gone) ||
			callee.Definition() != nil && len(callee.Effect(gone, 0).Members) == 0 {
			continue
		}
		p := f.counterpart(old)
		if p == nil || f.countCalls(gone.Callee) >= f.before.countCalls(gone.Callee) || f.isReworked() || f.givesMembersAnew(p) ||
			f.addsElsewhere(gone.Callee) || f.editsFunction(gone.Callee) || f.dropsAllocation() || f.isReported(MissingRelease, p) {
			continue
		}
		// The free either takes the destructor's place or came right after it.
		i := slices.IndexFunc(f.Nodes, func(n *flow.Node) bool {
			was := f.was[n.ID]
			return len(n.Args) == 1 && n.Args[0].Is(p) && f.freesOnlyBlock(n) && (was == nil || was.ID > gone.ID && was.ID <= gone.ID+4)
		})
		if i >= 0 {
			n := f.Nodes[i]
			f.report(MissingRelease, p, f.step(n.Pos, "what '%s' holds is no longer released with %s before it is freed", p.Text, gone.Callee),
				[]diffgate.Step{
					f.step(f.defined.NamePos, "before the change, this path called %s", gone.Callee),
					f.step(n.Pos, "%s frees only the block itself", n.Callee),
				})
		}
	}
}

// checkFormerCleanups reports a variable that has lost its cleanup attribute,
// while all that is done with it stays as it was.
func (f *function) checkFormerCleanups() {
	for _, old := range f.before.Places {
		if old.Parent != nil || !old.Variable.Cleanup {
			continue
		}
		p := f.counterpart(old)
		if p == nil || p.Variable.Cleanup || f.isReported(MissingRelease, p) || !slices.Equal(f.dealings(p), f.before.dealings(old)) {
			continue
		}
		i := slices.IndexFunc(f.Nodes, func(n *flow.Node) bool {
			return n.Op == flow.Call && (n.Place == p || n.Lends(p))
		})
		if i >= 0 && !f.editsFunction(f.Nodes[i].Callee) {
			n := f.Nodes[i]
			f.report(MissingRelease, p, f.step(n.Pos, "'%s' from %s is no longer released at the end of its scope", p.Text, n.Callee), []diffgate.Step{
				f.step(f.defined.NamePos, "before the change, '%s' had a cleanup attribute", p.Text), f.step(n.Pos, "%s acquires '%s'", n.Callee, p.Text),
			})
		}
	}
}

// dealings lists the calls, stores and returns that make a variable's value or are given it.
func (f *function) dealings(p *flow.Place) (hashes []uint64) {
	for _, n := range f.Nodes {
		isGiven := n.Op != flow.Branch && n.Value.Place == p || slices.ContainsFunc(n.Args, func(arg flow.Value) bool { return arg.Place == p })
		if isGiven || n.Sets(p) && n.Value.Constant == "" {
			hashes = append(hashes, flow.Hash(n.Expr))
		}
	}
	return hashes
}

func (f *function) freesOnlyBlock(n *flow.Node) bool {
	return f.file.FreedAt(n, n.Args[0].Place) == flow.Any && len(f.callee(n).Effect(n, 0).Members) == 0
}

func (f *function) countCalls(name string) (count int) {
	for _, n := range f.Nodes {
		if n.Callee == name {
			count++
		}
	}
	return count
}

// givesMembersAnew reports whether the change adds another call that is given a place or its members.
func (f *function) givesMembersAnew(p *flow.Place) bool {
	return slices.ContainsFunc(f.Nodes, func(n *flow.Node) bool {
		return f.was[n.ID] == nil && slices.ContainsFunc(n.Args, func(arg flow.Value) bool {
			return arg.Place.Within(p) && (arg.Place != p || !f.freesOnlyBlock(n))
		})
	})
}
