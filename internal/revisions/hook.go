package revisions

import (
	"cmp"
	"os"
	"strings"

	"github.com/diffgate/diffgate/internal/git"
)

// automaticMergeHeads serves the pre-merge-commit hook, which runs before
// MERGE_HEAD is written.
func automaticMergeHeads() (commits []string) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if id, ok := strings.CutPrefix(name, "GITHEAD_"); ok && git.IsObjectID(id) {
			commits = append(commits, id)
		}
	}
	return commits
}

// heedPreCommit covers the runs of the pre-commit framework in which the index
// is not what is to be judged, and would pass as an empty change.
func (c *chooser) heedPreCommit(request Request) (_ Request, note string) {
	from, to := os.Getenv("PRE_COMMIT_FROM_REF"), os.Getenv("PRE_COMMIT_TO_REF")
	switch {
	case request.Base != "" || request.Head != "":
	case from != "" && to != "":
		return Request{Base: from, Head: to}, ""
	case os.Getenv("PRE_COMMIT_REMOTE_NAME") != "":
		return Request{Head: cmp.Or(os.Getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD")}, ""
	case request.Staged && os.Getenv("PRE_COMMIT") != "" && os.Getenv("GIT_INDEX_FILE") == "" && c.head != "" && !c.HasStaged(c.ctx, c.head):
		return Request{}, "; nothing is staged"
	}
	return request, ""
}

// sincePush compares with what a branch was before a push. After a rebase or a
// merge, what came with the default branch is not the pusher's either.
func (c *chooser) sincePush(before string) (Base, error) {
	base, err := c.forkFromNamed(before, "where the pushed commits start")
	if main, ok := c.remoteDefault(); ok && err == nil && main.commit != c.head {
		if commit := c.Resolve(c.ctx, before); commit != "" {
			if bases, err := c.MergeBases(c.ctx, c.head, commit, main.commit); err == nil && len(bases) > 0 && bases[0] != c.head {
				base.Commits = bases
			}
		}
	}
	return base, err
}
