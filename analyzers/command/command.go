// Package command makes an analyzer of any tool: from a command that runs on
// both sides, or from SARIF files that are already there.
//
// Nothing is known about such a tool, so it gets a private copy of the tree to
// write in, and its silence counts as "clean" only if its exit status and its
// report both say so.
package command

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

// New returns the analyzer that the options define, or what is wrong with them.
// A command that asks for compile commands gets those that are found without
// any settings.
func New(name string, options Options) (*diffgate.Analyzer, error) {
	return NewFor(cproject.New(cproject.Options{}), name, options)
}

// NewFor is like [New], with the compile commands of a given project.
func NewFor(project *cproject.Project, name string, options Options) (*diffgate.Analyzer, error) {
	if err := options.validate(); err != nil {
		return nil, fmt.Errorf("tool %q: %w", name, err)
	}
	t := &linter{name: name, Options: options, project: project}
	t.Dir = path.Clean(t.Dir)
	// What a tool made of a line is not known. Without Covers it counts for its
	// own files, but closes no other analyzer's gap.
	analyzer := &diffgate.Analyzer{Name: name, Describe: t.rules.describe}
	if t.HeadSARIF != "" {
		analyzer.Units, analyzer.Analyze, analyzer.ReadyMade = t.importedUnits, reportImported, true
		return analyzer, nil
	}
	if t.ErrorPattern != "" {
		var err error
		if t.errorLine, err = regexp.Compile(t.ErrorPattern); err != nil {
			return nil, fmt.Errorf("tool %q: error-pattern: %w", name, err)
		}
	}
	if t.ExitCodes == nil {
		t.ExitCodes = []int{1}
	}
	t.program, t.named = t.namedFiles()
	analyzer.Units, analyzer.Tool, analyzer.Analyze, analyzer.IsConfig = t.units, t.identify, t.analyze, t.isConfig
	return analyzer, nil
}

type linter struct {
	Options
	name      string
	program   string         // its path, if it is a file of the repository
	named     []string       // the paths that the command may mean, program included
	errorLine *regexp.Regexp // nil without an ErrorPattern
	project   *cproject.Project
	rules     ruleBook
	copies    cache.Flights[*diffgate.Tree, *workspace.Dir]
}

func (t *linter) identify(ctx context.Context, pass *diffgate.Pass) (string, error) {
	if len(t.Version) > 0 {
		dir := path.Join(pass.Head.Root(), t.Dir)
		out, err := tool.Command{Args: t.Version, Dir: dir, Timeout: pass.Timeout}.Run(ctx)
		if err == nil && out.ExitCode != 0 {
			err = fmt.Errorf("exit status %d: %s", out.ExitCode, firstError(out))
		}
		if err != nil {
			return "", fmt.Errorf("the version command of %s failed: %w", t.name, err)
		}
		return pass.Head.Scrub(string(out.Stdout) + string(out.Stderr)), nil
	}
	if t.program != "" {
		return "", nil // part of the repository, and so of the keys
	}
	program := t.Command[0]
	found, err := exec.LookPath(program)
	if err != nil {
		return "", &diffgate.Failure{
			Kind:    diffgate.FailureMissingTool,
			Message: fmt.Sprintf("%s needs the program %q, which is not on PATH", t.name, program),
			Remedy:  "install it, or correct the command",
		}
	}
	file, err := os.Open(found)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%s %x", path.Base(program), hash.Sum(nil)[:12]), err
}

func (t *linter) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	dir, err := t.copies.Do(pass.Tree, func() (*workspace.Dir, error) { return t.layOut(ctx, pass) })
	if err != nil {
		return err
	}
	defer t.rules.store(pass, t.rulesKey())
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		return t.run(ctx, pass, dir, unit.Data.([]string))
	})
}

// layOut copies a side, with links to the ignored files that the tool needs.
func (t *linter) layOut(ctx context.Context, pass *diffgate.Pass) (*workspace.Dir, error) {
	dir, err := workspace.Private(ctx, pass.Tree)
	if err != nil {
		return nil, err
	}
	work, err := os.OpenRoot(pass.Head.Root())
	if err != nil {
		return nil, err
	}
	defer work.Close()
	for _, name := range t.Ignored {
		name = path.Clean(name)
		if _, err := fs.Stat(work.FS(), name); err != nil {
			return nil, broken(fmt.Sprintf("%q, listed under ignored, is not in the repository", name), "install or generate it first")
		}
		if _, err := os.Lstat(filepath.Join(dir.Path, name)); err == nil {
			continue // git does not ignore it after all
		}
		if err := dir.Link(name); err != nil {
			return nil, err
		}
	}
	if !t.usesDatabase() {
		return dir, nil
	}
	_, write, err := t.project.Database(ctx, pass)
	if err != nil {
		return nil, err
	}
	commands, err := write(dir)
	if err != nil {
		return nil, err
	}
	// At the root, tools that search for the file find it too.
	return dir, dir.Write(databaseName, commands, 0o644)
}

const databaseName = "compile_commands.json"

func (t *linter) rulesKey() string { return t.name + "\x00" + strings.Join(t.Command, "\x00") }

// broken returns a failure that a setting may cure.
func broken(message, remedy string) *diffgate.Failure {
	return &diffgate.Failure{Kind: diffgate.FailureBroken, Message: message, Remedy: remedy}
}
