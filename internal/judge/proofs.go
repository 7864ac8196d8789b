package judge

// Causes and fixes are proven on trees derived from the head. The run analyses
// those; what is asked and what comes of it is plain data, kept here.

import (
	"context"
	"fmt"
	"slices"

	"github.com/diffgate/diffgate/internal/judge/cause"
	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/model"
)

// A Case is a finding of the head, with what it takes to try it again.
type Case struct {
	model.Finding // with the fixes that were suggested

	ID      string        // the same in any comparison with this head
	Reports []*UnitReport // of the units that report it
	Inputs  []string      // the changed files that reach them

	OnAddedLine bool
}

// A Proof is what trials have shown of a finding.
type Proof struct {
	Cause *model.Cause
	Units int // how many reported it; with more, as after a merge, Cause is a guess
	Fixes []model.Fix
}

func idOf(f *model.Finding) string { return fmt.Sprintf("%#v", identityOf(f)) }

// Cases returns the new and the existing findings, in the result's order.
func (e *Evidence) Cases(ctx context.Context) (cases []*Case, err error) {
	p, shown, err := e.findings(ctx)
	for _, d := range shown {
		if d.side == model.SideHead {
			cases = append(cases, &Case{
				Finding: d.Finding, ID: idOf(&d.Finding), Reports: d.units(), Inputs: p.changedInputs(d),
				OnAddedLine: p.files.Head(d.Path).Adds(d.Line),
			})
		}
	}
	return cases, err
}

// units returns each of a defect's reporters once.
func (d *defect) units() []*UnitReport {
	seen := map[*UnitReport]bool{}
	return slices.DeleteFunc(slices.Clone(d.reporters), func(report *UnitReport) bool {
		isRepeated := seen[report]
		seen[report] = true
		return isRepeated
	})
}

// Suspects ranks the hunks of a finding's own file, trace and some others.
func (c *Comparison) Suspects(ctx context.Context, f *model.Finding, others []string) ([]cause.Suspect, error) {
	wanted := []diff.Name{diff.InHead(f.Path)}
	for _, step := range f.Trace {
		wanted = append(wanted, diff.InHead(step.Path))
	}
	for _, name := range others {
		wanted = append(wanted, c.files.Either(name))
	}
	if err := c.files.Load(ctx, wanted); err != nil {
		return nil, err
	}
	return cause.Rank(c.files, f, others), nil
}

// A Contrast is how the findings of a derived tree differ from the head's.
type Contrast struct {
	Lost   map[string]bool // the head's that it lacks, by the ID of their case
	Gained []model.Finding
}

// Contrast pairs a comparison whose base is a tree derived from the head.
func (c *Comparison) Contrast(ctx context.Context, policy *model.Policy) (Contrast, error) {
	p, err := c.pair(ctx, policy)
	if err != nil {
		return Contrast{}, err
	}
	contrast := Contrast{Lost: map[string]bool{}}
	for _, d := range p.foldDuplicates() {
		switch d.State {
		case model.StateNew:
			contrast.Lost[idOf(&d.Finding)] = true
		case model.StateFixed:
			contrast.Gained = append(contrast.Gained, d.Finding)
		}
	}
	return contrast, nil
}

// causeOf returns a new finding's proven cause, or else the likeliest.
func (p *pairing) causeOf(d *defect, proof Proof) *model.Cause {
	if proof.Cause == nil {
		return cause.Guess(p.files, &d.Finding, p.changedInputs(d))
	}
	proven := *proof.Cause
	if proof.Units != len(d.units()) {
		proven.Proven, proven.Also = false, nil
	}
	return &proven
}

// files returns those that the outputs need in order to show a proof.
func (proof *Proof) files() (names []string) {
	if proof.Cause != nil {
		for _, place := range proof.Cause.Places() {
			names = append(names, place.Path)
		}
	}
	for _, fix := range proof.Fixes {
		for _, edit := range fix.Edits {
			names = append(names, edit.Path)
		}
	}
	return names
}
