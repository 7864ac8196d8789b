package diffgate

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/pair"
	"github.com/diffgate/diffgate/internal/judge/source"
)

// A defect is a finding on one side, however many units report it. A limit of
// an analyzer's parser is one too, since errors pair as findings do.
type defect struct {
	Finding
	side      Side
	isFailure bool
	reporters []*unitReport

	settled   bool    // an unaffected unit reports it, so both sides have it
	mayMove   bool    // it is settled, but an affected unit may have it on another line of the base
	twin      *defect // the same on the other side
	identical bool    // to its twin
	pass      string  // that paired it with its twin
	worse     string  // how it is worse than its twin, which makes it new
}

// A pairing is the defects of both sides, sorted by place.
type pairing struct {
	*comparison
	defects map[Side][]*defect

	// blind holds, for each side, the analyzers and files of its failed units.
	blind map[Side]map[[2]string]bool

	// losesUnits holds the analyzers with a unit that only the base has. A new
	// unit of theirs may be that one under another name.
	losesUnits map[string]bool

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
	p := &pairing{comparison: c, defects: map[Side][]*defect{}, blind: map[Side]map[[2]string]bool{}, losesUnits: map[string]bool{}}
	p.gatherDefects()
	var wanted []diff.Name
	for _, side := range sides {
		for _, d := range p.defects[side] {
			wanted = append(wanted, nameOn(side, d.Path))
		}
	}
	if err := c.files.Load(ctx, wanted); err != nil {
		return nil, err
	}
	open := map[Side][]*defect{}
	inputs := map[Side][]pair.Finding{}
	for _, side := range sides {
		p.dropSilenced(side, policy)
		for _, d := range p.defects[side] {
			if !d.settled || d.mayMove {
				open[side] = append(open[side], d)
				inputs[side] = append(inputs[side], c.forPairing(&d.Finding, policy))
			}
		}
	}
	for _, match := range pair.Findings(pair.NewChange(c.files.Loaded(), c.growth()), inputs[SideBase], inputs[SideHead]) {
		before, after := open[SideBase][match.Base], open[SideHead][match.Head]
		before.twin, after.twin, before.identical, after.identical = after, before, match.Identical, match.Identical
		after.pass = match.Pass
		if !after.settled {
			after.worse = match.Worse
		}
		if !after.settled && !after.isFailure && before.isGuessed() && !after.isGuessed() && !p.isUnseen(after) {
			after.worse = "it is now built here"
		}
	}
	for _, side := range sides {
		for _, d := range p.defects[side] {
			d.State = p.stateOf(d)
		}
	}
	c.paired = p
	return p, nil
}

// forPairing returns what pairing needs to know of a finding and its rule.
func (c *comparison) forPairing(f *Finding, policy *Policy) pair.Finding {
	rule := c.Rules[f.QualifiedRule()]
	ifNew := Finding{Severity: f.Severity, State: StateNew}
	return pair.Finding{
		Rule: cmp.Or(rule.WhenCertain, f.QualifiedRule()), Path: f.Path, Line: f.Line, EndLine: f.EndLine, Column: f.Column,
		Message: f.Message, Subject: f.Subject, Possible: f.Possible || rule.WhenCertain != "",
		Fails: cmp.Or(policy.FailOn, FailOn(SeverityWarning)).Blocks(&ifNew), PathEnd: rule.PathEnd, Measures: rule.Measures,
	}
}

// Pairs yields a line for each pair of findings, with the pass that made it.
// It yields nothing until the comparison has been judged.
func (c *comparison) Pairs() iter.Seq[string] {
	return func(yield func(string) bool) {
		if c.paired == nil {
			return
		}
		for _, d := range c.paired.defects[SideHead] {
			if d.twin == nil || d.isFailure {
				continue
			}
			line := fmt.Sprintf("%s %s was %s: %s", d.Position(), d.QualifiedRule(), d.twin.Position(), d.pass)
			if d.worse != "" {
				line += ", but " + d.worse
			}
			if !yield(line) {
				return
			}
		}
	}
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
				p.losesUnits[report.Analyzer] = p.losesUnits[report.Analyzer] || side == SideHead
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
			d.mayMove = known[SideBase][id] == nil && slices.ContainsFunc(d.reporters, func(r *unitReport) bool { return r.Affected })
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

// isGuessed reports whether only configurations that an analyzer guessed have the defect.
func (d *defect) isGuessed() bool {
	return !slices.ContainsFunc(d.reporters, func(r *unitReport) bool { return !r.Speculative })
}

func (p *pairing) stateOf(d *defect) State {
	switch {
	case d.worse != "":
		return StateNew
	case d.settled || d.twin != nil:
		return StateExisting
	case d.side == SideBase && p.isUnseen(d):
		return "" // nobody knows
	case d.side == SideBase:
		return StateFixed
	case !d.isFailure && p.isUnseen(d) && !p.files.Head(d.Path).Adds(d.Line):
		return StateExisting
	}
	return StateNew
}

// isUnseen reports whether the other side's silence about a defect means
// nothing, because every unit that could have reported it there failed, or
// because no unit read its file.
func (p *pairing) isUnseen(d *defect) bool {
	there := otherSide(d.side)
	names, _ := p.files.Names(nameOn(d.side, d.Path))
	pathThere := names.Old
	if there == SideHead {
		pathThere = names.New
	}
	return !slices.ContainsFunc(d.reporters, func(r *unitReport) bool {
		if r.on(there) == nil { // the unit is new, gone or renamed
			return !p.blind[there][[2]string{d.Analyzer, pathThere}] && !p.isFirstRead(d, r)
		}
		// Part of an analyzer may give up on both sides while the rest speaks.
		ours, theirs := r.on(d.side).Failure, r.on(there).Failure
		return theirs == nil || ours != nil && ours.Kind == theirs.Kind
	})
}

// isFirstRead reports whether a new unit reads old code that nothing read
// before, because the change adds a file such as go.mod in a folder above it.
func (p *pairing) isFirstRead(d *defect, r *unitReport) bool {
	if names, _ := p.files.Names(diff.InHead(d.Path)); d.side != SideHead || names.Old != d.Path || p.losesUnits[d.Analyzer] {
		return false
	}
	return slices.ContainsFunc(r.ChangedInputs, func(input string) bool {
		names, _ := p.files.Names(diff.InHead(input))
		folder, _ := path.Split(input)
		// New code may cause the finding, and a script is code to the unit that holds it.
		isCode := source.LanguageOf(input) != source.Script || input == r.Unit || slices.Contains(r.Head.Held, input)
		return names.Old == "" && !isCode && strings.HasPrefix(d.Path, folder)
	})
}

// growth returns a count of how many more times a name occurs in the head's
// changed sources than in the base's. Pairing seldom asks, so they are read
// only then.
func (c *comparison) growth() func(name string) int {
	counts := sync.OnceValue(func() map[string]int {
		counts := map[string]int{}
		for _, name := range c.Sources {
			texts, _ := c.files.Texts(name) // they were all read once before
			for _, word := range source.Words(texts.Old) {
				counts[word]--
			}
			for _, word := range source.Words(texts.New) {
				counts[word]++
			}
		}
		return counts
	})
	return func(name string) int { return counts()[name] }
}
