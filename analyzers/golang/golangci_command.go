package golang

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/tool"
)

// delegateTo has the real golangci-lint run the linters that the gate lacks,
// and adds their findings to the outcomes of the same units. A unit's key covers
// all that it imports, so the gate's cache serves for these findings too.
func delegateTo(options *Options, public *diffgate.Analyzer) {
	ownTool, ownAnalyze := public.Tool, public.Analyze
	public.Tool = func(ctx context.Context, pass *diffgate.Pass) (string, error) {
		id, err := ownTool(ctx, pass)
		if err != nil {
			return "", err
		}
		output, err := tool.Command{Args: []string{programPath(pass, options.GolangciCommand), "--version"}, Timeout: pass.Timeout}.Run(ctx)
		if err != nil {
			return "", &diffgate.Failure{Kind: diffgate.FailureMissingTool, Message: err.Error(), Remedy: "install it, or remove go.golangci-command"}
		}
		return id + "; " + strings.TrimSpace(string(output.Stdout)), nil
	}
	public.Analyze = func(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
		outcomes := runDelegated(ctx, pass, options, units)
		joining := pass.WithReport(func(unit *diffgate.Unit, outcome diffgate.Outcome) {
			if more, ok := outcomes[unit]; ok && outcome.Failure == nil {
				outcome.Findings, outcome.Failure, outcome.Reused = slices.Concat(outcome.Findings, more.Findings), more.Failure, false
			}
			pass.Report(unit, outcome)
		})
		return ownAnalyze(ctx, joining, units)
	}
}

// programPath lets a path count from the work tree, where a program with plugins is built.
func programPath(pass *diffgate.Pass, command string) string {
	if filepath.Base(command) == command || filepath.IsAbs(command) {
		return command
	}
	return filepath.Join(pass.Tree.Root(), command)
}

// runDelegated runs the program once for each module. Other systems' units are left out.
func runDelegated(ctx context.Context, pass *diffgate.Pass, options *Options, units []*diffgate.Unit) map[*diffgate.Unit]diffgate.Outcome {
	byModule := map[*rules.Config][]*diffgate.Unit{}
	for _, unit := range units {
		if config := unit.Data.(*unitData).config; len(config.Lacking) > 0 && !unit.Speculative {
			byModule[config] = append(byModule[config], unit)
		}
	}
	outcomes := map[*diffgate.Unit]diffgate.Outcome{}
	for config, units := range byModule {
		findings, err := runGolangci(ctx, pass, options, config, units)
		for _, unit := range units {
			var outcome diffgate.Outcome
			if err != nil {
				outcome.Failure = diffgate.FailureOf(err)
			}
			for _, f := range findings {
				if path.Dir(f.Path) == unit.ID || path.Base(f.Path) == "go.mod" {
					outcome.Findings = append(outcome.Findings, f)
				}
			}
			outcomes[unit] = outcome
		}
	}
	return outcomes
}

func runGolangci(ctx context.Context, pass *diffgate.Pass, options *Options, config *rules.Config, units []*diffgate.Unit) ([]diffgate.Finding, error) {
	command := options.GolangciCommand
	release, err := pass.Acquire(ctx, pass.Jobs)
	if err != nil {
		return nil, err
	}
	defer release()
	needed := []string{config.File.Path}
	for _, unit := range units {
		needed = slices.Concat(needed, unit.Files, unit.Inputs())
	}
	root, err := pass.Tree.Dir(ctx, needed...)
	if err != nil {
		return nil, err
	}
	scratch, err := pass.TempDir()
	if err != nil {
		return nil, err
	}
	report := filepath.Join(scratch, "report.json")
	args := append([]string{programPath(pass, command)}, config.File.Arguments(filepath.Join(root, config.File.Path), config.Lacking, report)...)
	for _, tag := range options.Tags {
		args = append(args, "--build-tags="+tag)
	}
	for _, unit := range units {
		args = append(args, filepath.Join(root, unit.ID))
	}
	// Its cache holds absolute paths, and would answer with those of another side.
	run := tool.Command{Args: args, Dir: filepath.Join(root, config.ModuleDir), Env: []string{"GOLANGCI_LINT_CACHE=" + scratch}, Timeout: pass.Timeout}
	for name, value := range map[string]string{"GOOS": options.GOOS, "GOARCH": options.GOARCH} {
		if value != "" {
			run.Env = append(run.Env, name+"="+value)
		}
	}
	output, err := run.Run(ctx)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(report)
	if err != nil || output.ExitCode != 0 {
		return nil, &diffgate.Failure{
			Kind: diffgate.FailureCrashed, Message: fmt.Sprintf("%s failed: %s", command, pass.Tree.Scrub(strings.TrimSpace(string(output.Stderr)))),
			Remedy: "go.golangci-command must name a build that reads " + config.File.Path + " and has " + strings.Join(config.Lacking, ", "),
		}
	}
	return delegatedFindings(pass.Tree, config, run.Dir, text)
}

func delegatedFindings(tree *diffgate.Tree, config *rules.Config, dir string, report []byte) (findings []diffgate.Finding, err error) {
	issues, err := golangci.ReadReport(report)
	for _, issue := range issues {
		name := issue.Pos.Filename
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		path, inTree := tree.Rel(name)
		f := diffgate.Finding{
			Rule: issue.FromLinter, Linter: issue.FromLinter, Severity: diffgate.SeverityWarning,
			Path: path, Line: issue.Pos.Line, Column: issue.Pos.Column, Message: tree.Scrub(issue.Text),
		}
		if rules.IsSevere(issue.Severity) {
			f.Severity = diffgate.SeverityError
		}
		switch {
		case issue.FromLinter == "typecheck": // it has then dropped all else
			return nil, &diffgate.Failure{Kind: diffgate.FailureBroken, Path: f.Path, Line: f.Line, Message: "golangci-lint cannot compile the code: " + f.Message}
		case !slices.Contains(config.Lacking, issue.FromLinter):
		case !inTree:
			return nil, &diffgate.Failure{Kind: diffgate.FailureCrashed, Message: fmt.Sprintf("golangci-lint reports outside the repository, in %s: %s", name, f.Message)}
		default:
			findings = append(findings, f)
		}
	}
	return findings, err
}
