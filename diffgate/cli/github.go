package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/forge/runner"
	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/report"
)

// A publication is a result on its way out of a job of GitHub Actions. What
// goes wrong on that way becomes a note, and never changes the verdict.
type publication struct {
	job     *forge.Job
	targets forge.Targets
	report  forge.Report
	notes   []runner.Annotation
	asides  []runner.Annotation // for the log only
}

// present prints the result of a check or a merge and, under GitHub Actions,
// publishes it.
func (a *app) present(ctx context.Context, result *diffgate.Result, out *outputs, print func() error) error {
	out.quiet = out.quiet && !judgedInsteadOfIndex(result)
	if !runner.Active() {
		return print()
	}
	job, eventErr := forge.CurrentJob()
	targets, targetsErr := forge.ParseTargets(os.Getenv("DIFFGATE_PUBLISH"))
	p := &publication{job: job, targets: targets, report: forge.Report{Name: os.Getenv("DIFFGATE_NAME")}}
	p.warn(eventErr)
	p.publish(ctx, result)
	return errors.Join(a.printInJob(p, out, print), targetsErr)
}

// presentFailure tells the runner of a check that came to no result.
func (a *app) presentFailure(result *diffgate.Result) {
	if runner.Active() {
		// The log has the cause whether or not this works.
		_ = errors.Join(report.Annotations(a.rawStderr, result), runner.SetOutputs(outputsOf(result)),
			runner.AddSummary((&forge.Report{Result: result}).Summary))
	}
}

// publish writes the job's summary and outputs, and what the token allows.
func (p *publication) publish(ctx context.Context, result *diffgate.Result) {
	if p.report.Result = result; result.Verdict == "" {
		return // a shard has nothing to say yet
	}
	p.report.Result, p.report.RunURL = p.onPullRequestHead(ctx, result), p.job.RunURL()
	p.warn(runner.SetOutputs(outputsOf(result)))
	p.warn(runner.AddSummary(p.report.Summary))
	if p.job.Token != "" && (p.targets.Check || p.targets.Comment || p.targets.Review) {
		p.warn(p.callAPI(ctx))
	}
}

func outputsOf(result *diffgate.Result) map[string]string {
	added, fixed := result.Count(diffgate.StateNew), result.Count(diffgate.StateFixed)
	return map[string]string{
		"verdict": string(result.Verdict), "new": strconv.Itoa(added), "fixed": strconv.Itoa(fixed),
		"warnings": strconv.FormatBool(len(result.Findings) > fixed), "warnings-in-diff": strconv.FormatBool(added > 0),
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
	moved, err := onHead(ctx, &shown)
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

func onHead(ctx context.Context, result *diffgate.Result) (*diffgate.Result, error) {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return forge.OnHead(ctx, repo, result)
}

func (p *publication) callAPI(ctx context.Context) error {
	client, err := p.job.Client()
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
	lacking, err := client.Publish(ctx, &p.report, pull.Number, p.targets)
	if len(lacking) > 0 {
		why := "The token lacks " + strings.Join(lacking, " and ")
		if p.job.FromFork() {
			why = "A fork's token cannot write"
		}
		note := runner.Message(diffgate.SeverityNote, why+", so see the annotations and the job summary. For comments and check runs: "+actionManual)
		if p.report.Result.Count(diffgate.StateNew) > 0 {
			p.notes = append(p.notes, note)
		} else {
			p.asides = append(p.asides, note)
		}
	}
	return err
}

const actionManual = "https://github.com/diffgate/diffgate/blob/main/docs/action.md"

func (p *publication) notify(text string) {
	p.notes = append(p.notes, runner.Message(diffgate.SeverityNote, text))
}

func (p *publication) warn(err error) {
	if err != nil {
		p.notes = append(p.notes, runner.Message(diffgate.SeverityWarning, err.Error()))
	}
}

// printInJob prints the result so that the runner takes none of it for a
// command, and then the annotations. Only text shares its stream with them.
func (a *app) printInJob(p *publication, out *outputs, print func() error) error {
	result, commands := p.report.Result, a.Stdout
	annotations := p.notes
	if result.Verdict != "" && (p.targets.Annotations || out.format.value == "github") {
		annotations = append(annotations, runner.AnnotationsOf(result)...)
	}
	shown, rest := runner.Cap(annotations)
	_ = runner.Log(a.rawStderr, p.asides) // nothing depends on them
	switch out.format.value {
	case "github":
		return errors.Join(runner.Annotate(commands, shown...), runner.Log(commands, rest))
	case "", "text":
		if slices.ContainsFunc(result.Findings, func(f diffgate.Finding) bool { return path.Ext(f.Path) == ".go" }) {
			_ = runner.RemoveGoMatcher(commands) // the next write fails alike
		}
		return errors.Join(runner.Verbatim(commands, print), runner.Annotate(commands, shown...))
	}
	defer func() { a.Stdout = commands }()
	a.Stdout = runner.Defuse(a.Stdout)
	return errors.Join(print(), runner.Annotate(a.rawStderr, shown...))
}
