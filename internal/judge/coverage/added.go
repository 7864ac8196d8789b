package coverage

import (
	"context"

	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/hunks"
	"github.com/diffgate/diffgate/internal/judge/source"
)

// AddedLines returns, for each of some changed files, the lines of code that
// the change adds: those that are neither blank nor only a comment.
func AddedLines(ctx context.Context, files *diff.Files, paths []string) (map[string][]int, error) {
	texts := make([]hunks.Texts, len(paths))
	for i, path := range paths {
		var err error
		if texts[i], err = files.Texts(path); err != nil {
			return nil, err
		}
	}
	diffs, err := hunks.Compare(ctx, texts)
	if err != nil {
		return nil, err
	}
	added := make(map[string][]int, len(paths))
	for i, path := range paths {
		isCode := source.CodeLines(path, texts[i].New)
		var lines []int
		for _, hunk := range diffs[i] {
			for line := hunk.New.Start; line < hunk.New.End; line++ {
				if isCode[line] {
					lines = append(lines, line)
				}
			}
		}
		added[path] = lines
	}
	return added, nil
}
