package diffgate

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/pair"
)

// A defect is a finding on one side, however many units report it. A limit of
// an analyzer's parser is one too, since errors pair as findings do.
type defect struct {
	Finding
	side      Side
	isFailure bool
	reporters []*unitReport

	settled   bool    // an unaffected unit reports it, so both sides have it
	twin      *defect // the same on the other side
	identical bool    // to its twin
}

// A pairing is the defects of both sides, sorted by place.
type pairing struct {
	*comparison
	defects map[Side][]*defect

	// blind holds, for each side, the analyzers and files of its failed units.
	blind map[Side]map[[2]string]bool

	// reasonless are the places of suppressions that give no reason.
	reasonless []string
}

type identity struct {
	analyzer, rule, path, message string
	line, column                  int
}

func identityOf(f *Finding) identity {
	return identity{f.Analyzer, f.Rule, f.Path, f.Message, f.Line, f.Column}
}

// pair gives each defect its state.
func (c *comparison) pair(ctx context.Context, policy *Policy) (*pairing, error) {
	if c.paired != nil {
		return c.paired, nil
	}
	p := &pairing{comparison: c, defects: map[Side][]*defect{}, blind: map[Side]map[[2]string]bool{}}
	p.gatherDefects()
	var wanted []sidePath
	for _, side := range sides {
		for _, d := range p.defects[side] {
			wanted = append(wanted, sidePath{side, d.Path})
		}
	}
	if err := c.fileSet().load(ctx, wanted); err != nil {
		return nil, err
	}
	open := map[Side][]*defect{}
	inputs := map[Side][]pair.Finding{}
	for _, side := range sides {
		p.dropSilenced(side, policy)
		for _, d := range p.defects[side] {
			if !d.settled {
				open[side] = append(open[side], d)
				inputs[side] = append(inputs[side], pair.Finding{
					Rule: d.QualifiedRule(), Path: d.Path, Line: d.Line, Column: d.Column, Message: d.Message,
					PathEnd: c.Rules[d.QualifiedRule()].PathEnd,
				})
			}
		}
	}
	for _, match := range pair.Findings(pair.NewChange(c.files.all, c.files.growth), inputs[SideBase], inputs[SideHead]) {
		before, after := open[SideBase][match.Base], open[SideHead][match.Head]
		before.twin, after.twin, before.identical, after.identical = after, before, match.Identical, match.Identical
	}
	for _, side := range sides {
		for _, d := range p.defects[side] {
			d.State = p.stateOf(d)
		}
	}
	c.paired = p
	return p, nil
}

func (p *pairing) gatherDefects() {
	known := map[Side]map[identity]*defect{SideBase: {}, SideHead: {}}
	add := func(side Side, f *Finding, report *unitReport, isFailure bool) {
		d := known[side][identityOf(f)]
		if d == nil {
			d = &defect{Finding: *f, side: side, isFailure: isFailure}
			known[side][identityOf(f)] = d
		}
		d.reporters = append(d.reporters, report)
		d.settled = d.settled || !report.Affected
	}
	for _, side := range sides {
		p.blind[side] = map[[2]string]bool{}
		for _, report := range p.Reports {
			said := report.on(side)
			if said == nil {
				continue
			}
			for i := range said.Findings {
				add(side, &said.Findings[i], report, false)
			}
			if said.Failure != nil && said.Failure.Kind == FailureParser {
				add(side, failureAsFinding(report, said.Failure), report, true)
			}
			for _, name := range said.Files {
				p.blind[side][[2]string{report.Analyzer, name}] = true
			}
		}
	}
	for id, d := range known[SideHead] {
		if d.settled {
			delete(known[SideBase], id)
		}
	}
	for _, side := range sides {
		p.defects[side] = slices.SortedFunc(maps.Values(known[side]), func(a, b *defect) int { return compareFindings(&a.Finding, &b.Finding) })
	}
}

// varying matches what differs between two reports of one error.
var varying = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S*/\S+|\S+\.\w+:\d+|\d+`) })

// failureAsFinding puts the message into the rule: only that very error pairs.
func failureAsFinding(report *unitReport, failure *Failure) *Finding {
	f := &Finding{Analyzer: report.Analyzer, Rule: "\x00" + varying().ReplaceAllString(failure.Message, ""), Path: failure.Path, Line: failure.Line}
	if f.Path == "" {
		f.Path = report.Unit
	}
	return f
}

func (p *pairing) stateOf(d *defect) State {
	switch {
	case d.settled || d.twin != nil:
		return StateExisting
	case d.side == SideBase && p.isUnseen(d):
		return "" // nobody knows
	case d.side == SideBase:
		return StateFixed
	case !d.isFailure && p.isUnseen(d) && !p.files.get(SideHead, d.Path).isChanged(SideHead, d.Line):
		return StateExisting
	}
	return StateNew
}

// isUnseen reports whether the other side's silence about a defect means
// nothing, because every unit that could have reported it there failed.
func (p *pairing) isUnseen(d *defect) bool {
	there := d.side.other()
	names, _ := p.files.names(sidePath{d.side, d.Path})
	pathThere := names.Old
	if there == SideHead {
		pathThere = names.New
	}
	return !slices.ContainsFunc(d.reporters, func(r *unitReport) bool {
		if r.on(there) == nil { // the unit is new, gone or renamed
			return !p.blind[there][[2]string{d.Analyzer, pathThere}]
		}
		// Part of an analyzer may give up on both sides while the rest speaks.
		ours, theirs := r.on(d.side).Failure, r.on(there).Failure
		return theirs == nil || ours != nil && ours.Kind == theirs.Kind
	})
}

// disputedFiles returns the files of the defects that the change may have touched.
func (p *pairing) disputedFiles() map[string]bool {
	disputed := map[string]bool{}
	for _, side := range sides {
		for _, d := range p.defects[side] {
			if !d.settled && !d.identical {
				disputed[d.Path] = true
			}
		}
	}
	return disputed
}

// unitsWithDistantNews returns the units with a new finding off the added lines.
func (p *pairing) unitsWithDistantNews() map[*unitReport]bool {
	units := map[*unitReport]bool{}
	for _, d := range p.defects[SideHead] {
		if d.State == StateNew && !d.isFailure && !p.files.get(SideHead, d.Path).isChanged(SideHead, d.Line) {
			for _, report := range d.reporters {
				units[report] = true
			}
		}
	}
	return units
}
