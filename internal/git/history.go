package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// CommitInfo is what a commit object says, also at the edge of a shallow clone.
type CommitInfo struct {
	Tree    string
	Parents []string
	Time    time.Time
}

// Describe reads a commit.
func (r *Repo) Describe(commit string) (CommitInfo, error) {
	data, err := r.readBlob(commit)
	if err != nil {
		return CommitInfo{}, err
	}
	var info CommitInfo
	header, _, _ := strings.Cut(string(data), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			info.Tree = value
		case "parent":
			info.Parents = append(info.Parents, value)
		case "committer":
			if fields := strings.Fields(value); len(fields) >= 2 {
				seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 64)
				info.Time = time.Unix(seconds, 0).UTC()
			}
		}
	}
	return info, nil
}

// Resolve returns the commit that a revision names here, or "".
func (r *Repo) Resolve(ctx context.Context, revision string) string {
	commit, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil || !IsObjectID(commit) {
		return ""
	}
	return commit
}

// IsObjectID reports whether text is a whole object id.
func IsObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Branch returns the name of the branch that is checked out, or "".
func (r *Repo) Branch(ctx context.Context) string {
	ref, _ := r.Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

// MergeHeads returns the commits that are being merged into HEAD.
func (r *Repo) MergeHeads() []string {
	data, _ := os.ReadFile(filepath.Join(r.gitDir, "MERGE_HEAD"))
	return slices.DeleteFunc(strings.Fields(string(data)), func(id string) bool { return !IsObjectID(id) })
}

// HasStaged reports whether the index differs from a commit.
func (r *Repo) HasStaged(ctx context.Context, commit string) bool {
	_, err := run(r.command(ctx, []string{"GIT_INDEX_FILE=" + r.index}, "diff-index", "--cached", "--quiet", commit, "--"), nil)
	return err != nil
}

// HasEdits reports whether any tracked file differs from a commit, in the index
// or in the work tree.
func (r *Repo) HasEdits(ctx context.Context, commit string) bool {
	// Unlike diff-index, this reads a file of which only the time has changed.
	modified, _ := run(r.command(ctx, []string{"GIT_INDEX_FILE=" + r.index}, "ls-files", "--modified"), nil)
	return len(modified) > 0 || r.HasStaged(ctx, commit)
}

// IsAncestor reports whether a commit is another or lies in its history.
func (r *Repo) IsAncestor(ctx context.Context, commit, of string) bool {
	_, err := r.Run(ctx, "merge-base", "--is-ancestor", commit, of)
	return err == nil
}

// MergeBases returns the best common ancestors of one commit and the merge of
// the others. It deepens a shallow clone until no better one can be hidden.
func (r *Repo) MergeBases(ctx context.Context, one string, others ...string) ([]string, error) {
	if slices.Contains(others, one) {
		return []string{one}, nil
	}
	tips := append([]string{one}, others...)
	for step := 0; ; step++ {
		out, _ := r.Run(ctx, append([]string{"merge-base", "--all"}, tips...)...) // fails if there is none
		bases := strings.Fields(out)
		if ctx.Err() != nil || !r.IsShallow() || len(bases) > 0 && r.isSettled(ctx, tips, bases) {
			return bases, ctx.Err()
		}
		if err := r.Deepen(ctx, step, tips...); err != nil {
			if len(bases) > 0 {
				return bases, nil
			}
			return nil, fmt.Errorf("this shallow clone does not reach the merge base and cannot be deepened: %w; clone with full history (fetch-depth: 0)", err)
		}
	}
}

// isSettled reports whether the history between the tips and their merge
// bases is whole.
func (r *Repo) isSettled(ctx context.Context, tips, bases []string) bool {
	if slices.Contains(tips, bases[0]) && len(tips) == 2 {
		return true
	}
	between, err := r.Run(ctx, slices.Concat([]string{"rev-list"}, tips, []string{"--not"}, bases)...)
	return err == nil && !slices.ContainsFunc(r.shallowEdge(), func(edge string) bool { return strings.Contains(between, edge) })
}

// IsShallow reports whether the clone lacks some history.
func (r *Repo) IsShallow() bool { return len(r.shallowEdge()) > 0 }

func (r *Repo) shallowEdge() []string {
	common := r.gitDir
	if link, err := os.ReadFile(filepath.Join(r.gitDir, "commondir")); err == nil {
		if common = strings.TrimSpace(string(link)); !filepath.IsAbs(common) {
			common = filepath.Join(r.gitDir, common)
		}
	}
	data, _ := os.ReadFile(filepath.Join(common, "shallow"))
	return strings.Fields(string(data))
}
