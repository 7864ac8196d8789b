// Package clangformat reports the lines that clang-format would change, each
// with that change as its fix. A project can so hold new code to its style
// without reformatting the old.
package clangformat

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

// Options are the settings under c.clang-format.
type Options struct {
	// Style is a style's name, such as GNU, or its settings in braces. By default
	// it is the nearest .clang-format file of the repository, or else LLVM.
	Style string `yaml:"style,omitempty"`

	// Program is the name or path of clang-format. By default it is clang-format,
	// or else the one with the highest version suffix.
	Program string `yaml:"program,omitempty"`
}

var configNames = []string{".clang-format", "_clang-format", ".clang-format-ignore"}

var rule = diffgate.Rule{
	ID:       "format",
	Severity: diffgate.SeverityWarning,
	Summary:  "A line is not laid out as the project's style asks",
	Help:     "clang-format would change this line. `diffgate fix` makes that change, and leaves older lines as they are.",
	URL:      "https://clang.llvm.org/docs/ClangFormat.html",
	Bad:      "int  twice( int n ) { return n*2; }",
	Good:     "int twice(int n) { return n * 2; }",
	Language: "c",
}

type analyzer struct{ Options }

// New returns the analyzer "clang-format".
func New(options Options) *diffgate.Analyzer {
	a := analyzer{Options{Style: cmp.Or(options.Style, "file"), Program: cmp.Or(options.Program, "clang-format")}}
	return &diffgate.Analyzer{
		Name:     "clang-format",
		Units:    a.units,
		Tool:     a.tool,
		Analyze:  a.analyze,
		Tolerant: true,
		IsConfig: a.isConfig,
		Describe: func(string) diffgate.Rule { return rule },
		Rules:    func(context.Context) ([]diffgate.Rule, error) { return []diffgate.Rule{rule}, nil },
	}
}

func (a analyzer) isConfig(name string) bool {
	return slices.Contains(configNames, path.Base(name)) || a.Style == "file:"+name
}

// configs lists a tree's style files. One that is a link has its target's ID.
func (a analyzer) configs(tree *diffgate.Tree) (files []diffgate.File) {
	for _, file := range tree.Files() {
		if !a.isConfig(file.Path) {
			continue
		}
		if target, ok := tree.Lookup(file.Path); ok {
			files = append(files, diffgate.File{Path: file.Path, ID: target.ID})
		}
	}
	return files
}

func (a analyzer) units(_ context.Context, pass *diffgate.Pass) (units []*diffgate.Unit, _ error) {
	settings := cache.NewKey("clang-format").Add("style", a.Style)
	for _, config := range a.configs(pass.Tree) {
		settings.Add(config.Path, config.ID)
	}
	shared := settings.String()
	for _, file := range pass.Tree.Files() {
		if cproject.Covers(file.Path) && !file.Link && pass.Tree.HoldsUnits(file.Path) {
			units = append(units, &diffgate.Unit{ID: file.Path, Key: shared + file.ID + file.Path, Files: []string{file.Path}, Cost: file.Size})
		}
	}
	return units, nil
}

func (a analyzer) program() (string, error) {
	program, err := cproject.FindTool(a.Program)
	if err != nil {
		return "", &diffgate.Failure{
			Kind: diffgate.FailureMissingTool, Message: a.Program + " is not installed",
			Remedy: "run `apt install clang-format` or `brew install clang-format`, or set c.clang-format.program",
		}
	}
	if strings.ContainsRune(program, filepath.Separator) {
		return filepath.Abs(program)
	}
	return program, nil
}

func (a analyzer) tool(ctx context.Context, _ *diffgate.Pass) (string, error) {
	program, err := a.program()
	if err != nil {
		return "", err
	}
	return cproject.ToolVersion(ctx, program)
}

// analyze copies only the files that clang-format reads. It looks for a style
// in every folder above them, so the one above the copy ends that search.
func (a analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	program, err := a.program()
	if err != nil {
		return err
	}
	outer, err := pass.TempDir()
	if err != nil {
		return err
	}
	dir := filepath.Join(outer, "tree")
	err = errors.Join(write(outer, ".clang-format", []byte("BasedOnStyle: LLVM\n")), write(outer, ".clang-format-ignore", nil))
	for _, config := range a.configs(pass.Tree) {
		data, readErr := pass.Tree.Read(config.Path)
		err = errors.Join(err, readErr, write(dir, config.Path, data))
	}
	if err != nil {
		return &diffgate.Failure{Kind: diffgate.FailureCrashed, Message: err.Error()}
	}
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		source, err := pass.Tree.Read(unit.ID)
		if err := errors.Join(err, write(dir, unit.ID, source)); err != nil {
			return diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureCrashed, Message: err.Error()}}
		}
		command := tool.Command{Args: []string{program, "--style=" + a.Style, "--output-replacements-xml", "./" + unit.ID}, Dir: dir, Timeout: pass.Timeout}
		out, err := command.Run(ctx)
		switch {
		case err != nil:
			return diffgate.Outcome{Failure: diffgate.FailureOf(err)}
		case out.ExitCode != 0:
			return diffgate.Outcome{Failure: refusal(strings.ReplaceAll(string(out.Stderr), dir+string(filepath.Separator), ""), command)}
		}
		return diffgate.Outcome{Findings: findings(unit.ID, string(source), parseReplacements(string(out.Stdout)))}
	})
}

func refusal(stderr string, command tool.Command) *diffgate.Failure {
	message, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	failure := &diffgate.Failure{
		Kind: diffgate.FailureBroken, Message: "clang-format: " + message, Command: command.String(),
		Remedy: "correct the style, or set c.clang-format.program to the version that it was written for",
	}
	if strings.Contains(stderr, "byte order mark") {
		failure.Kind, failure.Remedy = diffgate.FailureSkipped, "save the file as UTF-8"
	}
	return failure
}

func write(dir, name string, data []byte) error {
	target := filepath.Join(dir, filepath.FromSlash(name))
	return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, data, 0o600))
}
