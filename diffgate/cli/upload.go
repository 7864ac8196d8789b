package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/action"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/service"
)

// maxUploadInput bounds a file that may come from a fork.
const maxUploadInput = 256 << 20

// An uploader sends saved results.
type uploader struct {
	*app
	to forge.Uploader

	codeScanning, comment bool
	server                string
	pushedAt              time.Time
}

func (a *app) uploadCommand() *cobra.Command {
	u := &uploader{app: a, to: forge.Uploader{Log: a.Stdout}}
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
	flags.IntVar(&u.to.Pull, "pull-request", 0, "the pull request's `NUMBER`; with no place named, it means --comment")
	flags.StringVar(&u.to.Repo, "repo", "", "the repository, as `OWNER/NAME` (default: the job's, else the remote's)")
	flags.StringVar(&u.to.Ref, "ref", "", "the branch or full `REF` that was analysed (default: the job's, else the current branch)")
	flags.StringVar(&u.to.Commit, "commit", "", "for code scanning, the commit's `SHA` (default: the result's)")
	flags.StringVar(&u.to.Name, "name", os.Getenv("DIFFGATE_NAME"), "a `NAME` that keeps comments, alerts and the service's runs apart from another job's")
	flags.TimeVar(&u.pushedAt, "pushed-at", time.Time{}, []string{time.RFC3339}, "for the service, the `TIME` at which the commit was pushed (default: the job's)")
	return command
}

func (u *uploader) run(ctx context.Context, path string) (err error) {
	if u.to.Job, err = cienv.ReadGitHub(); err != nil {
		return err
	}
	if u.to.Pull < 0 {
		return fmt.Errorf("--pull-request must be 1 or more, not %d", u.to.Pull)
	}
	if !u.codeScanning && !u.comment && u.server == "" {
		u.comment, u.codeScanning = u.to.Pull != 0, u.to.Pull == 0
	}
	if err := u.to.CheckTrust(); err != nil && (u.codeScanning || u.server != "") {
		return err
	}
	data, err := u.readInput(path)
	if err != nil {
		return err
	}
	result, err := diffgate.ReadResult(bytes.NewReader(data))
	switch {
	case err != nil && forge.IsSARIF(data) && !u.comment && u.server == "":
		return u.to.SendSARIF(ctx, data)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case result.Verdict == "":
		return fmt.Errorf("%s is a shard's part: upload what diffgate merge makes of all the parts", path)
	}

	var failures [3]error
	report := &forge.Report{Result: result, Name: u.to.Name}
	if u.server != "" {
		report.ServiceURL, failures[0] = u.toService(ctx, result)
	}
	if u.codeScanning {
		failures[1] = u.to.ToCodeScanning(ctx, result)
	}
	if u.comment {
		failures[2] = u.to.ToPullRequest(ctx, report)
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
func (u *uploader) toService(ctx context.Context, result *diffgate.Result) (string, error) {
	run := service.Run{
		Repo: cmp.Or(u.to.Repo, u.to.Job.Repository), Branch: strings.TrimPrefix(u.to.Ref, "refs/heads/"),
		PullRequest: u.to.Pull, Name: u.to.Name, Push: service.Push{Time: u.pushedAt},
	}
	run.Locate(ctx, result)
	receipt, err := service.Upload(ctx, u.server, os.Getenv("DIFFGATE_TOKEN"), run, result)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(action.Guard(u.Stdout), receipt.URL)
	return receipt.URL, err
}
