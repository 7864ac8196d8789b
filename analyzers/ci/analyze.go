package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
	"github.com/diffgate/diffgate/analyzers/ci/internal/recipe"
	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/analyzers/ci/internal/workflow"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/decode"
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
	stored   []byte
	contents string
	lines    *text.Lines
	findings []diffgate.Finding
	gaps     []diffgate.Gap
	fatal    *diffgate.Finding
}

func analyze(ctx context.Context, pass *diffgate.Pass, j *job) diffgate.Outcome {
	r := &run{job: j, pass: pass}
	err := r.check(ctx)
	outcome := diffgate.Outcome{Findings: distinct(r.findings), Gaps: r.gaps}
	if err != nil {
		outcome.Failure = r.failure(err)
	}
	return outcome
}

func (r *run) failure(err error) *diffgate.Failure {
	f := diffgate.FailureOf(err)
	f.Path = r.Path
	var limit text.LimitError
	switch {
	case errors.Is(err, text.ErrTemplate), errors.Is(err, errOtherShell):
		f.Kind, f.Remedy = diffgate.FailureSkipped, "check it with a tool of your own under tools, or list it under exclude"
	case errors.Is(err, errUnparsed):
		// The finding fails the gate. The failure says that the file's other
		// defects are not known, so that repairing it is not blamed for them.
		f.Kind, f.Line, f.Remedy = diffgate.FailureSkipped, r.fatal.Line, "repair the syntax error"
	case errors.As(err, &limit):
		f.Kind, f.Remedy = diffgate.FailureParser, "split the file, or list it under exclude"
	}
	return f
}

func read(tree *diffgate.Tree, file diffgate.File) ([]byte, error) {
	if file.Size > maxFileSize {
		return nil, errFileSize
	}
	return tree.Read(file.Path)
}

func readText(tree *diffgate.Tree, file diffgate.File) (string, error) {
	data, err := read(tree, file)
	return decode.Text(data), err
}

func (r *run) check(ctx context.Context) (err error) {
	if r.kind == kindTemplate {
		return text.ErrTemplate
	}
	if r.stored, err = read(r.pass.Tree, r.File); err != nil {
		return err
	}
	r.contents = decode.Text(r.stored)
	r.lines = text.NewLines(r.contents)
	scripts, document, err := r.scriptsIn(r.contents)
	if syntax, ok := errors.AsType[*pipeline.SyntaxError](err); ok {
		r.add(syntax.Finding)
		return errUnparsed
	} else if err != nil {
		return err
	}
	if r.kind == kindWorkflow || r.kind == kindAction {
		r.add(document.LostResults()...)
	}
	if r.kind == kindWorkflow {
		if err := r.lintWorkflow(document); err != nil {
			return err
		}
	}
	if r.kind == kindScript {
		scripts[0].CarriageReturns = carriageReturns(r.stored, r.contents)
	}
	return r.checkScripts(ctx, scripts)
}

func (r *run) checkScripts(ctx context.Context, scripts []shell.Script) (err error) {
	sourced := map[string]string{}
	for spelled, file := range r.sourced {
		if sourced[spelled], err = readText(r.pass.Tree, file); err != nil {
			return err
		}
	}
	var commands [][]shell.Command
	var parsed []shell.Script
	var skipped error
	for _, script := range scripts {
		if script.Foreign {
			r.addGap(script, "the step is not for sh or bash")
			continue
		}
		script.Compared = r.before.ID != ""
		result, err := shell.Check(script, sourced)
		if errors.Is(err, shell.ErrSyntax) && strings.Contains(path.Base(r.Path), "template") {
			result, err = shell.Result{}, text.ErrTemplate
		}
		r.add(result.Findings...)
		commands = append(commands, result.Commands)
		switch {
		case r.kind.isRecipe():
			// Too much of it is filled in later to expect that it parses.
		case errors.Is(err, text.ErrTemplate):
			skipped = err
		case errors.Is(err, shell.ErrSyntax) && r.kind == kindScript:
			return errUnparsed
		case errors.Is(err, shell.ErrSyntax):
			r.addGap(script, "the step does not parse as bash")
		case err != nil:
			return err
		case !script.Doubtful:
			if result.End < len(script.Text.Value) {
				script.Text = script.Text.Slice(0, result.End)
			}
			parsed = append(parsed, script)
		}
	}
	if r.before.ID != "" {
		r.checkAgainstBase(commands, sourced)
	}
	if r.shellCheck && len(parsed) > 0 {
		return cmp.Or(r.runShellCheck(ctx, parsed), skipped)
	}
	return skipped
}

// scriptsIn returns the shell code in some version of the file, and the
// document if the file is YAML.
func (j *job) scriptsIn(contents string) ([]shell.Script, *pipeline.Document, error) {
	switch j.kind {
	case kindScript:
		script, err := j.wholeScript(contents)
		return []shell.Script{script}, nil, err
	case kindMakefile:
		makefile := recipe.ParseMakefile(contents)
		return makefile.Scripts(makefile.Make.With(j.make)), nil, nil
	case kindDockerfile:
		return recipe.Dockerfile(contents), nil, nil
	}
	document, err := pipeline.Parse(contents)
	if err != nil {
		return nil, nil, err
	}
	scriptsOf := map[kind]func() []shell.Script{
		kindWorkflow: document.Workflow, kindAction: document.Action, kindBuildkite: document.Buildkite,
		kindGitLab: document.GitLab, kindCloudBuild: document.CloudBuild, kindCircleCI: document.CircleCI,
	}
	return scriptsOf[j.kind](), document, nil
}

func (j *job) wholeScript(contents string) (shell.Script, error) {
	shebang := shell.Shebang(contents)
	line := shebang
	if len(line) == 0 {
		line = []string{"bash"}
	}
	invocation, ok := shell.Invoke(line)
	if !ok && strings.ContainsAny(line[0], "@{") {
		return shell.Script{}, text.ErrTemplate
	} else if !ok {
		return shell.Script{}, errOtherShell
	}
	invocation.Options.Pipefail = invocation.Options.Pipefail || j.pipefail
	return shell.Script{
		Text: text.Whole(contents), Shell: invocation.Shell, Options: invocation.Options, Indent: new(""),
		Sourced: j.isSourced || len(shebang) == 0, InCI: isForCI(j.Path),
	}, nil
}

func (r *run) lintWorkflow(document *pipeline.Document) error {
	local := map[string]string{}
	for _, name := range r.present {
		local[name] = ""
	}
	for name, file := range r.local {
		contents, err := readText(r.pass.Tree, file)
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
