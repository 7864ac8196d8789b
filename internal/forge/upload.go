package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/forge/runner"
	"github.com/diffgate/diffgate/internal/git"
)

// An Uploader sends saved results to GitHub.
type Uploader struct {
	Job *cienv.GitHub
	Log io.Writer // of its progress

	// Where a result goes. What is left empty is the job's, or the checkout's.
	Repo, Ref, Commit string
	Pull              int

	Name string // as in a [Report]
}

// CheckTrust returns an error if the result may be a fork's and the uploader is
// not told which ref it is of. Call it before storing a result anywhere.
func (u *Uploader) CheckTrust() error {
	if u.Job.EventName == "workflow_run" && u.Ref == "" {
		return errors.New("under workflow_run a result is untrusted, and could pose as the default branch's: say what it is with --ref")
	}
	return nil
}

// ToPullRequest writes the comments. It trusts the result for nothing but
// text, which is escaped.
func (u *Uploader) ToPullRequest(ctx context.Context, report *Report) error {
	client, err := u.client(ctx)
	if err != nil {
		return err
	}
	pull, head, err := u.findPull(ctx, client)
	if err != nil {
		return err
	}
	if pull == 0 {
		u.say("Nothing posted: no open pull request is at the run's commit; it has moved on or was closed.")
		return nil
	}
	result := report.Result
	if result.Head.Commit != head {
		if !git.IsObjectID(result.Head.Commit) {
			return fmt.Errorf("the result's head is %.50q, not a commit", result.Head.Commit)
		}
		result, err = OnHeadOfCheckout(ctx, result)
		if err != nil || result.Head.Commit != head {
			return fmt.Errorf("the result is for commit %.10s and pull request %d is at %.10s: check that commit, or post a test merge's result from its checkout",
				report.Result.Head.Commit, pull, head)
		}
	}
	result.Repository = u.Job.RepositoryURL()
	for i := range result.Rules {
		result.Rules[i].URL = ""
	}
	report.Result, report.RunURL = result, u.Job.RunURL()
	published, err := client.Publish(ctx, report, pull, Targets{Comment: true, Review: true})
	if len(published.Lacking) > 0 {
		return fmt.Errorf("cannot comment: the token lacks %s", published.Lacking[0])
	}
	if err == nil {
		u.say("%s is up to date on pull request %d.", report.Title(), pull)
	}
	return err
}

// findPull returns the pull request and the commit at its head; 0 if a finished
// run no longer has one.
func (u *Uploader) findPull(ctx context.Context, client *Client) (pull int, head string, err error) {
	if u.Job.EventName == "workflow_run" {
		pull, err = client.PullOfRun(ctx, &u.Job.Event)
		if u.Pull != 0 && pull != 0 && pull != u.Pull {
			err = fmt.Errorf("the run is of pull request %d, not %d", pull, u.Pull)
		}
		return pull, u.Job.Event.WorkflowRun.HeadSHA, err
	}
	pull = cmp.Or(u.Pull, u.Job.Event.PullRequest.Number)
	if pull == 0 {
		return 0, "", errors.New("cannot tell the pull request: name it with --pull-request")
	}
	head, err = client.PullHead(ctx, pull)
	return pull, head, err
}

// client returns a client for the repository that --repo, the job or the
// remote names. A result never says where a token goes.
func (u *Uploader) client(ctx context.Context) (*Client, error) {
	u.Job.Repository = cmp.Or(u.Repo, u.Job.Repository)
	if u.Job.Repository != "" {
		return ClientOf(u.Job)
	}
	repo, err := cienv.GitAccess().Open(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("cannot tell the repository, so name it with --repo OWNER/NAME: %w", err)
	}
	defer repo.Close()
	remote, err := url.Parse(repo.WebURL(ctx))
	switch {
	case err != nil || remote.Host == "":
		return nil, errors.New("cannot tell the repository from the remote: name it with --repo OWNER/NAME")
	case remote.Host != "github.com" && u.Job.APIURL == "":
		return nil, fmt.Errorf("the remote is on %s, not github.com: set GITHUB_API_URL=https://%[1]s/api/v3, or pass --repo", remote.Host)
	}
	u.Job.Repository, u.Job.ServerURL = strings.Trim(remote.Path, "/"), remote.Scheme+"://"+remote.Host
	return ClientOf(u.Job)
}

// say reports progress. Its text may come from a result or a server.
func (u *Uploader) say(format string, args ...any) {
	fmt.Fprintf(runner.Guard(u.Log), format+"\n", args...)
}
