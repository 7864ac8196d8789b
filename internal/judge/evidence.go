package judge

import (
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/coverage"
	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/model"
)

var sides = []model.Side{model.SideBase, model.SideHead}

// Evidence is all that judging needs. Its exported fields travel in a part.
type Evidence struct {
	Policy  model.Policy
	Shard   model.Shard
	All     bool
	Paths   []string // to which the verdict is limited
	Notices []string

	Comparisons []*Comparison    // one for each base
	Proofs      map[string]Proof // by the ID of a Case

	folded *pairing
	shown  []*defect // of folded
}

// A Comparison is the evidence against one base.
type Comparison struct {
	BaseTree   string
	Changes    []git.Change
	Sources    []string // the changed files that some analyzer reads
	Unanalyzed []string
	Code       []coverage.File // the files with added lines of code, by path
	Division   string          // a hash of how the units were divided among shards
	Tallies    []*Tally
	Reports    []*UnitReport
	Rules      map[string]model.Rule // by qualified name

	// Texts stands in for the repository, in a part.
	Texts map[model.Side]map[string][]byte

	files  *diff.Files
	paired *pairing
}

// NewComparison starts the evidence on some changes, whose files are given.
func NewComparison(baseTree string, changes []git.Change, files *diff.Files) *Comparison {
	return &Comparison{BaseTree: baseTree, Changes: changes, Rules: map[string]model.Rule{}, files: files}
}

// SetReports replaces what the analyzers have said so far.
func (c *Comparison) SetReports(reports []*UnitReport, tallies []*Tally) {
	c.Reports, c.Tallies, c.paired = reports, tallies, nil
	c.sortReports()
}

// A Tally is the account of one analyzer.
type Tally struct {
	Analyzer, Variant string
	model.UnitCounts
	Error string // why it could not start

	mu sync.Mutex
}

// Update makes a change to the tally, which both sides write.
func (t *Tally) Update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

// A UnitReport is what one unit says. An unaffected unit has only a head,
// which holds for both sides.
type UnitReport struct {
	Analyzer, Variant, Unit string
	Affected                bool
	Base, Head              *SideReport
	ChangedInputs           []string // the closest first

	Notices     []string
	Source      string // the file whose exclusion would remove the unit, if there is one
	Speculative bool
	Outside     bool               // it holds no file in the paths that are judged
	Readings    []coverage.Reading // of the changed files that it was asked about
}

// A SideReport is what a unit says of one side.
type SideReport struct {
	Findings []model.Finding
	Failure  *model.Failure
	Files    []string // of a unit that failed
	Held     []string // of any unit
}

func (r *UnitReport) on(side model.Side) *SideReport {
	if side == model.SideBase {
		return r.Base
	}
	return r.Head
}

// AllFindings returns the unit's findings on both sides.
func (r *UnitReport) AllFindings() []model.Finding {
	return slices.Concat(r.Base.findings(), r.Head.findings())
}

// FailureOnlyAtBase returns the base's failure unless the head's is the same.
func (r *UnitReport) FailureOnlyAtBase() *model.Failure {
	before, after := r.Base.failure(), r.Head.failure()
	if before != nil && after != nil && failureAsFinding(r, before).Rule == failureAsFinding(r, after).Rule {
		return nil
	}
	return before
}

func (r *SideReport) findings() []model.Finding {
	if r == nil {
		return nil
	}
	return r.Findings
}

func (r *SideReport) failure() *model.Failure {
	if r == nil {
		return nil
	}
	return r.Failure
}

func otherSide(side model.Side) model.Side {
	if side == model.SideBase {
		return model.SideHead
	}
	return model.SideBase
}

// Counts sums up the analyzers' work.
func (e *Evidence) Counts() (sum model.UnitCounts) {
	for _, t := range e.Comparisons[0].Tallies {
		sum.Total += t.Total
		sum.Affected += t.Affected
		sum.Analyzed += t.Analyzed
		sum.Cached += t.Cached
	}
	return sum
}
