package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/action"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/forge/runner"
	"github.com/diffgate/diffgate/report/html"
	"github.com/diffgate/diffgate/sarif"
)

// run judges the change, writes the artifact's files into a folder, and publishes.
func (s *actionStep) run(ctx context.Context, args []string) error {
	if s.in.CommentFrom != "" {
		return s.comment(ctx)
	}
	parts, err := s.readParts()
	if err != nil {
		return err
	}
	if err := os.Chdir(s.in.Dir); err != nil {
		return fmt.Errorf("the input working-directory is wrong: %w", err)
	}
	var result *diffgate.Result
	if s.in.Merge != "" {
		result, err = diffgate.Merge(ctx, parts, diffgate.FailOn(s.in.FailOn))
	} else {
		result, err = s.analyze(ctx)
	}
	if err == nil {
		err = s.writeReports(args[0], result)
	}
	if err != nil {
		return err
	}

	p := &publication{job: s.job, targets: s.targets, report: forge.Report{Name: s.in.Name}}
	uploadErr := s.upload(ctx, p, result)
	if uploadErr != nil {
		p.notes = append(p.notes, runner.Message(diffgate.SeverityError, uploadErr.Error()))
	}
	p.publish(ctx, result)
	if result.Verdict != "" && s.job.Event.PullRequest.Number != 0 {
		p.warn(action.Artifact{Result: p.report.Result, Name: s.in.Name}.Write(args[0]))
	}
	out := &outputs{}
	if err := s.printInJob(p, out, func() error { return s.print(result, out) }); err != nil {
		return err
	}
	if uploadErr != nil {
		return cmp.Or(statusOf(result), exitError)
	}
	return statusOf(result)
}

func (s *actionStep) readParts() (parts []*diffgate.Result, err error) {
	if s.in.Merge == "" {
		return nil, nil
	}
	paths, err := action.Find(s.in.Merge, action.ResultFile)
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("there is no %s under %s: download the shards' artifacts there, and see whether their jobs failed", action.ResultFile, s.in.Merge)
	}
	for _, path := range paths {
		part, err := s.readResult(path)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, err
}

func (s *actionStep) analyze(ctx context.Context) (*diffgate.Result, error) {
	in := s.in
	flags := &checkFlags{
		setup: setup{
			configFile: in.Config, configFrom: choice{value: in.ConfigFrom}, settings: in.Settings,
			analyzers: action.Words(in.Analyzers), variants: action.Words(in.Variant),
		},
		base: in.Base, head: in.Head, shard: in.Shard, all: in.All, jobs: in.Jobs, failOn: choice{value: in.FailOn},
		cacheDir: s.cacheDir(), verbose: os.Getenv("RUNNER_DEBUG") == "1",
	}
	options, err := s.options(flags)
	if err != nil {
		return nil, err
	}
	if configure := options.Configure; in.Install {
		installer := &action.Installer{LLVMVersion: in.LLVMVersion, CodeCheckerVersion: in.CodeCheckerVersion, Parent: os.Getenv("RUNNER_TEMP"), Log: s.Stderr}
		options.Configure = func(base, head *diffgate.Tree, options *diffgate.Options) error {
			err := configure(base, head, options)
			installer.Equip(options.Analyzers)
			return err
		}
	}
	return diffgate.Check(ctx, options)
}

// writeReports writes the files and names them in the step's outputs.
func (s *actionStep) writeReports(dir string, result *diffgate.Result) error {
	outputs := map[string]string{"json": filepath.Join(dir, action.ResultFile), "cache-grew": strconv.FormatBool(result.Units.Analyzed > 0)}
	if result.Verdict != "" {
		outputs["result-html-dir"], outputs["html"] = filepath.Join(dir, "html"), filepath.Join(dir, "html", "index.html")
	}
	if result.Verdict != "" && s.in.SARIF {
		outputs["sarif"] = filepath.Join(dir, "diffgate.sarif")
	}
	writeSARIF := func(w io.Writer, result *diffgate.Result) error { return sarif.WriteNamed(w, result, s.in.Name) }
	return cmp.Or(writeFile(outputs["json"], writeJSON, result), writeFile(outputs["html"], html.Write, result),
		writeFile(outputs["sarif"], writeSARIF, result), runner.SetOutputs(outputs))
}

// upload sends the result where the inputs say. Unlike a comment that is left
// out, a failure here fails the step, unless the job cannot have the rights.
func (s *actionStep) upload(ctx context.Context, p *publication, result *diffgate.Result) error {
	if result.Verdict == "" {
		return nil
	}
	u := &uploader{app: s.app, job: s.job, server: s.in.Server, name: s.in.Name}
	unprivileged := s.job.FromFork() || os.Getenv("GITHUB_ACTOR") == "dependabot[bot]"
	var serviceErr, scanningErr error
	if s.in.Server != "" && s.in.ServerToken == "" && unprivileged {
		p.notify("Nothing was sent to the report service, since this run has no secrets.")
	} else if s.in.Server != "" {
		p.report.ServiceURL, serviceErr = u.toService(ctx, result, s.in.ServerToken)
	}
	if s.in.UploadSARIF {
		if scanningErr = u.toCodeScanning(ctx, result); forge.IsDenied(scanningErr) && unprivileged {
			p.notify("Nothing was sent to code scanning, since this run's token cannot write. github/codeql-action/upload-sarif can send the output sarif.")
			scanningErr = nil
		}
	}
	return errors.Join(serviceErr, scanningErr)
}
