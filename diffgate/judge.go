package diffgate

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/fingerprint"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// Judge fills in the result from the evidence.
func (e *evidence) Judge(ctx context.Context, r *Result) error {
	p, shown, err := e.findings(ctx)
	if err != nil {
		return err
	}
	r.Coverage = p.coverage(&e.Policy)
	if err := p.files.Load(ctx, p.filesToShow(shown, e.Proofs, r.Coverage.Gaps)); err != nil {
		return err
	}
	if err := p.identify(); err != nil {
		return err
	}
	for _, d := range shown {
		r.Findings = append(r.Findings, p.finding(d, e.Proofs[idOf(&d.Finding)]))
	}
	r.Rules, r.Excerpts = p.rulesOf(r.Findings), excerptsAround(p.files, r.Findings, r.Coverage.Gaps)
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
		r.Analyzers = append(r.Analyzers, t.Analyzer)
		if t.Variant != "" {
			r.Variants = append(r.Variants, t.Variant)
		}
	}
	var isPartial bool
	r.Problems, r.Unanalyzed, isPartial = p.problems(&e.Policy, r.Coverage.Gaps)
	r.Analyzers, r.Variants, r.Notices = sets.Sorted(r.Analyzers), sets.Sorted(r.Variants), sets.Sorted(r.Notices)
	r.Verdict = verdictOf(r)
	r.Complete = e.All && len(e.Paths) == 0 && !isPartial && r.Verdict != VerdictError
	return nil
}

// findings pairs against every base and returns what the result lists.
// It does so once, since folding changes the defects.
func (e *evidence) findings(ctx context.Context) (*pairing, []*defect, error) {
	p, err := e.Comparisons[0].pair(ctx, &e.Policy)
	if err != nil || p == e.folded {
		return p, e.shown, err
	}
	for _, c := range e.Comparisons[1:] {
		other, err := c.pair(ctx, &e.Policy)
		if err != nil {
			return nil, nil, err
		}
		p.excuseWhatIsOldIn(other)
	}
	e.folded, e.shown = p, slices.DeleteFunc(p.foldDuplicates(), func(d *defect) bool {
		// A backlog must not swing with the configurations that one change happens to touch.
		isIncidental := e.All && d.State == StateExisting && d.isGuessed()
		return isIncidental || !inPaths(e.Paths, d.Path)
	})
	return p, e.shown, nil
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

// filesToShow lists the files that traces, causes, fixes and gaps may lie in.
func (p *pairing) filesToShow(shown []*defect, proofs map[string]proof, gaps []Gap) (wanted []diff.Name) {
	for _, d := range shown {
		for _, step := range d.Trace {
			wanted = append(wanted, nameOn(d.side, step.Path))
		}
		if d.State == StateNew {
			proof := proofs[idOf(&d.Finding)]
			for _, name := range slices.Concat(p.changedInputs(d), proof.files()) {
				wanted = append(wanted, p.files.Either(name))
			}
		}
	}
	for _, gap := range shownGaps(gaps) {
		wanted = append(wanted, diff.InHead(gap.Path))
	}
	return wanted
}

// finding returns a defect as the result shows it.
func (p *pairing) finding(d *defect, proof proof) Finding {
	f := d.Finding
	for _, report := range d.reporters {
		if report.Variant != "" {
			f.Variants = append(f.Variants, report.Variant)
		}
	}
	f.Variants, f.Fixes = sets.Sorted(f.Variants), nil
	if f.State == StateNew {
		f.Cause, f.Fixes = p.causeOf(d, proof), proof.Fixes
	}
	if f.State == StateFixed {
		f.Suppressed = addsSuppression(p.files.Get(diff.InBase(d.Path)), d.Line)
	}
	if was := d.twin; was != nil && f.State == StateExisting && (was.Fingerprint != f.Fingerprint || was.Line != f.Line) {
		f.Previous = &Previous{Path: was.Path, Line: was.Line, Fingerprint: was.Fingerprint}
	}
	return f
}

func (p *pairing) rulesOf(findings []Finding) (rules []Rule) {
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
			name := nameOn(side, inFile[0].Path)
			fingerprints := fingerprint.In(p.files.Source(name))
			for _, d := range inFile {
				var function string
				d.Fingerprint, function = fingerprints.Next(fingerprint.Finding{Analyzer: d.Analyzer, Rule: d.Rule, Path: d.Path, Line: d.Line, Column: d.Column})
				d.Function = cmp.Or(d.Function, function)
			}
			if side == SideBase {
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
