package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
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
	moved.Excerpts = files.moveExcerpts(result.Excerpts)
	// Old findings are only counted from here on, so their places stay.
	return &moved, nil
}

// pathsOf returns the files of the places that a pull request shows.
func pathsOf(result *diffgate.Result) map[string]bool {
	paths := map[string]bool{}
	for _, f := range result.Findings {
		if f.State == diffgate.StateNew {
			paths[f.Path], paths[causeOf(&f).Path] = true, true
			for _, step := range f.Trace {
				paths[step.Path] = true
			}
		}
	}
	for _, p := range result.Problems {
		paths[p.Path] = true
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
	var exact bool
	if f.Path, f.Line, exact = files.move(f.Path, f.Line); !exact {
		f.Column = 0
	}
	if f.EndLine = endLine; !exact || !exactEnd {
		f.EndLine, f.EndColumn = 0, 0
	}
	if f.Cause != nil {
		f.Cause = new(*f.Cause)
		f.Cause.Path, f.Cause.Line, _ = files.move(f.Cause.Path, f.Cause.Line)
	}
	f.Trace = slices.Clone(f.Trace)
	for i, step := range f.Trace {
		f.Trace[i].Path, f.Trace[i].Line, _ = files.move(step.Path, step.Line)
	}
}

// moveExcerpts renumbers rows, and drops those that the head lacks.
func (files fileMaps) moveExcerpts(excerpts []diffgate.Excerpt) []diffgate.Excerpt {
	moved := make([]diffgate.Excerpt, len(excerpts))
	for i, excerpt := range excerpts {
		moved[i].OldPath = excerpt.OldPath
		moved[i].Path, _, _ = files.move(excerpt.Path, 0)
		dropped := false
		for _, row := range excerpt.Rows {
			var exact bool
			if _, row.New, exact = files.move(excerpt.Path, row.New); exact {
				row.Gap = row.Gap || dropped
				moved[i].Rows = append(moved[i].Rows, row)
			}
			dropped = !exact
		}
	}
	slices.SortStableFunc(moved, func(a, b diffgate.Excerpt) int { return strings.Compare(a.Path, b.Path) })
	return moved
}
