package diffgate

import (
	"cmp"
	"context"
	"iter"
	"slices"
)

// judge fills in the result from the evidence.
func (e *evidence) judge(ctx context.Context, r *Result) error {
	p, err := e.Comparisons[0].pair(ctx, &e.Policy)
	if err != nil {
		return err
	}
	for _, c := range e.Comparisons[1:] {
		other, err := c.pair(ctx, &e.Policy)
		if err != nil {
			return err
		}
		p.excuseWhatIsOldIn(other)
	}
	shown := p.foldDuplicates()
	if err := p.files.load(ctx, p.filesToShow(shown)); err != nil {
		return err
	}
	if err := p.identify(); err != nil {
		return err
	}
	for _, d := range shown {
		r.Findings = append(r.Findings, p.finding(d))
	}
	r.Rules, r.Excerpts = p.rulesOf(r.Findings), p.excerpts(r.Findings)
	r.FailOn, r.Units, r.Notices = e.Policy.FailOn, e.counts(), slices.Clone(e.Notices)
	for _, place := range p.reasonless {
		r.Notices = append(r.Notices, "the suppression at "+place+" gives no reason and has no effect: write diffgate:ignore RULE reason")
	}
	if r.Units.Total == 0 && !e.hasError() {
		r.Notices = append(r.Notices, "no analyzer found anything to read in this repository: diffgate doctor says what would run")
	}
	for _, t := range p.Tallies {
		if r.Analyzers = append(r.Analyzers, t.Analyzer); t.Variant != "" {
			r.Variants = append(r.Variants, t.Variant)
		}
	}
	var hasGap bool
	r.Problems, r.Unanalyzed, hasGap = p.problems(&e.Policy)
	r.Analyzers, r.Variants, r.Notices = sortedSet(r.Analyzers), sortedSet(r.Variants), sortedSet(r.Notices)
	r.Verdict = r.verdict()
	r.Complete = e.All && !hasGap && r.Verdict != VerdictError
	return nil
}

func (r *Result) verdict() Verdict {
	switch {
	case slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Blocking }):
		return VerdictError
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return r.FailOn.Blocks(&f) }):
		return VerdictFail
	}
	return VerdictPass
}

// excuseWhatIsOldIn keeps as new only what is new against another base too.
func (p *pairing) excuseWhatIsOldIn(other *pairing) {
	isNew := map[identity]bool{}
	for _, d := range other.defects[SideHead] {
		isNew[identityOf(&d.Finding)] = d.State == StateNew
	}
	for _, d := range p.defects[SideHead] {
		if !isNew[identityOf(&d.Finding)] {
			d.State = StateExisting
		}
	}
}

// foldDuplicates makes one finding of a defect that two rules report, and
// returns the findings to show: new, fixed, then existing.
func (p *pairing) foldDuplicates() (shown []*defect) {
	for _, side := range sides {
		for onLine := range runsOf(p.defects[side], func(d *defect) Cause { return Cause{Path: d.Path, Line: d.Line} }) {
			for _, d := range p.foldLine(onLine) {
				if !d.isFailure && (side == SideHead || d.State == StateFixed) {
					shown = append(shown, d)
				}
			}
		}
	}
	order := []State{StateNew, StateFixed, StateExisting}
	slices.SortStableFunc(shown, func(a, b *defect) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return shown
}

func (p *pairing) foldLine(onLine []*defect) []*defect {
	kept := slices.Clone(onLine)
	for _, d := range onLine {
		if len(p.Rules[d.QualifiedRule()].YieldsTo) == 0 {
			continue
		}
		var winner *defect
		distance := func(other *defect) int { return max(other.Column-d.Column, d.Column-other.Column) }
		for _, other := range kept {
			if other != d && p.foldsInto(d, other) && (winner == nil || distance(other) < distance(winner)) {
				winner = other
			}
		}
		if winner == nil {
			continue
		}
		kept = slices.DeleteFunc(kept, func(other *defect) bool { return other == d })
		winner.Also = sortedSet(slices.Concat(winner.Also, d.Also, []string{d.QualifiedRule()}))
		winner.reporters = append(winner.reporters, d.reporters...)
		if d.Severity.Rank() > winner.Severity.Rank() {
			winner.Severity = d.Severity
		}
		if d.State == StateExisting { // under one name the defect is on both sides
			winner.State = StateExisting
		}
	}
	return kept
}

// foldsInto reports whether d yields to other, or to a rule folded into it
// before. A second finding of d's rule on the line is a second defect.
func (p *pairing) foldsInto(d, other *defect) bool {
	yieldsTo := p.Rules[d.QualifiedRule()].YieldsTo
	return !slices.Contains(other.Also, d.QualifiedRule()) &&
		(p.yields(d, other) || slices.ContainsFunc(other.Also, func(name string) bool { return slices.Contains(yieldsTo, name) }))
}

// filesToShow lists the files that the findings' causes and traces may lie in.
func (p *pairing) filesToShow(shown []*defect) (wanted []sidePath) {
	for _, d := range shown {
		for _, step := range d.Trace {
			wanted = append(wanted, sidePath{d.side, step.Path})
		}
		if d.State == StateNew {
			for _, name := range p.changedInputs(d) {
				wanted = append(wanted, p.files.either(name))
			}
		}
	}
	return wanted
}

// finding returns a defect as the result shows it.
func (p *pairing) finding(d *defect) Finding {
	f := d.Finding
	for _, report := range d.reporters {
		if report.Variant != "" {
			f.Variants = append(f.Variants, report.Variant)
		}
	}
	f.Variants = sortedSet(f.Variants)
	if f.State == StateNew {
		f.Cause = p.causeOf(d)
	}
	if was := d.twin; was != nil && f.State == StateExisting && (was.Fingerprint != f.Fingerprint || was.Line != f.Line) {
		f.Previous = &Previous{was.Path, was.Line, was.Fingerprint}
	}
	return f
}

func (p *pairing) rulesOf(findings []Finding) (rules []Rule) {
	var names []string
	for i := range findings {
		names = append(names, findings[i].QualifiedRule())
	}
	for _, name := range sortedSet(names) {
		rules = append(rules, p.Rules[name])
	}
	return rules
}

// runsOf yields the runs of adjoining items that have one key.
func runsOf[T any, K comparable](items []T, key func(T) K) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for len(items) > 0 {
			first := key(items[0])
			end := cmp.Or(max(slices.IndexFunc(items, func(item T) bool { return key(item) != first }), 0), len(items))
			if !yield(items[:end]) {
				return
			}
			items = items[end:]
		}
	}
}
