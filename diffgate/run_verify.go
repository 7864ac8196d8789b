package diffgate

// A fix is verified when the tree with it compiles, loses the finding and gains
// none. Fixes are tried in batches, since most are sound and a trial costs about
// the same for one as for many. A batch that fails is split: by the files in
// which something went wrong if that tells them apart, else in halves.

import (
	"context"
	"maps"
	"slices"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/edit"
	"github.com/diffgate/diffgate/internal/workspace"
)

// A candidate is one of a finding's suggested fixes.
type candidate struct {
	*trialCase
	choice int
}

func (c candidate) fix() Fix { return c.Fixes[c.choice] }

type verifier struct {
	*session
	together bool // all that are verified must also hold at once
	verified []candidate
	next     []candidate // for a later batch
}

// verifyFixes returns the first sound fix of each finding that has one. With
// together set they are sound as a whole too, and those that overlap are left out.
func (s *session) verifyFixes(ctx context.Context, cases []*trialCase, together bool) []candidate {
	v := &verifier{session: s, together: together}
	for _, c := range cases {
		v.enqueue(candidate{trialCase: c})
	}
	for len(v.next) > 0 && ctx.Err() == nil {
		v.settle(ctx, v.takeBatch())
	}
	return v.verified
}

// enqueue adds a candidate or, if it cannot even be applied, its next alternative.
func (v *verifier) enqueue(c candidate) {
	for ; c.choice < len(c.Fixes); c.choice++ {
		if v.isApplicable(c.fix()) {
			v.next = append(v.next, c)
			return
		}
	}
}

func (v *verifier) isApplicable(fix Fix) bool {
	isForeign := func(e Edit) bool {
		file, exists := v.head.Lookup(e.Path)
		return !exists || file.Path != e.Path || file.Ignored || workspace.OmissionOf(v.head, e.Path).HidesFindings()
	}
	if len(fix.Edits) == 0 || slices.ContainsFunc(fix.Edits, isForeign) {
		return false
	}
	_, err := applyFixes(v.head, fix.Edits)
	return err == nil
}

// takeBatch takes from the queue as many as do not overlap.
func (v *verifier) takeBatch() (batch []candidate) {
	fixed, taken := editsByPath{}, editsByPath{}
	if v.together {
		fixed.add(v.verified...)
	}
	queue := v.next
	v.next = nil
	for _, c := range queue {
		switch {
		case fixed.overlaps(c):
		case taken.overlaps(c):
			v.next = append(v.next, c)
		default:
			taken.add(c)
			batch = append(batch, c)
		}
	}
	return batch
}

func (v *verifier) settle(ctx context.Context, batch []candidate) {
	if len(batch) == 0 || ctx.Err() != nil {
		return
	}
	a, err := v.try(ctx, batch)
	if err != nil {
		v.logf("fixes could not be checked: %v", err)
		return
	}
	blamed := map[string]bool{}
	for _, failure := range a.failures {
		blamed[failure.Path] = true
	}
	for _, f := range a.Gained {
		blamed[f.Path] = true
	}
	effective, idle := split(batch, func(c candidate) bool { return a.Lost[c.ID] })
	switch {
	case len(blamed) == 0 && len(idle) == 0:
		v.verified = append(v.verified, batch...)
	case len(blamed) == 0:
		v.reject("the finding stays", idle...)
		v.settle(ctx, effective)
	case len(batch) == 1 && len(a.failures) > 0:
		v.reject(a.failures[0].Message, batch...)
	case len(batch) == 1:
		v.reject("it brings "+a.Gained[0].QualifiedRule(), batch...)
	default:
		for _, part := range divide(batch, blamed) {
			v.settle(ctx, part)
		}
	}
}

// divide splits a batch of several into smaller ones.
func divide(batch []candidate, blamed map[string]bool) [][]candidate {
	suspect, rest := split(batch, func(c candidate) bool {
		return slices.ContainsFunc(c.fix().Edits, func(e Edit) bool { return blamed[e.Path] })
	})
	if len(suspect) > 0 && len(rest) > 0 {
		return [][]candidate{rest, suspect}
	}
	return [][]candidate{batch[:len(batch)/2], batch[len(batch)/2:]}
}

func (v *verifier) reject(why string, candidates ...candidate) {
	for _, c := range candidates {
		v.logf("%s: the fix %q is not offered: %s", c.Position(), c.fix().Message, why)
		v.enqueue(candidate{c.trialCase, c.choice + 1})
	}
}

func (v *verifier) try(ctx context.Context, batch []candidate) (answer, error) {
	applied := batch
	if v.together {
		applied = slices.Concat(v.verified, batch)
	}
	edits, err := applyFixes(v.head, editsOf(applied))
	if err != nil {
		return answer{}, err
	}
	var changes []git.Change
	for _, e := range edits {
		changes = append(changes, git.Change{Old: e.Path, New: e.Path})
	}
	var cases []*trialCase
	for _, c := range batch {
		cases = append(cases, c.trialCase)
	}
	return v.newTrial(edits, changes).ask(ctx, cases, true)
}

// applyFixes returns the files of a tree that some edits change.
func applyFixes(tree *Tree, edits []Edit) (files []workspace.Edit, err error) {
	byPath := editsByPath{}
	for _, e := range edits {
		byPath[e.Path] = append(byPath[e.Path], e)
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		data, err := tree.Read(path)
		if err == nil {
			data, err = edit.Apply(data, byPath[path])
		}
		if err != nil {
			return nil, err
		}
		files = append(files, workspace.Edit{Path: path, Data: data})
	}
	return files, nil
}

func editsOf(candidates []candidate) (edits []Edit) {
	for _, c := range candidates {
		edits = append(edits, c.fix().Edits...)
	}
	return edits
}

type editsByPath map[string][]Edit

func (m editsByPath) add(candidates ...candidate) {
	for _, e := range editsOf(candidates) {
		m[e.Path] = append(m[e.Path], e)
	}
}

func (m editsByPath) overlaps(c candidate) bool {
	return slices.ContainsFunc(c.fix().Edits, func(e Edit) bool {
		return slices.ContainsFunc(m[e.Path], func(other Edit) bool { return edit.Conflict(e, other) })
	})
}

func split(batch []candidate, holds func(candidate) bool) (yes, no []candidate) {
	for _, c := range batch {
		if holds(c) {
			yes = append(yes, c)
		} else {
			no = append(no, c)
		}
	}
	return yes, no
}
