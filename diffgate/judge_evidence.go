package diffgate

import (
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/coverage"
	"github.com/diffgate/diffgate/internal/judge/diff"
)

var sides = []Side{SideBase, SideHead}

// evidence is all that judging needs. Its exported fields travel in a part.
type evidence struct {
	Policy  Policy
	Shard   Shard
	All     bool
	Paths   []string // to which the verdict is limited
	Notices []string

	Comparisons []*comparison    // one for each base
	Proofs      map[string]proof // by the ID of a Case

	folded *pairing
	shown  []*defect // of folded
}

// A comparison is the evidence against one base.
type comparison struct {
	BaseTree   string
	Changes    []git.Change
	Sources    []string // the changed files that some analyzer reads
	Unanalyzed []string
	Code       []coverage.File // the files with added lines of code, by path
	Division   string          // a hash of how the units were divided among shards
	Tallies    []*tally
	Reports    []*unitReport
	Rules      map[string]Rule // by qualified name

	// Texts stands in for the repository, in a part.
	Texts map[Side]map[string][]byte

	files  *diff.Files
	paired *pairing
}

// newComparison starts the evidence on some changes, whose files are given.
func newComparison(baseTree string, changes []git.Change, files *diff.Files) *comparison {
	return &comparison{BaseTree: baseTree, Changes: changes, Rules: map[string]Rule{}, files: files}
}

// SetReports replaces what the analyzers have said so far.
func (c *comparison) SetReports(reports []*unitReport, tallies []*tally) {
	c.Reports, c.Tallies, c.paired = reports, tallies, nil
	c.sortReports()
}

// A tally is the account of one analyzer.
type tally struct {
	Analyzer, Variant string
	UnitCounts
	Error string // why it could not start

	mu sync.Mutex
}

// Update makes a change to the tally, which both sides write.
func (t *tally) Update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

// A unitReport is what one unit says. An unaffected unit has only a head,
// which holds for both sides.
type unitReport struct {
	Analyzer, Variant, Unit string
	Affected                bool
	Base, Head              *sideReport
	ChangedInputs           []string // the closest first

	Notices     []string
	Source      string // the file whose exclusion would remove the unit, if there is one
	Speculative bool
	Outside     bool               // it holds no file in the paths that are judged
	Readings    []coverage.Reading // of the changed files that it was asked about
}

// A sideReport is what a unit says of one side.
type sideReport struct {
	Findings []Finding
	Failure  *Failure
	Files    []string // of a unit that failed
	Held     []string // of any unit
}

func (r *unitReport) on(side Side) *sideReport {
	if side == SideBase {
		return r.Base
	}
	return r.Head
}

// AllFindings returns the unit's findings on both sides.
func (r *unitReport) AllFindings() []Finding {
	return slices.Concat(r.Base.findings(), r.Head.findings())
}

// FailureOnlyAtBase returns the base's failure unless the head's is the same.
func (r *unitReport) FailureOnlyAtBase() *Failure {
	before, after := r.Base.failure(), r.Head.failure()
	if before != nil && after != nil && failureAsFinding(r, before).Rule == failureAsFinding(r, after).Rule {
		return nil
	}
	return before
}

func (r *sideReport) findings() []Finding {
	if r == nil {
		return nil
	}
	return r.Findings
}

func (r *sideReport) failure() *Failure {
	if r == nil {
		return nil
	}
	return r.Failure
}

func nameOn(side Side, path string) diff.Name { return diff.Name{IsBase: side == SideBase, Path: path} }

func sideOf(name diff.Name) Side {
	if name.IsBase {
		return SideBase
	}
	return SideHead
}

func otherSide(side Side) Side {
	if side == SideBase {
		return SideHead
	}
	return SideBase
}

// Counts sums up the analyzers' work.
func (e *evidence) Counts() (sum UnitCounts) {
	for _, t := range e.Comparisons[0].Tallies {
		sum.Total += t.Total
		sum.Affected += t.Affected
		sum.Analyzed += t.Analyzed
		sum.Cached += t.Cached
	}
	return sum
}
