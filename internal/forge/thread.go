package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
)

// A review comment opens with a hidden marker that names its finding, the job
// that answers for it, and whether it is open or fixed. Comments are matched
// by that marker alone, since a push moves and outdates their lines. Any job's
// comment keeps a finding from being posted again; only its own job marks it
// as fixed; and a job that still has the finding takes a fixed one over.
//
// Two jobs can both look, see no comment, and post. So each looks again after
// posting, when the later of them sees both, and deletes all but the oldest.

const (
	// maxOpenComments is how many findings of one job have a comment at a time.
	maxOpenComments = 30

	markerFormat = "<!-- diffgate finding %s %s %s -->"
	stateOpen    = "open"
	stateFixed   = "fixed"
)

// A thread is a review comment of ours.
type thread struct {
	id                    int64
	finding, scope, state string
	text                  string // after the marker
	answered              bool
}

func (t *thread) body() *string {
	return new(fmt.Sprintf(markerFormat, t.finding, t.scope, t.state) + "\n" + t.text)
}

// close folds the comment away under a line that says why.
func (t *thread) close(why string) {
	t.state = stateFixed
	t.text = fmt.Sprintf("%s\n\n<details><summary>The finding</summary>\n\n%s\n\n</details>\n",
		why, markdown.WithoutSuggestion(strings.TrimSpace(t.text)))
}

func openThread(report *Report, f *diffgate.Finding) *thread {
	return &thread{finding: identity(f), scope: report.scope(), state: stateOpen, text: markdown.Finding(report.Result, f)}
}

func identity(f *diffgate.Finding) string { return digest(f.QualifiedRule(), f.Fingerprint) }

// threads returns our comments, the oldest first.
func (c *Client) threads(ctx context.Context, number int) ([]*thread, error) {
	list := func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api.PullRequests.ListComments(ctx, c.owner, c.repo, number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	}
	var threads []*thread
	answered := map[int64]bool{}
	for comments, err := range pages(ctx, c, list) {
		if err != nil {
			return nil, err
		}
		for _, comment := range comments {
			answered[comment.GetInReplyTo()] = true
			marker, text, _ := strings.Cut(comment.GetBody(), "\n")
			t := &thread{id: comment.GetID(), text: text}
			if _, err := fmt.Sscanf(marker, markerFormat, &t.finding, &t.scope, &t.state); err != nil {
				continue
			}
			if ours, err := c.wrote(ctx, comment.User); err != nil {
				return nil, err
			} else if ours {
				threads = append(threads, t)
			}
		}
	}
	for _, t := range threads {
		t.answered = answered[t.id]
	}
	slices.SortFunc(threads, func(a, b *thread) int { return cmp.Compare(a.id, b.id) })
	return threads, nil
}

// deleteRepeats spares a comment that somebody has answered.
func (c *Client) deleteRepeats(ctx context.Context, oldestFirst []*thread) error {
	seen := map[string]bool{}
	for _, t := range oldestFirst {
		if seen[t.finding] && !t.answered {
			_, err := c.api.PullRequests.DeleteComment(ctx, c.owner, c.repo, t.id)
			if err != nil && status(err) != http.StatusNotFound { // the other job was quicker
				return err
			}
		}
		seen[t.finding] = true
	}
	return nil
}
