package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/forge/runner"
)

const manual = "https://github.com/diffgate/diffgate/blob/main/docs/action.md"

// A publication is a result on its way out of a job of GitHub Actions. What
// goes wrong on that way becomes a note, and never changes the verdict.
type publication struct {
	job     *cienv.GitHub
	targets forge.Targets
	format  string // of standard output
	report  forge.Report

	hasCheckRun bool
	notes       []runner.Annotation
	asides      []runner.Annotation // for the log only
}

// publish writes the job's summary and outputs, and what the token allows.
func (p *publication) publish(ctx context.Context, result *diffgate.Result) {
	p.report.Result = result
	if result.Verdict == "" {
		return // a shard has nothing to say yet
	}
	p.report.Result, p.report.RunURL = p.onPullRequestHead(ctx, result), p.job.RunURL()
	if p.format == formatCommands {
		p.report.Annotated, _ = runner.Cap(runner.AnnotationsOf(p.report.Result))
	}
	p.warn(runner.SetOutputs(outputsOf(result)))
	p.warn(runner.AddSummary(p.report.Summary))
	if p.job.Token != "" && (p.targets.Check || p.targets.Comment || p.targets.Review) {
		p.warn(p.callAPI(ctx))
	}
}

// onPullRequestHead returns the result with the commit and the lines that
// GitHub shows, and with links to the job's own repository.
func (p *publication) onPullRequestHead(ctx context.Context, result *diffgate.Result) *diffgate.Result {
	shown := *result
	if p.job.Repository != "" {
		shown.Repository = p.job.RepositoryURL()
	}
	head := p.job.Event.PullRequest.Head.SHA
	if head == "" || head == result.Head.Commit {
		return &shown
	}
	moved, err := forge.OnHeadOfCheckout(ctx, &shown)
	if err == nil && (moved.Head.Commit == head || result.Head.Commit == p.job.SHA) {
		return moved
	}
	if result.Count(diffgate.StateNew) > 0 {
		why := cmp.Or(err, errors.New("it is not the pull request's merge"))
		p.notify(fmt.Sprintf("Line numbers are those of commit %.10s, and may differ in the pull request: %v", result.Head.Commit, why))
	}
	shown.Head.Commit = head
	return &shown
}

func (p *publication) callAPI(ctx context.Context) error {
	client, err := forge.ClientOf(p.job)
	if err != nil {
		return err
	}
	pull := p.job.Event.PullRequest
	if pull.Number != 0 && (p.targets.Comment || p.targets.Review) {
		// If this fails, so will the comments, which then say why.
		if head, err := client.PullHead(ctx, pull.Number); err == nil && head != pull.Head.SHA {
			p.notify("The pull request has moved on, so its comments are left to the later run.")
			pull.Number = 0
		}
	}
	published, err := client.Publish(ctx, &p.report, pull.Number, p.targets)
	p.hasCheckRun = published.CheckRun
	if len(published.Lacking) > 0 {
		why := "The token lacks " + strings.Join(published.Lacking, " and ")
		if p.job.FromFork() {
			why = "A fork's token cannot write"
		}
		note := runner.Message(diffgate.SeverityNote, why+", so see the annotations and the job summary. For comments and check runs: "+manual)
		if p.report.Result.Count(diffgate.StateNew) > 0 {
			p.notes = append(p.notes, note)
		} else {
			p.asides = append(p.asides, note)
		}
	}
	return err
}

func (p *publication) notify(text string) {
	p.notes = append(p.notes, runner.Message(diffgate.SeverityNote, text))
}

func (p *publication) warn(err error) {
	if err != nil {
		p.notes = append(p.notes, runner.Message(diffgate.SeverityWarning, err.Error()))
	}
}
