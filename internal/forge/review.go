package forge

import (
	"context"
	"fmt"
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
}

func (t *thread) body() *string {
	return new(fmt.Sprintf(markerFormat, t.finding, t.scope, t.state) + "\n" + t.text)
}

func openThread(report *Report, f *diffgate.Finding) *thread {
	return &thread{finding: identity(f), scope: report.scope(), state: stateOpen, text: markdown.Finding(report.Result, f)}
}

func identity(f *diffgate.Finding) string { return digest(f.QualifiedRule(), f.Fingerprint) }

// PublishReview comments on the changes that cause the most severe new
// findings, in one review, and marks the comments whose findings are gone.
func (c *Client) PublishReview(ctx context.Context, number int, report *Report) error {
	if err := c.retry(ctx, func() error { return c.review(ctx, number, report) }); err != nil {
		return failed("write the review comments", err)
	}
	return nil
}

func (c *Client) review(ctx context.Context, number int, report *Report) error {
	threads, err := c.threads(ctx, number)
	if err != nil {
		return err
	}
	plan := planReview(report, threads)
	for _, edit := range plan.edits {
		if _, _, err := c.api.PullRequests.EditComment(ctx, c.owner, c.repo, edit.id, &gh.PullRequestComment{Body: edit.body()}); err != nil {
			return err
		}
	}
	if len(plan.unposted) == 0 || plan.room <= 0 {
		return nil
	}
	anchors, err := c.anchor(ctx, number, plan.unposted, plan.room)
	if err != nil || len(anchors) == 0 {
		return err
	}
	review := &gh.PullRequestReviewRequest{
		CommitID: &report.Result.Head.Commit,
		Event:    new("COMMENT"),
		Body:     new(fmt.Sprintf("%s: %s.", markdown.Text(report.Title()), markdown.Headline(report.Result))),
	}
	for _, a := range anchors {
		review.Comments = append(review.Comments,
			&gh.DraftReviewComment{Path: &a.path, Line: &a.line, Side: &a.side, Body: openThread(report, a.finding).body()})
	}
	_, _, err = c.api.PullRequests.CreateReview(ctx, c.owner, c.repo, number, review)
	return err
}

// A reviewPlan is what brings the comments in line with a report.
type reviewPlan struct {
	edits    []*thread
	unposted []*diffgate.Finding // the most severe first
	room     int                 // for further comments
}

func planReview(report *Report, threads []*thread) reviewPlan {
	plan := reviewPlan{room: maxOpenComments}
	scope, findings := report.scope(), markdown.NewFindings(report.Result)
	current := map[string]*diffgate.Finding{}
	for _, f := range findings {
		current[identity(f)] = f
	}
	posted := map[string]bool{}
	for _, t := range threads {
		posted[t.finding] = true
		switch f := current[t.finding]; {
		case f != nil && t.state == stateFixed:
			reopened := openThread(report, f)
			reopened.id = t.id
			plan.edits = append(plan.edits, reopened)
			plan.room--
		case t.scope != scope || t.state == stateFixed:
		case f != nil || report.Result.Verdict == diffgate.VerdictError: // what was not analysed may still be there
			plan.room--
		default:
			t.state = stateFixed
			t.text = fmt.Sprintf("**Fixed**: no longer reported at %s.\n\n<details><summary>The finding</summary>\n\n%s\n\n</details>\n",
				markdown.Commit(report.Result.Head.Commit), strings.TrimSpace(t.text))
			plan.edits = append(plan.edits, t)
		}
	}
	for _, f := range findings {
		if !posted[identity(f)] {
			posted[identity(f)] = true
			plan.unposted = append(plan.unposted, f)
		}
	}
	return plan
}

func (c *Client) threads(ctx context.Context, number int) ([]*thread, error) {
	list := func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api.PullRequests.ListComments(ctx, c.owner, c.repo, number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	}
	var threads []*thread
	for comments, err := range pages(ctx, c, list) {
		if err != nil {
			return nil, err
		}
		for _, comment := range comments {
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
	return threads, nil
}
