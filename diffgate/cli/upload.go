package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/forge/runner"
	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/service"
)

// maxUploadInput bounds a file that may come from a fork.
const maxUploadInput = 256 << 20

// An uploader sends saved results.
type uploader struct {
	*app
	job *forge.Job

	codeScanning, comment           bool
	server, repo, ref, commit, name string
	pull                            int
}

func (a *app) uploadCommand() *cobra.Command {
	u := &uploader{app: a}
	command := &cobra.Command{
		Use:   "upload RESULT.json",
		Short: "Send a result to code scanning, a pull request or a report service",
		Long: `Upload sends a saved result to each place that a flag names, or else to
GitHub's code scanning, which also takes the SARIF that check wrote.

GitHub's token comes from GITHUB_TOKEN, and the service's from DIFFGATE_TOKEN.
In a job of GitHub Actions the repository, ref and pull request are the job's.`,
		Example: `  diffgate upload result.json                     # of check --all --json
  diffgate upload --pull-request 7 result.json
  diffgate upload --server https://diffgate.example.com result.json`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, paths []string) error { return u.run(command.Context(), paths[0]) },
	}
	flags := command.Flags()
	flags.BoolVar(&u.codeScanning, "code-scanning", false, "send all findings to code scanning (the default)")
	flags.BoolVar(&u.comment, "comment", false, "write the summary and review comments on the pull request")
	flags.StringVar(&u.server, "server", "", "store the result on the report service at `URL`")
	flags.IntVar(&u.pull, "pull-request", 0, "the pull request's `NUMBER`; with no place named, it means --comment")
	flags.StringVar(&u.repo, "repo", "", "the repository, as `OWNER/NAME` (default: the job's, else the remote's)")
	flags.StringVar(&u.ref, "ref", "", "the branch or full `REF` that was analysed (default: the job's, else the current branch)")
	flags.StringVar(&u.commit, "commit", "", "for code scanning, the commit's `SHA` (default: the result's)")
	flags.StringVar(&u.name, "name", os.Getenv("DIFFGATE_NAME"), "a `NAME` that keeps comments and alerts apart from another job's")
	return command
}

func (u *uploader) run(ctx context.Context, path string) (err error) {
	if u.job, err = forge.CurrentJob(); err != nil {
		return err
	}
	if u.pull < 0 {
		return fmt.Errorf("--pull-request must be 1 or more, not %d", u.pull)
	}
	if !u.codeScanning && !u.comment && u.server == "" {
		u.comment, u.codeScanning = u.pull != 0, u.pull == 0
	}
	if u.job.EventName == "workflow_run" && u.ref == "" && (u.codeScanning || u.server != "") {
		return errors.New("under workflow_run a result is untrusted, and could pose as the default branch's: say what it is with --ref")
	}
	data, err := u.readInput(path)
	if err != nil {
		return err
	}
	result, err := diffgate.ReadResult(bytes.NewReader(data))
	switch {
	case err != nil && forge.IsSARIF(data) && !u.comment && u.server == "":
		return u.sendSARIF(ctx, data)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case result.Verdict == "":
		return fmt.Errorf("%s is a shard's part: upload what diffgate merge makes of all the parts", path)
	}

	var failures [3]error
	report := &forge.Report{Result: result, Name: u.name}
	if u.server != "" {
		report.ServiceURL, failures[0] = u.toService(ctx, result, os.Getenv("DIFFGATE_TOKEN"))
	}
	if u.codeScanning {
		failures[1] = u.toCodeScanning(ctx, result)
	}
	if u.comment {
		failures[2] = u.toPullRequest(ctx, report)
	}
	return errors.Join(failures[:]...)
}

func (u *uploader) readInput(path string) ([]byte, error) {
	input := u.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the result: %w", err)
		}
		defer file.Close()
		input = file
	}
	data, err := io.ReadAll(io.LimitReader(input, maxUploadInput+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the result: %w", err)
	}
	if len(data) > maxUploadInput {
		return nil, fmt.Errorf("%s is larger than %d MiB: turn off the noisiest rules or exclude folders", path, maxUploadInput>>20)
	}
	return data, nil
}

