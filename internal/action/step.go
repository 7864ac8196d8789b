// Package action is the gate in a job of GitHub Actions: the steps of
// action.yml, and what any check or merge publishes there.
package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/forge/runner"
)

// A Gate is the command that the Action's steps run in.
type Gate struct {
	Console

	// Options turns arguments of diffgate check into the options of a check.
	Options func(args []string) (diffgate.Options, error)
}

// A step is one of action.yml, with what the runner has told it.
type step struct {
	Gate
	job     *cienv.GitHub
	in      *Inputs
	targets forge.Targets
}

func newStep(gate Gate) (*step, error) {
	job, err := cienv.ReadGitHub()
	if err != nil {
		return nil, err
	}
	inputs := onThisSide(os.Getenv("DIFFGATE_INPUTS"), os.Getenv("DIFFGATE_HOST_FOLDERS"))
	in, err := ParseInputs(inputs, os.Getenv("DIFFGATE_MATRIX"), job.OnDefaultBranch())
	if err != nil {
		return nil, err
	}
	switch {
	case in.CommentFrom != "" && job.EventName != "workflow_run":
		return nil, errors.New("the input comment-from is for a workflow that starts on workflow_run")
	case in.CommentFrom == "" && (job.EventName == "pull_request_target" || job.EventName == "workflow_run"):
		return nil, fmt.Errorf("refusing to run under %s: its checkout does not hold the pull request, and a fork's code must not run with its secrets. "+
			"Run the gate under pull_request; for comments on forks see %s#comments-on-forks", job.EventName, manual)
	}
	targets, err := forge.ParseTargets(in.Publish)
	job.Token = in.Token
	if !job.OnDefaultBranch() {
		in.CacheToken = "" // no other run may plant an answer in the shared cache
	}
	return &step{gate, job, in, targets}, errors.Join(err, exportInputs(in))
}

// exportInputs sets the variables that stand for inputs. The inputs as a whole
// hold tokens, which builds must not inherit; these names are withheld from them.
func exportInputs(in *Inputs) error {
	failures := []error{os.Unsetenv("DIFFGATE_INPUTS"), os.Setenv("DIFFGATE_GITHUB_TOKEN", in.Token)}
	for name, value := range map[string]string{
		"DIFFGATE_TOKEN": in.ServerToken, "DIFFGATE_CACHE_TOKEN": in.CacheToken, cienv.LongLivedVariable: in.LongLivedBranches,
	} {
		if value != "" {
			failures = append(failures, os.Setenv(name, value))
		}
	}
	return errors.Join(failures...)
}

// Prepare checks the inputs, and tells the steps around [Run] what to cache and to upload.
func Prepare(gate Gate) error {
	s, err := newStep(gate)
	if err != nil {
		return err
	}
	out, err := os.MkdirTemp(os.Getenv("RUNNER_TEMP"), "diffgate-report-")
	if err != nil {
		return err
	}
	outputs := map[string]string{"out": out}
	if s.in.Artifact && s.in.CommentFrom == "" {
		outputs["artifact"] = s.in.ArtifactName(s.job.JobID)
	}
	if dir := s.cacheDir(); dir != "" && s.in.Merge+s.in.CommentFrom == "" {
		key, prefixes := s.in.CacheKeys(os.Getenv("RUNNER_OS")+"-"+os.Getenv("RUNNER_ARCH"), s.job.RunID+"-"+s.job.RunAttempt)
		outputs["cache-dir"], outputs["cache-key"], outputs["restore-keys"] = dir, key, strings.Join(prefixes, "\n")
	}
	return runner.SetOutputs(outputs)
}

// cacheDir returns the folder that the Actions cache keeps, or "".
func (s *step) cacheDir() string {
	if !s.in.Cache {
		return ""
	}
	return cmp.Or(os.Getenv("DIFFGATE_CACHE_DIR"), filepath.Join(os.Getenv("RUNNER_TEMP"), "diffgate-cache"))
}

// comment posts what the gate's runs left in their artifacts.
func (s *step) comment(ctx context.Context) error {
	artifacts, err := ReadArtifacts(s.in.CommentFrom)
	if err != nil {
		return err
	}
	if len(artifacts) == 0 {
		fmt.Fprintln(s.Stdout, "Nothing posted: the run left no result for a pull request.")
	}
	uploader := &forge.Uploader{Job: s.job, Log: s.Stdout}
	var failures []error
	for _, artifact := range artifacts {
		failures = append(failures, uploader.ToPullRequest(ctx, &forge.Report{Result: artifact.Result, Name: artifact.Name}))
	}
	return errors.Join(failures...)
}
