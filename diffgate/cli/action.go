package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/internal/action"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/forge/runner"
)

// An actionStep is a step of action.yml. Its commands are hidden, and may
// change with that file.
type actionStep struct {
	*app
	job     *forge.Job
	in      *action.Inputs
	targets forge.Targets
}

func (a *app) actionCommands() []*cobra.Command {
	step := func(use string, args int, run func(*actionStep, context.Context, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Args: cobra.ExactArgs(args), RunE: func(command *cobra.Command, args []string) error {
			s, err := a.newActionStep()
			if err == nil {
				err = run(s, command.Context(), args)
			}
			if _, said := errors.AsType[exitStatus](err); err != nil && !said {
				return a.publishFailure(err, &outputs{})
			}
			return err
		}}
	}
	command := &cobra.Command{Use: "action", Short: "The steps of the GitHub Action", Hidden: true}
	command.AddCommand(step("prepare", 0, (*actionStep).prepare), step("run OUT", 1, (*actionStep).run))
	return []*cobra.Command{command}
}

func (a *app) newActionStep() (*actionStep, error) {
	job, err := forge.CurrentJob()
	if err != nil {
		return nil, err
	}
	in, err := action.ParseInputs(os.Getenv("DIFFGATE_INPUTS"), os.Getenv("DIFFGATE_MATRIX"), job.OnDefaultBranch())
	if err != nil {
		return nil, err
	}
	switch {
	case in.CommentFrom != "" && job.EventName != "workflow_run":
		return nil, errors.New("the input comment-from is for a workflow that starts on workflow_run")
	case in.CommentFrom == "" && (job.EventName == "pull_request_target" || job.EventName == "workflow_run"):
		return nil, fmt.Errorf("refusing to run under %s: its checkout does not hold the pull request, and a fork's code must not run with its secrets. "+
			"Run the gate under pull_request; for comments on forks see %s#comments-on-forks", job.EventName, actionManual)
	}
	targets, err := forge.ParseTargets(in.Publish)
	job.Token = in.Token
	// The inputs hold tokens, which builds must not inherit; git needs one to fetch the base.
	return &actionStep{a, job, in, targets}, errors.Join(err, os.Unsetenv("DIFFGATE_INPUTS"), os.Setenv("DIFFGATE_GITHUB_TOKEN", in.Token))
}

// prepare tells the steps around the run what to cache and to upload.
func (s *actionStep) prepare(context.Context, []string) error {
	out, err := os.MkdirTemp(os.Getenv("RUNNER_TEMP"), "diffgate-report-")
	if err != nil {
		return err
	}
	outputs := map[string]string{"out": out}
	if s.in.Artifact && s.in.CommentFrom == "" {
		outputs["artifact"] = s.in.ArtifactName(os.Getenv("GITHUB_JOB"))
	}
	if dir := s.cacheDir(); dir != "" && s.in.Merge+s.in.CommentFrom == "" {
		key, prefixes := s.in.CacheKeys(os.Getenv("RUNNER_OS")+"-"+os.Getenv("RUNNER_ARCH"), s.job.RunID+"-"+os.Getenv("GITHUB_RUN_ATTEMPT"))
		outputs["cache-dir"], outputs["cache-key"], outputs["restore-keys"] = dir, key, strings.Join(prefixes, "\n")
	}
	return runner.SetOutputs(outputs)
}

// cacheDir returns the folder that the Actions cache keeps, or "".
func (s *actionStep) cacheDir() string {
	if !s.in.Cache {
		return ""
	}
	return cmp.Or(os.Getenv("DIFFGATE_CACHE_DIR"), filepath.Join(os.Getenv("RUNNER_TEMP"), "diffgate-cache"))
}

// comment posts what the gate's runs left in their artifacts.
func (s *actionStep) comment(ctx context.Context) error {
	artifacts, err := action.ReadArtifacts(s.in.CommentFrom)
	if err != nil {
		return err
	}
	u := &uploader{app: s.app, job: s.job}
	if len(artifacts) == 0 {
		u.say("Nothing posted: the run left no result for a pull request.")
	}
	var failures []error
	for _, artifact := range artifacts {
		failures = append(failures, u.toPullRequest(ctx, &forge.Report{Result: artifact.Result, Name: artifact.Name}))
	}
	return errors.Join(failures...)
}
