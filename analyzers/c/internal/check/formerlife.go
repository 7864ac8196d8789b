package check

import (
	"slices"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// checkFormerLife reports a use that came before the release in the base and now
// comes after it, and a pointer that is no longer reset.
func (m mortal) checkFormerLife() {
	i := slices.IndexFunc(m.before.Places, func(p *flow.Place) bool { return p.Text == m.place.Text && m.counterpart(p) == m.place })
	if i < 0 || m.isReported(UseAfterRelease, m.place) || m.isReported(DoubleRelease, m.place) {
		return
	}
	var had [reset + 1]bool
	var releasers []string
	for _, v := range (mortal{m.before, m.before.Places[i], true}).explore() {
		had[v.Mark] = true
		if v.State.freedBy != nil {
			releasers = append(releasers, v.State.freedBy.Callee)
		}
	}
	if had[usedFreed] || had[freedAgain] {
		return
	}
	for _, v := range m.explore() {
		if v.State.freedBy == nil || !m.isPossible(&v) || !slices.Contains(releasers, v.State.freedBy.Callee) {
			continue
		}
		isWeak := m.callee(v.State.freedBy).Verb.Action <= program.End && m.callee(v.State.freedBy).Verb.Word != "put"
		isMisused := v.Mark == usedFreed || v.Mark == freedAgain
		isNotReset := v.Mark == leftDangling && !m.place.IsPrivate() && had[reset] && !had[leftDangling]
		if isMisused && !isWeak || (isMisused || isNotReset) && m.additions() <= 2 {
			m.reportFreed(&v)
			return
		}
	}
}

func (f *function) releasesTwice(p *flow.Place) bool {
	return slices.ContainsFunc(mortal{f, p, true}.explore(), func(v flow.Visit[life]) bool { return v.Mark == freedAgain })
}

// checkFormerResets reports a release of what was handed on, which an
// assignment of null used to prevent.
func (f *function) checkFormerResets() {
	for _, removed := range f.removals(func(n *flow.Node) bool {
		return n.Op == flow.Assign && isTracked(n.Place) && n.Value.Signs&flow.Positive == 0 && n.Stmt.Kind != syntax.Declare
	}) {
		p := f.counterpart(removed.gone.Place)
		if p == nil || f.additions() > 0 || f.isReported(DoubleRelease, p) || f.isReported(UseAfterRelease, p) {
			continue
		}
		m := mortal{f, p, true}
		isRelease := func(n *flow.Node) bool { return m.ends(n, p) != 0 }
		if !f.Reaching(isRelease, func(n *flow.Node) bool { return n.Sets(p) || n.Lends(p) })[removed.next.ID] {
			continue
		}
		release := slices.IndexFunc(f.Nodes[removed.next.ID:], isRelease)
		// It was handed on in the few steps before.
		recent := f.Nodes[max(0, removed.next.ID-6):removed.next.ID]
		giver := slices.IndexFunc(recent, func(n *flow.Node) bool {
			return n.Op == flow.Assign && n.Value.Is(p) || n.Passes(p)
		})
		if release >= 0 && giver >= 0 {
			n := f.Nodes[removed.next.ID+release]
			f.report(DoubleRelease, p, f.step(n.Pos, "'%s' is released by %s after it was handed on, and is no longer reset in between", p.Text, n.Callee),
				[]diffgate.Step{f.step(recent[giver].Pos, "'%s' is handed on", p.Text), f.step(n.Pos, "%s releases it", n.Callee)})
		}
	}
}
