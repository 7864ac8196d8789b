package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A Change is a file that differs between two snapshots.
type Change struct {
	Old string `json:"old,omitempty"` // empty if it was added
	New string `json:"new,omitempty"` // empty if it was deleted
}

// Changes lists the files that differ, with renames detected.
func Changes(ctx context.Context, base, head *Snapshot) ([]Change, error) {
	var changes []Change
	added, deleted := map[string]bool{}, map[string]bool{}
	for before, after := base.Entries, head.Entries; len(before)+len(after) > 0; {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Path < after[0].Path:
			deleted[before[0].Path], before = true, before[1:]
		case len(before) == 0 || after[0].Path < before[0].Path:
			added[after[0].Path], after = true, after[1:]
		default:
			if before[0].ID != after[0].ID || before[0].mode != after[0].mode {
				changes = append(changes, Change{before[0].Path, after[0].Path})
			}
			before, after = before[1:], after[1:]
		}
	}
	if len(added) > 0 && len(deleted) > 0 {
		// The limit bounds the search among edited renames, which is quadratic.
		out, err := run(head.repo.command(ctx, nil, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "-l10000",
			"--diff-filter=R", "--no-ext-diff", "--no-textconv", base.Tree, head.Tree), nil)
		if err != nil {
			return nil, err
		}
		for rename := range slices.Chunk(records(out), 3) {
			if from, to := rename[1], rename[2]; deleted[from] && added[to] {
				changes = append(changes, Change{from, to})
				delete(deleted, from)
				delete(added, to)
			}
		}
	}
	for name := range added {
		changes = append(changes, Change{New: name})
	}
	for name := range deleted {
		changes = append(changes, Change{Old: name})
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path(), b.Path()) })
	return changes, nil
}

// Path returns the file's name in the head, or in the base if it was deleted.
func (c Change) Path() string { return cmp.Or(c.New, c.Old) }

// Additions lists the files that one tree adds to another, and reports whether
// that is all that differs.
func (r *Repo) Additions(ctx context.Context, from, to string) (added []string, isAll bool) {
	out, err := run(r.command(ctx, nil, "diff-tree", "-r", "-z", "--name-status", "--no-renames", from, to), nil)
	for change := range slices.Chunk(records(out), 2) {
		if change[0] != "A" {
			return nil, false
		}
		added = append(added, change[1])
	}
	return added, err == nil
}
