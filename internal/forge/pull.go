package forge

import (
	"context"
	"fmt"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/internal/cienv"
)

// PullHead returns the commit at the head of a pull request now.
func (c *Client) PullHead(ctx context.Context, number int) (string, error) {
	var pull *gh.PullRequest
	err := c.retry(ctx, func() (err error) {
		pull, _, err = c.api.PullRequests.Get(ctx, c.owner, c.repo, number)
		return err
	})
	if err != nil {
		return "", failed(fmt.Sprintf("read pull request %d", number), err)
	}
	return pull.GetHead().GetSHA(), nil
}

// PullOfRun returns the open pull request whose head a finished workflow run
// analysed, or 0 if there is none by now. It goes by the event alone, which,
// unlike the run's artifacts, a fork cannot forge.
func (c *Client) PullOfRun(ctx context.Context, event *cienv.Event) (int, error) {
	run := event.WorkflowRun
	owner, _, _ := strings.Cut(run.HeadRepository.FullName, "/")
	list := func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return c.api.PullRequests.List(ctx, c.owner, c.repo,
			&gh.PullRequestListOptions{State: "open", Head: owner + ":" + run.HeadBranch, ListOptions: page})
	}
	for pulls, err := range pages(ctx, c, list) {
		if err != nil {
			return 0, failed("find the run's pull request", err)
		}
		for _, pull := range pulls {
			if head := pull.GetHead(); head.GetSHA() == run.HeadSHA && head.GetRepo().GetFullName() == run.HeadRepository.FullName {
				return pull.GetNumber(), nil
			}
		}
	}
	return 0, nil
}
