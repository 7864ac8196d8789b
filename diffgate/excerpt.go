package diffgate

import (
	"cmp"
	"slices"
	"sort"
)

// An Excerpt holds the lines of one file's diff that lie around findings,
// their causes and the steps of their traces.
type Excerpt struct {
	Path    string `json:"path"`               // in the head; in the base for a deleted file
	OldPath string `json:"old_path,omitempty"` // set if the file was renamed
	Rows    []Row  `json:"rows"`               // in the diff's order, with gaps
}

// A Row is one line of a diff: added if Old is 0, removed if New is 0.
type Row struct {
	Old  int    `json:"old,omitempty"`
	New  int    `json:"new,omitempty"`
	Text string `json:"text"`          // valid UTF-8, without the line end; a very long line is cut
	Gap  bool   `json:"gap,omitempty"` // rows were left out before this one
}

// Side returns the side on which the finding and its trace are placed.
func (f *Finding) Side() Side {
	if f.State == StateFixed {
		return SideBase
	}
	return SideHead
}

// Rows returns the row of a line with up to radius adjoining rows before and
// after it, and that row's index among them. It returns nil if the result
// holds no such line.
func (r *Result) Rows(side Side, path string, line, radius int) (rows []Row, at int) {
	excerpt := r.excerpt(side, path)
	if excerpt == nil || line <= 0 {
		return nil, 0
	}
	rows = excerpt.Rows
	number := func(row Row) int {
		if side == SideBase {
			return row.Old
		}
		return row.New
	}
	// Rows of the other side have no number here, and take that of the next.
	at = sort.Search(len(rows), func(i int) bool {
		next := slices.IndexFunc(rows[i:], func(row Row) bool { return number(row) > 0 })
		return next < 0 || number(rows[i+next]) >= line
	})
	for at < len(rows) && number(rows[at]) == 0 {
		at++
	}
	if at == len(rows) || number(rows[at]) != line {
		return nil, 0
	}
	from, to := at, at+1
	for from > 0 && at-from < radius && !rows[from].Gap {
		from--
	}
	for to < len(rows) && to-at <= radius && !rows[to].Gap {
		to++
	}
	return rows[from:to], at - from
}

func (r *Result) excerpt(side Side, path string) *Excerpt {
	i, found := slices.BinarySearchFunc(r.Excerpts, path, func(e Excerpt, path string) int {
		return cmp.Compare(e.Path, path)
	})
	if !found && side == SideBase {
		i = slices.IndexFunc(r.Excerpts, func(e Excerpt) bool { return e.OldPath == path })
		found = i >= 0
	}
	if !found {
		return nil
	}
	return &r.Excerpts[i]
}

// Hunk returns the changed rows at a place of a cause: all of a deleted file
// for line 0. Where a long hunk was cut, the next row has Gap set.
func (r *Result) Hunk(place Place) []Row {
	excerpt := r.excerpt(SideHead, place.Path)
	if excerpt == nil {
		return nil
	}
	at := slices.IndexFunc(excerpt.Rows, func(row Row) bool { return row.New == place.Line })
	if at < 0 || place.Line == 0 && slices.ContainsFunc(excerpt.Rows, func(row Row) bool { return row.New != 0 }) {
		return nil
	}
	from, to := hunkAt(excerpt.Rows, at)
	return excerpt.Rows[from:to]
}

// hunkAt returns the range of changed rows at a cause's row. That row is an
// added one, or else follows a deletion or, at a file's end, precedes one.
func hunkAt(rows []Row, at int) (from, to int) {
	isChanged := func(i int) bool { return i >= 0 && i < len(rows) && (rows[i].Old == 0 || rows[i].New == 0) }
	switch {
	case isChanged(at):
	case isChanged(at - 1):
		at--
	default:
		at++
	}
	if !isChanged(at) {
		return 0, 0
	}
	for from = at; isChanged(from - 1); {
		from--
	}
	for to = at; isChanged(to); {
		to++
	}
	return from, to
}
