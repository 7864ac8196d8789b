package forge

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
)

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
		_, _, err := c.api.PullRequests.EditComment(ctx, c.owner, c.repo, edit.id, &gh.PullRequestComment{Body: edit.body()})
		if err != nil && status(err) != http.StatusNotFound { // somebody has just deleted it
			return err
		}
	}
	var anchors []anchor
	if len(plan.unposted) > 0 && plan.room > 0 {
		if anchors, err = c.anchor(ctx, number, report.Result, plan.unposted, plan.room); err != nil {
			return err
		}
	}
	if len(anchors) == 0 {
		return c.deleteRepeats(ctx, threads)
	}
	refusals, err := c.post(ctx, number, report, anchors)
	if err == nil {
		threads, err = c.threads(ctx, number)
	}
	if err == nil {
		err = c.deleteRepeats(ctx, threads)
	}
	if err == nil && len(refusals) > 0 {
		err = fmt.Errorf("GitHub refused %d of %d, whose findings the summary lists: %w", len(refusals), len(anchors), refusals[0])
	}
	return err
}

// post sends comments as one review. For one comment that it does not take,
// GitHub refuses them all and names none, so a refused review is sent in halves.
func (c *Client) post(ctx context.Context, number int, report *Report, anchors []anchor) (refusals []error, _ error) {
	review := &gh.PullRequestReviewRequest{
		CommitID: &report.Result.Head.Commit,
		Event:    new("COMMENT"),
		Body:     new(fmt.Sprintf("%s: %s.", markdown.Text(report.Title()), markdown.Headline(report.Result))),
	}
	for _, a := range anchors {
		review.Comments = append(review.Comments, draftOf(report, a))
	}
	_, _, err := c.api.PullRequests.CreateReview(ctx, c.owner, c.repo, number, review)
	switch {
	case status(err) != http.StatusUnprocessableEntity:
		return nil, err
	case len(anchors) == 1:
		return []error{err}, nil
	}
	for half := range slices.Chunk(anchors, (len(anchors)+1)/2) {
		more, err := c.post(ctx, number, report, half)
		if err != nil {
			return nil, err
		}
		refusals = append(refusals, more...)
	}
	return refusals, nil
}

func draftOf(report *Report, a anchor) *gh.DraftReviewComment {
	t := openThread(report, a.finding)
	if a.suggestion != "" {
		t.text += "\n" + a.suggestion
	}
	draft := &gh.DraftReviewComment{Path: &a.path, Line: &a.line, Side: &a.side, Body: t.body()}
	if a.suggestion != "" && a.firstLine < a.line { // a range of one line is refused
		draft.StartLine, draft.StartSide = &a.firstLine, &a.side
	}
	return draft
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
	triaged := map[string]*diffgate.Finding{}
	for _, f := range markdown.TriagedFindings(report.Result) {
		triaged[identity(f)] = f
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
			why := "**Fixed**: no longer reported at " + markdown.Commit(report.Result.Head.Commit) + "."
			if f := triaged[t.finding]; f != nil {
				why = "**No longer blocks**: " + markdown.Text(markdown.TriageOf(f))
			}
			t.close(why)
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
