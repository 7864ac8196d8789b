package hunks

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/tool/scratch"
)

// Texts are the two versions of a file.
type Texts struct{ Old, New string }

// Compare returns git's histogram diff of each pair of texts.
//
// One git process compares two scratch folders of numbered files. No
// attribute, setting or file name of a repository takes part that way, and the
// texts may be decoded or derived ones.
func Compare(ctx context.Context, pairs []Texts) ([]Diff, error) {
	diffs := make([]Diff, len(pairs))
	var area scratch.Area
	defer area.Remove()
	dir := ""
	for i, pair := range pairs {
		before, after := withLastLineEnd(pair.Old), withLastLineEnd(pair.New)
		switch {
		case before == after:
		case before == "" || after == "":
			diffs[i] = Diff{{Old: Span{1, 1 + strings.Count(before, "\n")}, New: Span{1, 1 + strings.Count(after, "\n")}}}
		default:
			var err error
			if dir == "" {
				if dir, err = area.Dir(); err != nil {
					return nil, err
				}
			}
			if err := cmp.Or(write(dir, "a", i, before), write(dir, "b", i, after)); err != nil {
				return nil, fmt.Errorf("cannot compare files: %w; free some space or point TMPDIR elsewhere", err)
			}
		}
	}
	if dir == "" {
		return diffs, nil
	}
	patch, err := diffFolders(ctx, dir)
	if err != nil {
		return nil, err
	}
	return diffs, parse(patch, diffs)
}

func withLastLineEnd(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func write(dir, side string, index int, text string) error {
	if err := os.MkdirAll(filepath.Join(dir, side), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, side, strconv.Itoa(index)), []byte(text), 0o600)
}

func diffFolders(ctx context.Context, dir string) ([]byte, error) {
	// The parser can lose hunks that have no context, hence one line of it.
	out, err := tool.Command{
		Args: []string{"git", "-c", "core.attributesFile=" + os.DevNull, "diff", "--no-index", "--text", "--no-color", "--no-ext-diff", "--no-textconv",
			"--no-renames", "--histogram", "--indent-heuristic", "--unified=1", "--no-prefix", "a", "b"},
		Dir: dir,
		Env: []string{"GIT_DIR=" + os.DevNull, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
			"HOME=" + dir, "XDG_CONFIG_HOME=" + dir, "GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=", "GIT_DIFF_OPTS=", "LC_ALL=C"},
	}.Run(ctx)
	if err == nil && (out.ExitCode != 1 || len(out.Stdout) == 0) {
		err = fmt.Errorf("git diff ended with status %d: %s", out.ExitCode, bytes.TrimSpace(out.Stderr))
	}
	return out.Stdout, err
}

// parse puts the hunks of each numbered file of the patch into diffs.
func parse(patch []byte, diffs []Diff) error {
	files, err := diff.ParseMultiFileDiff(patch)
	if err != nil {
		return fmt.Errorf("cannot read git's diff: %w", err)
	}
	for _, file := range files {
		index, err := strconv.Atoi(path.Base(file.NewName))
		if err != nil || index < 0 || index >= len(diffs) {
			return fmt.Errorf("cannot read git's diff: it names the unknown file %q", file.NewName)
		}
		for _, hunk := range file.Hunks {
			if diffs[index], err = appendRuns(diffs[index], hunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendRuns adds the runs of changed lines in one of git's hunks.
func appendRuns(d Diff, hunk *diff.Hunk) (Diff, error) {
	before, after, inRun := int(hunk.OrigStartLine), int(hunk.NewStartLine), false
	for line := range bytes.Lines(hunk.Body) {
		changed := line[0] == '-' || line[0] == '+'
		if changed && !inRun {
			d = append(d, Hunk{Old: Span{Start: before}, New: Span{Start: after}})
		}
		if line[0] != '+' {
			before++
		}
		if line[0] != '-' {
			after++
		}
		if inRun = changed; inRun {
			d[len(d)-1].Old.End, d[len(d)-1].New.End = before, after
		}
	}
	if before != int(hunk.OrigStartLine+hunk.OrigLines) || after != int(hunk.NewStartLine+hunk.NewLines) {
		return nil, fmt.Errorf("cannot read git's diff: the hunk at line %d is not as long as it says", hunk.NewStartLine)
	}
	return d, nil
}
