package store

// The service has no repository. What it knows of a branch's history is what
// uploads say, in any order and with holes: a commit's first parents, the base
// that it was compared with, which is some ancestor, and when it was pushed.
//
// Commits are sorted after their known ancestors, and otherwise by time. Then
// those that the branch no longer has are dropped, for either of two reasons:
//
//   - One that sorts after a commit which was pushed later. That is a force
//     push back, and also how a late job is told from it.
//   - One that grows out of the tip's first parents and is not among the tip's
//     ancestors. That is what a rebase leaves behind.
//
// A pull request's pushes are ordered in the same way.

import (
	"cmp"
	"slices"
)

// A commit is a row of that table.
type commit struct {
	id               int64
	hash             string
	committed        int64 // in seconds
	seen             int64 // in milliseconds
	push             push
	position         int64
	dropped          bool
	bases, ancestors words

	parents []*commit // all its known ancestors, as far as it names them
	rank    *rank
}

// A push is when a commit became the tip. Either part may be unknown, and 0.
type push struct{ time, job int64 }

// compare returns 0 if the order of two pushes is not known.
func (p push) compare(q push) int {
	switch {
	case p.time != 0 && q.time != 0 && p.time != q.time:
		return cmp.Compare(p.time, q.time)
	case p.job != 0 && q.job != 0:
		return cmp.Compare(p.job, q.job)
	}
	return 0
}

// wasPushedBefore also knows that a commit is pushed before it is uploaded.
func (c *commit) wasPushedBefore(p push) bool {
	return cmp.Or(c.push.compare(p), push{time: c.seen}.compare(p)) < 0
}

// A rank is a commit's time and arrival, unless a parent's rank is higher.
// Then it is one step below that.
type rank struct{ time, arrival, depth int64 }

func (r *rank) compare(other *rank) int {
	return cmp.Or(cmp.Compare(r.time, other.time), cmp.Compare(r.arrival, other.arrival), cmp.Compare(r.depth, other.depth))
}

func (c *commit) ranked() *rank {
	if c.rank == nil {
		c.rank = &rank{time: c.committed, arrival: c.id} // first, in case uploads claim a cycle
		for _, parent := range c.parents {
			if r := parent.ranked(); r.compare(c.rank) >= 0 {
				c.rank = &rank{r.time, r.arrival, r.depth + 1}
			}
		}
	}
	return c.rank
}

// perSecond spaces positions, so that a late commit mostly fits between others.
const perSecond = 1_000_000

// arrange sorts commits, the oldest first, and sets their positions and
// whether they are dropped. One that was dropped stays so unless the tip
// descends from it, since the evidence may be among older commits than these.
func arrange(commits []*commit) {
	byHash := map[string]*commit{}
	for _, c := range commits {
		byHash[c.hash] = c
	}
	for _, c := range commits {
		c.parents, c.rank = nil, nil
		for _, hash := range slices.Concat(c.ancestors, c.bases) {
			if parent := byHash[hash]; parent != nil && parent != c {
				c.parents = append(c.parents, parent)
			}
		}
	}
	slices.SortFunc(commits, func(a, b *commit) int { return cmp.Or(a.ranked().compare(b.ranked()), cmp.Compare(a.id, b.id)) })

	var tip *commit
	var latest push
	for i, c := range commits {
		if i > 0 {
			c.position = max(c.position, commits[i-1].position+1)
		}
		if c.dropped = c.dropped || c.wasPushedBefore(latest); !c.dropped {
			if tip = c; c.push != (push{}) {
				latest = c.push
			}
		}
	}
	if tip != nil {
		dropSideLines(commits, tip)
	}
}

func dropSideLines(commits []*commit, tip *commit) {
	isAncestor, isFirstParent := map[*commit]bool{tip: true}, map[string]bool{tip.hash: true}
	for _, c := range slices.Backward(commits) {
		if isFirstParent[c.hash] {
			for _, hash := range c.ancestors {
				isFirstParent[hash] = true
			}
		}
		for _, parent := range c.parents {
			isAncestor[parent] = isAncestor[parent] || isAncestor[c]
		}
	}
	for _, c := range commits {
		growsOut := slices.ContainsFunc(slices.Concat(c.ancestors, c.bases), func(hash string) bool { return isFirstParent[hash] })
		followsDropped := slices.ContainsFunc(c.parents, func(parent *commit) bool { return parent.dropped })
		c.dropped = !isAncestor[c] && (c.dropped || growsOut || followsDropped)
	}
}
