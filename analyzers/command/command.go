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
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/tool"
)

// New returns the analyzer that the options define, or what is wrong with them.
func New(name string, options Options) (*diffgate.Analyzer, error) {
	if err := options.validate(); err != nil {
		return nil, fmt.Errorf("tool %q: %w", name, err)
	}
	t := &linter{name: name, Options: options}
	t.Dir = path.Clean(t.Dir)
	if t.HeadSARIF != "" {
		return &diffgate.Analyzer{Name: name, Units: t.importedUnits, Analyze: reportImported, Describe: t.rules.describe}, nil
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
	return &diffgate.Analyzer{Name: name, Units: t.units, Tool: t.identify, Analyze: t.analyze, Describe: t.rules.describe}, nil
}

type linter struct {
	Options
	name       string
	errorLine  *regexp.Regexp // nil without an ErrorPattern
	rules      ruleBook
	workspaces sync.Map // *diffgate.Tree to func() (string, error)
}

func (t *linter) units(_ context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	t.rules.load(pass, t.rulesKey())
	settings, err := json.Marshal(t.Options)
	if err != nil {
		return nil, err
	}
	shared := cache.NewKey("command").Add("options", string(settings))
	config := t.configFiles(pass.Head)
	for _, name := range slices.Sorted(maps.Keys(config)) {
		shared.Add("config", name, config[name].ID)
	}
	for _, name := range t.Ignored {
		file, _ := pass.Head.Lookup(name)
		shared.Add("ignored", name, file.ID)
	}

	var judged []diffgate.File
	var inputs []string
	for _, file := range pass.Tree.Files() {
		covered := matchesAny(t.Files, file.Path)
		isInput := matchesAny(t.Inputs, file.Path)
		isJudged := covered && !file.Link && pass.Tree.HoldsUnits(file.Path)
		if isJudged {
			judged = append(judged, file)
		}
		// A tool that runs once reads excluded and vendored files too.
		if isInput || covered && !t.uses(oneFile) {
			target, _ := pass.Tree.Lookup(file.Path)
			shared.Add("input", file.Path, file.ID, target.ID)
			inputs = append(inputs, file.Path)
		}
	}
	if len(judged) == 0 {
		if pass.Side == diffgate.SideHead {
			pass.Noticef("%s judges no file: nothing matches %s", t.name, strings.Join(t.Files, ", "))
		}
		return nil, nil
	}

	common := shared.String()
	if !t.uses(oneFile) {
		unit := &diffgate.Unit{ID: t.name, Key: common, Files: inputs}
		names := make([]string, len(judged))
		for i, file := range judged {
			names[i] = file.Path
			unit.Cost += file.Size
		}
		unit.Key, unit.Data = cache.NewKey(common).Add("judged", names...).String(), names
		return []*diffgate.Unit{unit}, nil
	}
	units := make([]*diffgate.Unit, len(judged))
	for i, file := range judged {
		units[i] = &diffgate.Unit{
			ID:    file.Path,
			Key:   cache.NewKey(common).Add("file", file.Path, file.ID).String(),
			Files: append([]string{file.Path}, inputs...),
			Cost:  file.Size,
			Data:  []string{file.Path},
		}
	}
	return units, nil
}

// configFiles returns a tree's files that are the tool or its settings: those
// that Config matches, and those that the command names and does not judge.
func (t *linter) configFiles(tree *diffgate.Tree) map[string]diffgate.File {
	files := map[string]diffgate.File{}
	add := func(name string) {
		if file, ok := tree.Lookup(name); ok {
			files[name] = file
		}
	}
	for _, file := range tree.Files() {
		if matchesAny(t.Config, file.Path) {
			add(file.Path)
		}
	}
	for i, word := range t.Command {
		if i == 0 && !strings.Contains(word, "/") {
			continue // found on PATH
		}
		name := path.Join(t.Dir, word[strings.LastIndex(word, "=")+1:])
		if i == 0 || !matchesAny(t.Files, name) && !matchesAny(t.Inputs, name) {
			add(name)
		}
	}
	return files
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
	program := t.Command[0]
	if strings.Contains(program, "/") && !path.IsAbs(program) {
		return "", nil // part of the repository, and so of the keys
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s needs the program %q, which is not on PATH; install it, or correct the command", t.name, program)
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
	once, _ := t.workspaces.LoadOrStore(pass.Tree, sync.OnceValues(func() (string, error) { return t.layOut(ctx, pass) }))
	root, err := once.(func() (string, error))()
	if err != nil {
		return fmt.Errorf("cannot copy the tree for %s: %w", t.name, err)
	}
	defer t.rules.store(pass, t.rulesKey())
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		return t.run(ctx, pass, root, unit.Data.([]string))
	})
}

func (t *linter) rulesKey() string {
	return cache.NewKey("command rules").Add(t.name, t.Command...).String()
}
