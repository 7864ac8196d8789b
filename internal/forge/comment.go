package forge

import (
	"context"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/diffgate"
)

// PublishComment writes the job's one summary comment, or edits it in place.
// A pull request with nothing to report gets none.
func (c *Client) PublishComment(ctx context.Context, number int, report *Report) error {
	marker := "<!-- diffgate summary " + report.scope() + " -->\n"
	body := marker + report.Summary(maxBody-len(marker))
	if err := c.retry(ctx, func() error { return c.comment(ctx, number, marker, body, worthAComment(report.Result)) }); err != nil {
		return failed("write the summary comment", err)
	}
	return nil
}

func (c *Client) comment(ctx context.Context, number int, marker, body string, worthwhile bool) error {
	ours, err := c.commentsWith(ctx, number, marker)
	if err == nil && len(ours) == 0 && worthwhile {
		if _, _, err := c.api.Issues.CreateComment(ctx, c.owner, c.repo, number, &gh.IssueComment{Body: &body}); err != nil {
			return err
		}
		ours, err = c.commentsWith(ctx, number, marker) // a job of the same name may have posted meanwhile
	}
	if err != nil || len(ours) == 0 {
		return err
	}
	for _, repeat := range ours[1:] {
		if _, err := c.api.Issues.DeleteComment(ctx, c.owner, c.repo, repeat.GetID()); err != nil && status(err) != http.StatusNotFound {
			return err
		}
	}
	if strings.TrimSpace(ours[0].GetBody()) != strings.TrimSpace(body) {
		_, _, err = c.api.Issues.EditComment(ctx, c.owner, c.repo, ours[0].GetID(), &gh.IssueComment{Body: &body})
	}
	return err
}

func worthAComment(result *diffgate.Result) bool {
	return result.Verdict != diffgate.VerdictPass || len(result.Findings) > result.Count(diffgate.StateExisting) ||
		len(result.Notices)+len(result.Problems) > 0 || result.Coverage.Shortfall() != ""
}

// commentsWith returns our comments that open with a marker, the oldest first.
func (c *Client) commentsWith(ctx context.Context, number int, marker string) (found []*gh.IssueComment, _ error) {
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
			if ours, err := c.wrote(ctx, comment.User); err != nil {
				return nil, err
			} else if ours {
				found = append(found, comment)
			}
		}
	}
	return found, nil
}
