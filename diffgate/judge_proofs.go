package diffgate

// Causes and fixes are proven on trees derived from the head. The run analyses
// those; what is asked and what comes of it is plain data, kept here.

import (
	"context"
	"fmt"
	"slices"

	"github.com/diffgate/diffgate/internal/judge/cause"
	"github.com/diffgate/diffgate/internal/judge/diff"
)

// A trialCase is a finding of the head, with what it takes to try it again.
type trialCase struct {
	Finding // with the fixes that were suggested

	ID      string        // the same in any comparison with this head
	Reports []*unitReport // of the units that report it
	Inputs  []string      // the changed files that reach them

	OnAddedLine bool
}

// A proof is what trials have shown of a finding.
type proof struct {
	Cause *Cause
	Units int // how many reported it; with more, as after a merge, Cause is a guess
	Fixes []Fix
}

func idOf(f *Finding) string { return fmt.Sprintf("%#v", identityOf(f)) }

// Cases returns the new and the existing findings, in the result's order.
func (e *evidence) Cases(ctx context.Context) (cases []*trialCase, err error) {
	p, shown, err := e.findings(ctx)
	for _, d := range shown {
		if d.side == SideHead {
			cases = append(cases, &trialCase{
				Finding: d.Finding, ID: idOf(&d.Finding), Reports: d.units(), Inputs: p.changedInputs(d),
				OnAddedLine: p.files.Head(d.Path).Adds(d.Line),
			})
		}
	}
	return cases, err
}

// units returns each of a defect's reporters once.
func (d *defect) units() []*unitReport {
	seen := map[*unitReport]bool{}
	return slices.DeleteFunc(slices.Clone(d.reporters), func(report *unitReport) bool {
		isRepeated := seen[report]
		seen[report] = true
		return isRepeated
	})
}

// Suspects ranks the hunks of a finding's own file, trace and some others.
func (c *comparison) Suspects(ctx context.Context, f *Finding, others []string) ([]cause.Suspect, error) {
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
	return cause.Rank(c.files, blamed(f), others), nil
}

// A contrast is how the findings of a derived tree differ from the head's.
type contrast struct {
	Lost   map[string]bool // the head's that it lacks, by the ID of their case
	Gained []Finding
}

// Contrast pairs a comparison whose base is a tree derived from the head.
func (c *comparison) Contrast(ctx context.Context, policy *Policy) (contrast, error) {
	p, err := c.pair(ctx, policy)
	if err != nil {
		return contrast{}, err
	}
	contrast := contrast{Lost: map[string]bool{}}
	for _, d := range p.foldDuplicates() {
		switch d.State {
		case StateNew:
			contrast.Lost[idOf(&d.Finding)] = true
		case StateFixed:
			contrast.Gained = append(contrast.Gained, d.Finding)
		}
	}
	return contrast, nil
}

// causeOf returns a new finding's proven cause, or else the likeliest.
func (p *pairing) causeOf(d *defect, proof proof) *Cause {
	if proof.Cause == nil {
		return causeFrom(cause.Guess(p.files, blamed(&d.Finding), p.changedInputs(d)))
	}
	proven := *proof.Cause
	if proof.Units != len(d.units()) {
		proven.Proven, proven.Also = false, nil
	}
	return &proven
}

// files returns those that the outputs need in order to show a proof.
func (proof *proof) files() (names []string) {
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

// blamed returns what the search for a cause needs to know of a finding.
func blamed(f *Finding) *cause.Finding {
	known := &cause.Finding{Path: f.Path, Line: f.Line, Column: f.Column, Message: f.Message}
	for _, step := range f.Trace {
		known.Trace = append(known.Trace, Place{Path: step.Path, Line: step.Line})
	}
	return known
}

func causeFrom(found *cause.Cause) *Cause {
	if found == nil {
		return nil
	}
	c := &Cause{Path: found.Places[0].Path, Line: found.Places[0].Line, Kind: CauseKind(found.Kind), Proven: found.Proven}
	if len(found.Places) > 1 {
		c.Also = new(found.Places[1:])
	}
	return c
}
