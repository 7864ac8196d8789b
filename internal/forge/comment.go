package forge

import (
	"context"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/diffgate"
)

// PublishComment writes the job's one summary comment, or edits it in place.
// A pull request with nothing to report gets none.
func (c *Client) PublishComment(ctx context.Context, number int, report *Report) error {
	marker := "<!-- diffgate summary " + report.scope() + " -->\n"
	body := marker + report.Summary(maxBody-len(marker))
	err := c.retry(ctx, func() error {
		existing, err := c.findComment(ctx, number, marker)
		switch {
		case err != nil:
		case existing == nil && worthAComment(report.Result):
			_, _, err = c.api.Issues.CreateComment(ctx, c.owner, c.repo, number, &gh.IssueComment{Body: &body})
		case existing != nil && strings.TrimSpace(existing.GetBody()) != strings.TrimSpace(body):
			_, _, err = c.api.Issues.EditComment(ctx, c.owner, c.repo, existing.GetID(), &gh.IssueComment{Body: &body})
		}
		return err
	})
	if err != nil {
		return failed("write the summary comment", err)
	}
	return nil
}

func worthAComment(result *diffgate.Result) bool {
	return result.Verdict != diffgate.VerdictPass || len(result.Findings) > result.Count(diffgate.StateExisting) ||
		len(result.Notices)+len(result.Problems) > 0
}

func (c *Client) findComment(ctx context.Context, number int, marker string) (*gh.IssueComment, error) {
	list := func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.repo, number, &gh.IssueListCommentsOptions{ListOptions: page})
	}
	for comments, err := range pages(ctx, c, list) {
		if err != nil {
			return nil, err
		}
		for _, comment := range comments {
			if !strings.HasPrefix(comment.GetBody(), strings.TrimSpace(marker)) {
				continue
			}
			if ours, err := c.wrote(ctx, comment.User); ours || err != nil {
				return comment, err
			}
		}
	}
	return nil, nil
}
