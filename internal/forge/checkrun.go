package forge

import (
	"cmp"
	"context"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
	"github.com/diffgate/diffgate/internal/forge/runner"
)

const (
	annotationsPerRequest = 50

	// maxAnnotations keeps a run within a tenth of the token's hourly requests.
	maxAnnotations = 5000
)

var annotationLevels = map[diffgate.Severity]string{
	diffgate.SeverityError:   "failure",
	diffgate.SeverityWarning: "warning",
	diffgate.SeverityNote:    "notice",
}

// PublishCheck adds a check run with an annotation for each new finding and gap.
// The first request completes the run, so that a later fault cannot leave it open.
func (c *Client) PublishCheck(ctx context.Context, report *Report) error {
	title, summary := markdown.Headline(report.Result), report.Summary(maxBody)
	output := func(batch []*gh.CheckRunAnnotation) *gh.CheckRunOutput {
		return &gh.CheckRunOutput{Title: &title, Summary: &summary, Annotations: batch}
	}
	annotations := checkAnnotations(report)
	sent := min(len(annotations), annotationsPerRequest)
	options := gh.CreateCheckRunOptions{
		Name: report.Title(), HeadSHA: report.Result.Head.Commit,
		Status: new("completed"), Conclusion: new(conclusion(report.Result)), Output: output(annotations[:sent]),
	}
	if address := cmp.Or(report.ServiceURL, report.RunURL); address != "" {
		options.DetailsURL = &address
	}
	var run *gh.CheckRun
	// Of two runs with one name GitHub shows the later, so a repeat does no harm.
	err := c.retry(ctx, func() (err error) {
		run, _, err = c.api.Checks.CreateCheckRun(ctx, c.owner, c.repo, options)
		return err
	})
	if err != nil {
		return failed("create the check run", err)
	}
	for batch := range slices.Chunk(annotations[sent:], annotationsPerRequest) {
		sent += len(batch)
		if err := c.appendAnnotations(ctx, run.GetID(), gh.UpdateCheckRunOptions{Name: options.Name, Output: output(batch)}, sent); err != nil {
			return failed("add all annotations to the check run", err)
		}
	}
	return nil
}

// appendAnnotations brings a run's annotations to total. An update appends,
// so it is repeated only if the count shows that it was lost.
func (c *Client) appendAnnotations(ctx context.Context, id int64, update gh.UpdateCheckRunOptions, total int) error {
	tried := false
	return c.retry(ctx, func() error {
		if tried {
			run, _, err := c.api.Checks.GetCheckRun(ctx, c.owner, c.repo, id)
			if err != nil || run.GetOutput().GetAnnotationsCount() >= total {
				return err
			}
		}
		tried = true
		_, _, err := c.api.Checks.UpdateCheckRun(ctx, c.owner, c.repo, id, update)
		return err
	})
}

func conclusion(result *diffgate.Result) string {
	switch {
	case result.Verdict != diffgate.VerdictPass:
		return "failure"
	case result.Count(diffgate.StateNew) > 0 || result.Coverage.Shortfall() != "":
		return "neutral"
	}
	return "success"
}

func checkAnnotations(report *Report) []*gh.CheckRunAnnotation {
	var annotations []*gh.CheckRunAnnotation
	for _, a := range runner.AnnotationsOf(report.Result) {
		if a.Path == "" || slices.Contains(report.Annotated, a) || len(annotations) == maxAnnotations {
			continue
		}
		annotation := &gh.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.Line, EndLine: &a.EndLine,
			AnnotationLevel: new(annotationLevels[a.Severity]), Title: &a.Title, Message: &a.Message,
		}
		if a.Column > 0 {
			annotation.StartColumn, annotation.EndColumn = &a.Column, &a.EndColumn
		}
		annotations = append(annotations, annotation)
	}
	return annotations
}
