package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/analyzers/ci/internal/workflow"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/tool"
)

const maxFileSize = 2 << 20

const errFileSize = text.LimitError("the file is larger than 2 MiB")

var (
	errOtherShell = errors.New("its first line names a program other than sh, bash or dash")
	errUnparsed   = errors.New("it does not parse")
)

// A run is the analysis of one file.
type run struct {
	*job
	pass     *diffgate.Pass
	contents string
	lines    *text.Lines
	findings []diffgate.Finding
	fatal    *diffgate.Finding
}

func analyze(ctx context.Context, pass *diffgate.Pass, j *job) diffgate.Outcome {
	r := &run{job: j, pass: pass}
	err := r.check(ctx)
	outcome := diffgate.Outcome{Findings: distinct(r.findings)}
	if err != nil {
		outcome.Failure = r.failure(err)
	}
	return outcome
}

func (r *run) failure(err error) *diffgate.Failure {
	f := &diffgate.Failure{Kind: diffgate.FailureBroken, Path: r.Path, Message: err.Error()}
	var limit text.LimitError
	switch {
	case errors.Is(err, text.ErrTemplate), errors.Is(err, errOtherShell):
		f.Kind = diffgate.FailureSkipped
	case errors.Is(err, errUnparsed):
		// The finding fails the gate. The failure says that the file's other
		// defects are not known, so that repairing it is not blamed for them.
		f.Kind, f.Line = diffgate.FailureSkipped, r.fatal.Line
	case errors.As(err, &limit):
		f.Kind, f.Remedy = diffgate.FailureParser, "split the file, or list it under exclude"
	case errors.Is(err, tool.ErrKilled):
		f.Kind = diffgate.FailureKilled
	}
	return f
}

func (r *run) read(file diffgate.File) (string, error) {
	if file.Size > maxFileSize {
		return "", errFileSize
	}
	data, err := r.pass.Tree.Read(file.Path)
	return decode.Text(data), err
}

func (r *run) check(ctx context.Context) (err error) {
	if r.kind == kindTemplate {
		return text.ErrTemplate
	}
	if r.contents, err = r.read(r.File); err != nil {
		return err
	}
	r.lines = text.NewLines(r.contents)
	scripts, err := r.scripts()
	if syntax, ok := errors.AsType[*pipeline.SyntaxError](err); ok {
		r.add(syntax.Finding)
		return errUnparsed
	} else if err != nil {
		return err
	}

	sourced := map[string]string{}
	for spelled, file := range r.sourced {
		if sourced[spelled], err = r.read(file); err != nil {
			return err
		}
	}
	var parsed []shell.Script
	var skipped error
	for _, script := range scripts {
		findings, err := shell.Check(script, sourced)
		if errors.Is(err, shell.ErrSyntax) && strings.Contains(path.Base(r.Path), "template") {
			findings, err = nil, text.ErrTemplate
		}
		r.add(findings...)
		switch {
		case errors.Is(err, text.ErrTemplate):
			skipped = err
		case errors.Is(err, shell.ErrSyntax):
			if r.kind == kindScript {
				return errUnparsed
			}
		case err != nil:
			return err
		case !script.Doubtful:
			parsed = append(parsed, script)
		}
	}
	if r.shellCheck && len(parsed) > 0 {
		return cmp.Or(r.runShellCheck(ctx, parsed), skipped)
	}
	return skipped
}

// scripts returns the shell code in the file. A workflow gets actionlint's
// findings on the way.
func (r *run) scripts() ([]shell.Script, error) {
	if r.kind == kindScript {
		line := shell.Shebang(r.contents)
		if len(line) == 0 {
			line = []string{"bash"}
		}
		invocation, ok := shell.Invoke(line)
		if !ok && strings.ContainsAny(line[0], "@{") {
			return nil, text.ErrTemplate
		} else if !ok {
			return nil, errOtherShell
		}
		invocation.Options.Pipefail = invocation.Options.Pipefail || r.pipefail
		return []shell.Script{{Text: text.Whole(r.contents), Shell: invocation.Shell, Options: invocation.Options}}, nil
	}
	document, err := pipeline.Parse(r.contents)
	if err != nil {
		return nil, err
	}
	switch r.kind {
	case kindAction:
		return document.Action(), nil
	case kindBuildkite:
		return document.Buildkite(), nil
	case kindGitLab:
		return document.GitLab(), nil
	case kindCloudBuild:
		return document.CloudBuild(), nil
	}
	return document.Workflow(), r.lintWorkflow(document)
}

func (r *run) lintWorkflow(document *pipeline.Document) error {
	local := map[string]string{}
	for _, name := range r.present {
		local[name] = ""
	}
	for name, file := range r.local {
		contents, err := r.read(file)
		if err == nil {
			_, err = pipeline.Parse(contents)
		}
		// actionlint explains a syntax error, but it knows no limits.
		if _, syntax := errors.AsType[*pipeline.SyntaxError](err); err != nil && !syntax && !errors.Is(err, text.ErrTemplate) {
			return fmt.Errorf("%s: %w", name, err)
		}
		local[name] = contents
	}
	findings, err := workflow.Check(workflow.Input{
		Path: r.Path, Source: r.contents, Document: document, Config: r.config,
		Local: local, TempDir: r.pass.TempDir,
	})
	r.add(findings...)
	return err
}

func (r *run) add(findings ...text.Finding) {
	for _, f := range findings {
		finding := r.place(f, diffgate.SeverityWarning)
		if f.Fatal {
			finding.Severity, r.fatal = diffgate.SeverityError, &finding
		}
		r.findings = append(r.findings, finding)
	}
}

func (r *run) place(f text.Finding, severity diffgate.Severity) diffgate.Finding {
	finding := diffgate.Finding{Rule: f.Rule, Severity: severity, Path: r.Path, Message: f.Message, Function: f.Function}
	finding.Line, finding.Column = r.lines.Position(f.Offset)
	for _, note := range f.Related {
		step := diffgate.Step{Path: r.Path, Message: note.Message}
		step.Line, step.Column = r.lines.Position(note.Offset)
		finding.Trace = append(finding.Trace, step)
	}
	return finding
}

// distinct sorts findings and drops the repeats that YAML aliases and shared
// scripts cause. A rule of ours reports a line once, since one repair serves.
func distinct(findings []diffgate.Finding) []diffgate.Finding {
	slices.SortStableFunc(findings, func(a, b diffgate.Finding) int {
		return cmp.Or(a.Line-b.Line, cmp.Compare(a.Rule, b.Rule), a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	own := shell.Rules()
	return slices.CompactFunc(findings, func(a, b diffgate.Finding) bool {
		return a.Line == b.Line && a.Rule == b.Rule && (a.Column == b.Column && a.Message == b.Message ||
			slices.ContainsFunc(own, func(rule diffgate.Rule) bool { return rule.ID == a.Rule }))
	})
}
