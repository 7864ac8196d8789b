package action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/forge/runner"
	"github.com/diffgate/diffgate/internal/service"
	"github.com/diffgate/diffgate/report/html"
	"github.com/diffgate/diffgate/sarif"
)

// Run judges the change, writes the artifact's files into a folder, and
// publishes. It returns the step's verdict, which a shard and a run that only
// comments do not have.
func Run(ctx context.Context, gate Gate, out string) (diffgate.Verdict, error) {
	s, err := newStep(gate)
	if err != nil {
		return "", err
	}
	if s.in.CommentFrom != "" {
		return "", s.comment(ctx)
	}
	result, err := s.judge(ctx)
	if err != nil {
		return "", errors.Join(err, s.writeFailure(out, err))
	}
	if s.in.Server != "" && s.in.Triage && result.Verdict != "" {
		service.Honour(ctx, s.in.Server, s.in.ServerToken, s.job.Repository, result)
	}
	if err := s.writeReports(out, result); err != nil {
		return "", err
	}

	p := &publication{job: s.job, targets: s.targets, report: forge.Report{Name: s.in.Name}}
	verdict := result.Verdict
	if err := s.upload(ctx, p, result); err != nil {
		p.notes = append(p.notes, runner.Message(diffgate.SeverityError, err.Error()))
		if verdict == diffgate.VerdictPass {
			verdict = diffgate.VerdictError
		}
	}
	p.publish(ctx, result)
	if result.Verdict != "" && s.job.Event.PullRequest.Number != 0 {
		p.warn(Artifact{Result: p.report.Result, Name: s.in.Name}.Write(out))
	}
	return verdict, p.print(s.Console, result)
}

func (s *step) judge(ctx context.Context) (*diffgate.Result, error) {
	parts, err := s.readParts() // their folder counts from the workspace
	if err != nil {
		return nil, err
	}
	if err := os.Chdir(s.in.Dir); err != nil {
		return nil, fmt.Errorf("the input working-directory is wrong: %w", err)
	}
	if err := trustCheckout(); err != nil {
		return nil, fmt.Errorf("cannot configure git: %w", err)
	}
	if s.in.Merge != "" {
		return diffgate.Merge(ctx, parts, diffgate.FailOn(s.in.FailOn))
	}
	return s.check(ctx)
}

func (s *step) readParts() (parts []*diffgate.Result, err error) {
	if s.in.Merge == "" {
		return nil, nil
	}
	paths, err := Find(s.in.Merge, ResultFile)
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("there is no %s under %s: download the shards' artifacts there, and see whether their jobs failed", ResultFile, s.in.Merge)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		part, err := diffgate.ReadResult(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		parts = append(parts, part)
	}
	return parts, err
}

func (s *step) check(ctx context.Context) (*diffgate.Result, error) {
	args := s.in.CheckArguments()
	if dir := s.cacheDir(); dir != "" {
		args = append(args, "--cache-dir="+dir)
	}
	if os.Getenv("RUNNER_DEBUG") == "1" {
		args = append(args, "--verbose")
	}
	options, err := s.Options(args)
	if err != nil {
		return nil, err
	}
	options.Judged = func(result *diffgate.Result) {
		fmt.Fprintf(s.Stderr, "%d new; proving causes and checking fixes\n", result.Count(diffgate.StateNew))
	}
	if configure := options.Configure; s.in.Install {
		installer := &Installer{
			LLVMVersion: s.in.LLVMVersion, CodeCheckerVersion: s.in.CodeCheckerVersion, Parent: os.Getenv("RUNNER_TEMP"), Log: Guard(s.Stderr),
		}
		options.Configure = func(base, head *diffgate.Tree, options *diffgate.Options) error {
			err := configure(base, head, options)
			installer.Equip(options.Analyzers)
			return err
		}
	}
	return diffgate.Check(ctx, options)
}

// writeReports writes the files and names them in the step's outputs.
func (s *step) writeReports(dir string, result *diffgate.Result) error {
	outputs := map[string]string{"cache-grew": strconv.FormatBool(result.Units.Analyzed > 0)}
	var failures []error
	write := func(output, name string, format func(io.Writer) error) {
		var text bytes.Buffer
		path := filepath.Join(dir, name)
		if err := cmp.Or(format(&text), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text.Bytes(), 0o644)); err != nil {
			failures = append(failures, fmt.Errorf("cannot write %s: %w", path, err))
		} else {
			outputs[output] = path
		}
	}
	write("json", ResultFile, result.WriteJSON)
	if result.Verdict != "" {
		outputs["result-html-dir"] = filepath.Join(dir, "html")
		write("html", "html/index.html", func(w io.Writer) error { return html.Write(w, result) })
	}
	if result.Verdict != "" && s.in.SARIF {
		write("sarif", "diffgate.sarif", func(w io.Writer) error { return sarif.WriteNamed(w, result, s.in.Name) })
	}
	return errors.Join(append(failures, runner.SetOutputs(outputs))...)
}

// writeFailure leaves a report that says why there is no other. A shard leaves
// none, so that the merge misses its part.
func (s *step) writeFailure(dir string, cause error) error {
	if s.in.Shard != "" {
		return nil
	}
	return s.writeReports(dir, &diffgate.Result{
		Version: diffgate.FormatVersion, Verdict: diffgate.VerdictError,
		Problems: []diffgate.Problem{{Analyzer: "diffgate", Side: diffgate.SideHead, Message: cause.Error(), Blocking: true}},
	})
}

// upload sends the result where the inputs say. Unlike a comment that is left
// out, a failure here fails the step, unless the job cannot have the rights.
func (s *step) upload(ctx context.Context, p *publication, result *diffgate.Result) error {
	if result.Verdict == "" {
		return nil
	}
	return errors.Join(s.toService(ctx, p, result), s.toCodeScanning(ctx, p, result))
}

func (s *step) toService(ctx context.Context, p *publication, result *diffgate.Result) error {
	if s.in.Server == "" {
		return nil
	}
	if s.in.ServerToken == "" && s.job.IsUnprivileged() {
		p.notify("Nothing was sent to the report service, since this run has no secrets.")
		return nil
	}
	run := service.Run{Repo: s.job.Repository, Name: s.in.Name}
	run.Locate(ctx, result)
	receipt, err := service.Upload(ctx, s.in.Server, s.in.ServerToken, run, result)
	if err != nil {
		return err
	}
	p.report.ServiceURL = receipt.URL
	_, err = fmt.Fprintln(Guard(s.Stdout), receipt.URL)
	return err
}

func (s *step) toCodeScanning(ctx context.Context, p *publication, result *diffgate.Result) error {
	if !s.in.UploadSARIF {
		return nil
	}
	err := (&forge.Uploader{Job: s.job, Log: s.Stdout, Name: s.in.Name}).ToCodeScanning(ctx, result)
	if forge.IsDenied(err) && s.job.IsUnprivileged() {
		p.notify("Nothing was sent to code scanning, since this run's token cannot write. github/codeql-action/upload-sarif can send the output sarif.")
		return nil
	}
	return err
}
