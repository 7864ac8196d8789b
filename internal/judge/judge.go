// Package judge turns what the analyzers said into a result.
//
// Its input, the [Evidence], is plain data, and it runs no analyzer. That is
// why shards can gather evidence on several machines and [Merge] can judge it
// with the same answer.
package judge

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/diffgate/diffgate/internal/judge/cause"
	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/excerpt"
	"github.com/diffgate/diffgate/internal/judge/fingerprint"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// Judge fills in the result from the evidence.
func (e *Evidence) Judge(ctx context.Context, r *model.Result) error {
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
	shown := slices.DeleteFunc(p.foldDuplicates(), func(d *defect) bool { return !InPaths(e.Paths, d.Path) })
	r.Coverage = p.coverage(&e.Policy)
	if err := p.files.Load(ctx, p.filesToShow(shown)); err != nil {
		return err
	}
	if err := p.identify(); err != nil {
		return err
	}
	for _, d := range shown {
		r.Findings = append(r.Findings, p.finding(d))
	}
	r.Rules, r.Excerpts = p.rulesOf(r.Findings), excerpt.Around(p.files, r.Findings)
	r.FailOn, r.Units, r.Notices = e.Policy.FailOn, e.Counts(), slices.Clone(e.Notices)
	for _, report := range p.Reports {
		r.Notices = append(r.Notices, report.Notices...)
	}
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
	var isPartial bool
	r.Problems, r.Unanalyzed, isPartial = p.problems(&e.Policy, r.Coverage.Gaps)
	r.Analyzers, r.Variants, r.Notices = sets.Sorted(r.Analyzers), sets.Sorted(r.Variants), sets.Sorted(r.Notices)
	r.Verdict = model.VerdictOf(r)
	r.Complete = e.All && len(e.Paths) == 0 && !isPartial && r.Verdict != model.VerdictError
	return nil
}

// excuseWhatIsOldIn keeps as new only what is new against another base too.
func (p *pairing) excuseWhatIsOldIn(other *pairing) {
	isNew := map[identity]bool{}
	for _, d := range other.defects[model.SideHead] {
		isNew[identityOf(&d.Finding)] = d.State == model.StateNew
	}
	for _, d := range p.defects[model.SideHead] {
		if !isNew[identityOf(&d.Finding)] {
			d.State = model.StateExisting
		}
	}
}

// foldDuplicates makes one finding of a defect that two rules report, and
// returns the findings to show: new, fixed, then existing.
func (p *pairing) foldDuplicates() (shown []*defect) {
	for _, side := range sides {
		for onLine := range runsOf(p.defects[side], func(d *defect) model.Place { return model.Place{Path: d.Path, Line: d.Line} }) {
			for _, d := range p.foldLine(onLine) {
				if !d.isFailure && (side == model.SideHead || d.State == model.StateFixed) {
					shown = append(shown, d)
				}
			}
		}
	}
	order := []model.State{model.StateNew, model.StateFixed, model.StateExisting}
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
		winner.Also = sets.Sorted(slices.Concat(winner.Also, d.Also, []string{d.QualifiedRule()}))
		winner.reporters = append(winner.reporters, d.reporters...)
		if d.Severity.Rank() > winner.Severity.Rank() {
			winner.Severity = d.Severity
		}
		if d.State == model.StateExisting { // under one name the defect is on both sides
			winner.State = model.StateExisting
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
func (p *pairing) filesToShow(shown []*defect) (wanted []diff.Name) {
	for _, d := range shown {
		for _, step := range d.Trace {
			wanted = append(wanted, diff.Name{Side: d.side, Path: step.Path})
		}
		if d.State == model.StateNew {
			for _, name := range p.changedInputs(d) {
				wanted = append(wanted, p.files.Either(name))
			}
		}
	}
	return wanted
}

// finding returns a defect as the result shows it.
func (p *pairing) finding(d *defect) model.Finding {
	f := d.Finding
	for _, report := range d.reporters {
		if report.Variant != "" {
			f.Variants = append(f.Variants, report.Variant)
		}
	}
	f.Variants = sets.Sorted(f.Variants)
	if f.State == model.StateNew {
		f.Cause = cause.Guess(p.files, &d.Finding, p.changedInputs(d))
	}
	if was := d.twin; was != nil && f.State == model.StateExisting && (was.Fingerprint != f.Fingerprint || was.Line != f.Line) {
		f.Previous = &model.Previous{Path: was.Path, Line: was.Line, Fingerprint: was.Fingerprint}
	}
	return f
}

func (p *pairing) rulesOf(findings []model.Finding) (rules []model.Rule) {
	var names []string
	for i := range findings {
		names = append(names, findings[i].QualifiedRule())
	}
	for _, name := range sets.Sorted(names) {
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

// identify gives each defect its function, fingerprint and line hash.
func (p *pairing) identify() error {
	for _, side := range sides {
		for inFile := range runsOf(p.defects[side], func(d *defect) string { return d.Path }) {
			name := diff.Name{Side: side, Path: inFile[0].Path}
			fingerprints := fingerprint.In(p.files.Get(name).On(side))
			for _, d := range inFile {
				var function string
				d.Fingerprint, function = fingerprints.Next(&d.Finding)
				d.Function = cmp.Or(d.Function, function)
			}
			if side == model.SideBase {
				continue
			}
			data, err := p.files.Read(name)
			if err != nil {
				return err
			}
			hashes := source.LineHashes(data)
			for _, d := range inFile {
				d.LineHash = hashes[min(max(d.Line, 1), len(hashes))-1]
			}
		}
	}
	return nil
}
