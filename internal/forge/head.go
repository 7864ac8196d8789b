package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/forge/markdown"
	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/hunks"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// OnHead takes the result for a pull request's test merge and returns a copy
// whose places are those of the pull request's own head, the merge's second
// parent, which is what GitHub shows. A line that only the merge has moves to
// where the head would have it.
func OnHead(ctx context.Context, repo *git.Repo, result *diffgate.Result) (*diffgate.Result, error) {
	merge, err := repo.Describe(result.Head.Commit)
	if err != nil {
		return nil, err
	}
	if len(merge.Parents) != 2 {
		return nil, fmt.Errorf("commit %.12s is not a pull request's merge", result.Head.Commit)
	}
	var files fileMaps
	if paths := pathsOf(result); len(paths) > 0 {
		if files, err = compare(ctx, repo, result.Head.Commit, merge.Parents[1], paths); err != nil {
			return nil, err
		}
	}
	moved := *result
	moved.Head = diffgate.Revision{Commit: merge.Parents[1], Source: diffgate.SourceCommit}
	moved.Part = nil
	moved.Findings, moved.Problems = slices.Clone(result.Findings), slices.Clone(result.Problems)
	for i := range moved.Findings {
		if f := &moved.Findings[i]; f.State == diffgate.StateNew {
			files.moveFinding(f)
		}
	}
	for i := range moved.Problems {
		if p := &moved.Problems[i]; p.Side != diffgate.SideBase {
			p.Path, p.Line, _ = files.move(p.Path, p.Line)
		}
	}
	moved.Coverage = files.moveCoverage(result.Coverage)
	moved.Excerpts = files.moveExcerpts(result.Excerpts)
	// Old findings are only counted from here on, so their places stay.
	return &moved, nil
}

// OnHeadOfCheckout is [OnHead] in the repository of the current folder.
func OnHeadOfCheckout(ctx context.Context, result *diffgate.Result) (*diffgate.Result, error) {
	repo, err := cienv.GitAccess().Open(ctx, "")
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return OnHead(ctx, repo, result)
}

// pathsOf returns the files of the places that a pull request shows.
func pathsOf(result *diffgate.Result) map[string]bool {
	paths := map[string]bool{}
	for _, f := range result.Findings {
		if f.State == diffgate.StateNew {
			paths[f.Path] = true
			if f.Cause != nil {
				for _, place := range f.Cause.Places() {
					paths[place.Path] = true
				}
			}
			for _, fix := range f.Fixes {
				for _, edit := range fix.Edits {
					paths[edit.Path] = true
				}
			}
			for _, step := range f.Trace {
				paths[step.Path] = true
			}
		}
	}
	for _, p := range result.Problems {
		paths[p.Path] = true
	}
	for _, gap := range markdown.GapsOf(result) {
		paths[gap.Path] = true
	}
	return paths
}

// fileMaps holds, by path in the merge, the files that differ in the head.
type fileMaps map[string]fileMap

type fileMap struct {
	path  string
	diff  hunks.Diff
	lines int
}

func compare(ctx context.Context, repo *git.Repo, mergeID, headID string, paths map[string]bool) (fileMaps, error) {
	if err := repo.Obtain(ctx, headID); err != nil {
		return nil, err
	}
	merge, err := repo.Commit(ctx, mergeID)
	if err != nil {
		return nil, err
	}
	head, err := repo.Commit(ctx, headID)
	if err != nil {
		return nil, err
	}
	changes, err := git.Changes(ctx, merge, head)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return c.Old == "" || c.New == "" || !paths[c.Old] })
	texts := make([]hunks.Texts, len(changes))
	for i, change := range changes {
		before, err := merge.Read(merge.Entry(change.Old))
		if err != nil {
			return nil, err
		}
		after, err := head.Read(head.Entry(change.New))
		if err != nil {
			return nil, err
		}
		texts[i] = hunks.Texts{Old: decode.Text(before), New: decode.Text(after)}
	}
	diffs, err := hunks.Compare(ctx, texts)
	if err != nil {
		return nil, err
	}
	files := fileMaps{}
	for i, change := range changes {
		files[change.Old] = fileMap{change.New, diffs[i], strings.Count(strings.TrimSuffix(texts[i].New, "\n"), "\n") + 1}
	}
	return files, nil
}

