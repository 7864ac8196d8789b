package diffgate

import (
	"sync"

	"github.com/diffgate/diffgate/internal/git"
)

var sides = []Side{SideBase, SideHead}

// evidence is all that judging needs. Its exported fields travel in a part.
type evidence struct {
	Policy  Policy
	Shard   Shard
	All     bool
	Notices []string

	Comparisons []*comparison // one for each base
}

// A comparison is the evidence against one base.
type comparison struct {
	BaseTree   string
	Changes    []git.Change
	Sources    []string // the changed files that some analyzer reads
	Unanalyzed []string
	Division   string // a hash of how the units were divided among shards
	Tallies    []*tally
	Reports    []*unitReport
	Rules      map[string]Rule // by qualified name

	// Texts stands in for the repository, in a part.
	Texts map[Side]map[string][]byte

	read   func(side Side, name string) ([]byte, error) // nil for a file that the side lacks
	files  *fileSet
	paired *pairing
}

// A tally is the account of one analyzer.
type tally struct {
	Analyzer, Variant string
	UnitCounts
	Error string // why it could not start

	mu sync.Mutex
}

func (t *tally) update(change func()) {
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
}

type sideReport struct {
	Findings []Finding
	Failure  *Failure
	Files    []string // of a unit that failed
}

func (r *unitReport) on(side Side) *sideReport {
	if side == SideBase {
		return r.Base
	}
	return r.Head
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

func (s Side) other() Side {
	if s == SideBase {
		return SideHead
	}
	return SideBase
}

func (e *evidence) counts() (sum UnitCounts) {
	for _, t := range e.Comparisons[0].Tallies {
		sum.Total += t.Total
		sum.Affected += t.Affected
		sum.Analyzed += t.Analyzed
		sum.Cached += t.Cached
	}
	return sum
}