// toService returns the address of the stored run.
func (u *uploader) toService(ctx context.Context, result *diffgate.Result, token string) (string, error) {
	receipt, err := service.Upload(ctx, u.server, token, service.Run{
		Repo:        cmp.Or(u.repo, u.job.Repository),
		Branch:      strings.TrimPrefix(u.ref, "refs/heads/"),
		PullRequest: cmp.Or(u.pull, u.job.Event.PullRequest.Number),
	}, result)
	if err != nil {
		return "", err
	}
	u.say("%s", receipt.URL)
	return receipt.URL, nil
}

// toPullRequest trusts the result for nothing but text, which is escaped.
func (u *uploader) toPullRequest(ctx context.Context, report *forge.Report) error {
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
		if result, err = onHead(ctx, result); err != nil || result.Head.Commit != head {
			return fmt.Errorf("the result is for commit %.10s and pull request %d is at %.10s: check that commit, or post a test merge's result from its checkout",
				report.Result.Head.Commit, pull, head)
		}
	}
	result.Repository = u.job.RepositoryURL()
	for i := range result.Rules {
		result.Rules[i].URL = ""
	}
	report.Result, report.RunURL = result, u.job.RunURL()
	lacking, err := client.Publish(ctx, report, pull, forge.Targets{Comment: true, Review: true})
	if len(lacking) > 0 {
		return fmt.Errorf("cannot comment: the token lacks %s", lacking[0])
	}
	if err == nil {
		u.say("%s is up to date on pull request %d.", report.Title(), pull)
	}
	return err
}

// findPull returns the pull request and the commit at its head; 0 if a finished
// run no longer has one.
func (u *uploader) findPull(ctx context.Context, client *forge.Client) (pull int, head string, err error) {
	if u.job.EventName == "workflow_run" {
		pull, err = client.PullOfRun(ctx, &u.job.Event)
		if u.pull != 0 && pull != 0 && pull != u.pull {
			err = fmt.Errorf("the run is of pull request %d, not %d", pull, u.pull)
		}
		return pull, u.job.Event.WorkflowRun.HeadSHA, err
	}
	if pull = cmp.Or(u.pull, u.job.Event.PullRequest.Number); pull == 0 {
		return 0, "", errors.New("cannot tell the pull request: name it with --pull-request")
	}
	head, err = client.PullHead(ctx, pull)
	return pull, head, err
}

// client returns a client for the repository that --repo, the job or the
// remote names. A result never says where a token goes.
func (u *uploader) client(ctx context.Context) (*forge.Client, error) {
	if u.job.Repository = cmp.Or(u.repo, u.job.Repository); u.job.Repository != "" {
		return u.job.Client()
	}
	repo, err := git.Open(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("cannot tell the repository, so name it with --repo OWNER/NAME: %w", err)
	}
	defer repo.Close()
	remote, err := url.Parse(repo.WebURL(ctx))
	switch {
	case err != nil || remote.Host == "":
		return nil, errors.New("cannot tell the repository from the remote: name it with --repo OWNER/NAME")
	case remote.Host != "github.com" && u.job.APIURL == "":
		return nil, fmt.Errorf("the remote is on %s, not github.com: set GITHUB_API_URL=https://%[1]s/api/v3, or pass --repo", remote.Host)
	}
	u.job.Repository, u.job.ServerURL = strings.Trim(remote.Path, "/"), remote.Scheme+"://"+remote.Host
	return u.job.Client()
}

// say reports progress. Its text may come from a result or a server.
func (u *uploader) say(format string, args ...any) {
	out := u.Stdout
	if runner.Active() {
		out = runner.Defuse(out)
	}
	fmt.Fprintf(out, format+"\n", args...)
}
