// Package pair decides which findings of the base and the head are the same
// defect. It is pure: files, their diffs and findings in, pairs out.
//
// A finding is seen through its statement, the tokens that no formatter
// changes, and files are compared twice: line by line and statement by
// statement. Passes run from the surest to the loosest, each on what is still
// unpaired. A pass names keys, under which findings meet, and scores each pair
// that meets; the best scores are taken first. Since only findings with a
// common key are compared, and only nearby ones in a crowd, the work is linear.
//
// The test of every pass is what a reviewer would say: is this the same defect
// in the same code? Whatever a pass says, the answer is no if the code of one
// finding is on the other side without the defect: it was repaired, and the
// look-alike is new.
//
// Read passes.go first. Each other file answers one question that the passes
// ask, and thresholds.go holds the numbers. Throughout, b is a finding of the
// base and h one of the head, and every answer is the same with the two swapped.
package pair

import (
	"cmp"
	"slices"
)

// A Finding is a finding as far as pairing needs it.
type Finding struct {
	Rule          string // only findings of one rule pair
	Path          string
	Line, EndLine int
	Column        int
	Message       string
	Subject       string // what it is about, if the analyzer says

	Possible bool // the analyzer only suspects it
	Fails    bool // it is severe enough to fail the gate
	PathEnd  bool // its rule reports where a path ends
	Measures bool // its rule reports a number that is over a limit
}

// A Pair is a base and a head finding, by their indexes, that are one defect.
type Pair struct {
	Base, Head int
	Pass       string // the name of the pass that made it

	// Identical says that neither its code nor its message changed.
	Identical bool

	// Worse says how the change made the defect worse, or is empty.
	Worse string
}

// Findings pairs the findings of both sides one to one. Each list must be
// sorted by place, and change must hold the file of each finding.
func Findings(change *Change, base, head []Finding) []Pair {
	before, after := sitesOf(change.base, base), sitesOf(change.head, head)
	var pairs []Pair
	for _, p := range passes {
		for _, c := range p.candidates(before, after) {
			b, h := c.base, c.head
			if b.paired || h.paired || isRepaired(b, h) {
				continue
			}
			b.paired, h.paired = true, true
			identical := b.lineThere == h.Line && b.Column == h.Column && b.Message == h.Message
			pairs = append(pairs, Pair{b.index, h.index, p.name, identical, worsening(b.Finding, h.Finding)})
		}
		isPaired := func(s *site) bool { return s.paired }
		before, after = slices.DeleteFunc(before, isPaired), slices.DeleteFunc(after, isPaired)
	}
	return pairs
}

// A pass is one way in which two findings can be the same.
type pass struct {
	name  string
	keys  func(*site) []key
	score func(base, head *site) float64 // 0 if they are not the same
}

type candidate struct {
	base, head *site
	score      float64
	offRank    int // how far it is from pairing its bucket in order
}

// candidates returns the pairs that the pass accepts, the best first.
func (p pass) candidates(before, after []*site) []candidate {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	type bucket struct {
		rule string
		key
	}
	group := func(sites []*site) map[bucket][]*site {
		groups := make(map[bucket][]*site, len(sites))
		for _, s := range sites {
			for _, k := range p.keys(s) {
				groups[bucket{s.Rule, k}] = append(groups[bucket{s.Rule, k}], s)
			}
		}
		return groups
	}
	var found []candidate
	headsIn := group(after)
	for b, bases := range group(before) {
		heads := headsIn[b]
		for i, base := range bases {
			// Few findings can afford to look further.
			middle, reach := i*len(heads)/len(bases), max(crowdReach, crowdReach*crowdReach/len(bases))
			for j := max(middle-reach, 0); j < min(middle+reach+1, len(heads)); j++ {
				if score := p.score(base, heads[j]); score > 0 {
					found = append(found, candidate{base, heads[j], score, max(i-j, j-i)})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), a.offRank-b.offRank, a.base.index-b.base.index, a.head.index-b.head.index)
	})
	return found
}