// move returns a place in the head, and whether the very line is there.
func (files fileMaps) move(path string, line int) (_ string, _ int, exact bool) {
	file, differs := files[path]
	if !differs {
		return path, line, true
	}
	if line <= 0 {
		return file.path, line, true
	}
	line, hunk := file.diff.Map(line)
	if hunk >= 0 {
		line = file.diff[hunk].New.Start
	}
	return file.path, min(line, file.lines), hunk < 0
}

func (files fileMaps) moveFinding(f *diffgate.Finding) {
	_, endLine, exactEnd := files.move(f.Path, f.EndLine)
	path, line, exact := files.move(f.Path, f.Line)
	f.Path, f.Line, f.EndLine = path, line, endLine
	if !exact {
		f.Column = 0
	}
	if !exact || !exactEnd {
		f.EndLine, f.EndColumn = 0, 0
	}
	if f.Cause != nil {
		f.Cause = files.moveCause(*f.Cause)
	}
	f.Fixes = files.moveFixes(f.Fixes)
	f.Trace = slices.Clone(f.Trace)
	for i, step := range f.Trace {
		f.Trace[i].Path, f.Trace[i].Line, _ = files.move(step.Path, step.Line)
	}
}

func (files fileMaps) moveCause(cause diffgate.Cause) *diffgate.Cause {
	places := cause.Places()
	for i, place := range places {
		places[i].Path, places[i].Line, _ = files.move(place.Path, place.Line)
	}
	cause.Path, cause.Line = places[0].Path, places[0].Line
	if cause.Also != nil {
		cause.Also = new(places[1:])
	}
	return &cause
}

// moveFixes drops a fix of lines that the head has in another form.
func (files fileMaps) moveFixes(fixes []diffgate.Fix) (moved []diffgate.Fix) {
	for _, fix := range fixes {
		fix.Edits = slices.Clone(fix.Edits)
		applies := true
		for i := range fix.Edits {
			applies = applies && files.moveEdit(&fix.Edits[i])
		}
		if applies {
			moved = append(moved, fix)
		}
	}
	return moved
}

func (files fileMaps) moveEdit(edit *diffgate.Edit) (exact bool) {
	path, line, _ := files.move(edit.Path, edit.Line)
	shift, last := line-edit.Line, edit.EndLine
	if edit.EndColumn == 1 && last > edit.Line {
		last-- // it ends with the line before
	}
	if _, differs := files[edit.Path]; differs {
		for n := edit.Line; n <= last; n++ {
			if _, to, same := files.move(edit.Path, n); !same || to != n+shift {
				return false
			}
		}
	}
	edit.Path, edit.Line, edit.EndLine = path, line, edit.EndLine+shift
	return true
}

func (files fileMaps) moveCoverage(coverage *diffgate.Coverage) *diffgate.Coverage {
	if coverage == nil {
		return nil
	}
	moved := *coverage
	moved.Gaps = slices.Clone(coverage.Gaps)
	for i, gap := range coverage.Gaps {
		moved.Gaps[i].Path, moved.Gaps[i].Line, _ = files.move(gap.Path, gap.Line)
		_, moved.Gaps[i].EndLine, _ = files.move(gap.Path, gap.EndLine)
	}
	return &moved
}

// moveExcerpts renumbers rows, and drops those that the head lacks.
func (files fileMaps) moveExcerpts(excerpts []diffgate.Excerpt) []diffgate.Excerpt {
	moved := make([]diffgate.Excerpt, len(excerpts))
	for i, excerpt := range excerpts {
		moved[i].OldPath = excerpt.OldPath
		moved[i].Path, _, _ = files.move(excerpt.Path, 0)
		dropped := false
		for _, row := range excerpt.Rows {
			_, line, exact := files.move(excerpt.Path, row.New)
			if exact {
				row.New, row.Gap = line, row.Gap || dropped
				moved[i].Rows = append(moved[i].Rows, row)
			}
			dropped = !exact
		}
	}
	slices.SortStableFunc(moved, func(a, b diffgate.Excerpt) int { return strings.Compare(a.Path, b.Path) })
	return moved
}
