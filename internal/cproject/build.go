package cproject

// A side is built in a private copy, so the repository stays as it is, a tree
// that is already built is compiled again, and the base gets its own flags.
//
// The result is cached under the tree's recipe: the contents of every file that
// a build could read, but only the names of sources and headers. After an
// ordinary edit both sides then share one result, and the head is only built
// on top of it, to see that it still builds (rebuild.go). That does not hold
// where the build step writes code, which could be made of any file, or where
// git is run: such a result is kept for its own tree or commit alone.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

const buildTimeout = time.Hour

const storedBuilds = cache.Table[database]("c builds")

// built returns the result of building a tree, from the cache if it is there.
func (p *Project) built(ctx context.Context, pass *diffgate.Pass, tree *diffgate.Tree) (*database, error) {
	var carried []carriedFile
	if p.options.Configure == "" {
		carried = listCarried(tree)
	}
	keys := p.buildKeys(ctx, pass, tree, carried)

	p.building.Lock()
	defer p.building.Unlock()
	if db := cmp.Or(p.loadBuild(pass, keys.commit), p.loadBuild(pass, keys.tree)); db != nil {
		return db, nil
	}
	if err := p.failed[keys.commit]; err != nil {
		return nil, err
	}
	db := p.loadBuild(pass, keys.recipe)
	if db != nil && (tree != pass.Head || p.options.Build == "") {
		return db, nil
	}
	if db == nil || !p.rebuilds(ctx, pass, keys.recipe) {
		var err error
		if db, err = p.build(ctx, pass, tree, carried, keys.recipe); err != nil {
			p.failed[keys.commit] = err
			return nil, err
		}
	}
	valid := []string{keys.recipe, keys.tree}
	if db.AskedGit {
		valid = []string{keys.commit}
	} else if db.Volatile {
		valid = []string{keys.tree}
	}
	db.Key = valid[0]
	for _, key := range valid {
		p.builds[key] = db
		storedBuilds.Store(pass, key, *db)
	}
	return db, nil
}

func (p *Project) loadBuild(pass *diffgate.Pass, key string) *database {
	if p.builds[key] == nil {
		if db, ok := storedBuilds.Load(pass, key); ok {
			p.builds[key] = &db
		}
	}
	return p.builds[key]
}

// A build is a private copy in which the project's commands run.
type build struct {
	*workspace.Dir
	pass     *diffgate.Pass
	tree     *diffgate.Tree
	recorder *recorder
	release  func()
}

func startBuild(ctx context.Context, pass *diffgate.Pass, tree *diffgate.Tree, carried []carriedFile) (_ *build, err error) {
	b := &build{pass: pass, tree: tree}
	if b.Dir, err = workspace.Private(ctx, tree); err != nil {
		return nil, err
	}
	if err = prepareCopy(tree, b.Path, carried); err == nil {
		b.recorder, err = newRecorder(filepath.Dir(b.Path))
	}
	if err != nil {
		return nil, NoSpace(fmt.Errorf("cannot copy the tree to build it: %w", err))
	}
	if err := b.AddRepository(ctx); err != nil {
		return nil, err
	}
	b.release, err = pass.Acquire(ctx, 1)
	return b, err
}

func (b *build) end() {
	b.release()
	_ = os.RemoveAll(filepath.Dir(b.Path)) // early, since it is large; the run removes it anyway
}

func (p *Project) build(ctx context.Context, pass *diffgate.Pass, tree *diffgate.Tree, carried []carriedFile, recipe string) (*database, error) {
	b, err := startBuild(ctx, pass, tree, carried)
	if err != nil {
		return nil, err
	}
	defer b.end()
	before, started := stamps(b.Path), time.Now()
	if _, err := b.run(ctx, "c.configure", p.options.Configure); err != nil {
		return nil, err
	}
	configured := stamps(b.Path)
	if err := b.recorder.forget(); err != nil {
		return nil, NoSpace(err)
	}
	log, err := b.run(ctx, "c.build", p.options.Build)
	if err != nil {
		return nil, err
	}
	after := stamps(b.Path)

	db := &database{Built: true, AskedGit: b.recorder.sawGit()}
	if db.Commands, err = p.commandsOfBuild(b.Path, before, after, b.recorder, log); err != nil {
		return nil, err
	}
	if err := db.keepGenerated(b, configured, after, p.includedNames(tree)); err != nil {
		return nil, err
	}
	if p.options.Build != "" && !db.Volatile && !db.AskedGit {
		b.keepProducts(recipe, products{Started: started})
	}
	return db, nil
}

// run runs the command of a setting, and returns what it printed.
func (b *build) run(ctx context.Context, setting, script string) (log string, err error) {
	if script == "" {
		return "", nil
	}
	b.pass.Logf("running %s in a copy of the tree: %s", setting, script)
	out, err := tool.Command{Args: []string{"sh", "-ec", script}, Dir: b.Path, Env: b.recorder.env, Timeout: buildTimeout}.Run(ctx)
	if err != nil {
		return "", fmt.Errorf("%s (`%s`): %w", setting, script, err)
	}
	if out.ExitCode != 0 {
		output := slices.Concat(out.Stderr, out.Stdout)
		b.pass.Logf("%s", output)
		return "", &diffgate.Failure{
			Kind:    diffgate.FailureBroken,
			Message: fmt.Sprintf("%s (`%s`) failed with exit status %d: %s", setting, script, out.ExitCode, b.Scrub(firstBuildError(string(output)))),
			Remedy:  "it must work in a fresh clone (--verbose shows its output)",
		}
	}
	return string(out.Stdout), nil
}

// firstBuildError picks the line of a build's output that says what went wrong.
func firstBuildError(output string) string {
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(output, "\uFFFD")), "\n")
	for _, sign := range []string{"undefined reference", "error: ", "ERROR: ", "CMake Error", ": not found", "*** "} {
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, sign) }); i >= 0 {
			// CMake puts the place on one line and the reason on the next.
			if strings.HasSuffix(lines[i], ":") && i+1 < len(lines) {
				return lines[i] + " " + strings.TrimSpace(lines[i+1])
			}
			return strings.TrimSpace(lines[i])
		}
	}
	return strings.TrimSpace(lines[0])
}

// commandsOfBuild prefers a database that the build wrote to what was recorded.
func (p *Project) commandsOfBuild(dir string, before, after map[string]time.Time, recorder *recorder, log string) ([]compdb.Command, error) {
	var written []string
	for name, stamp := range after {
		if path.Base(name) == databaseName && !stamp.Equal(before[name]) {
			written = append(written, filepath.Join(dir, name))
		}
	}
	slices.SortFunc(written, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	file := firstExisting(p.options.candidates(dir))
	if !slices.Contains(written, file) && len(written) > 0 {
		file = written[0]
	}
	entries := recorder.entries(dir, log)
	relocator := &compdb.Relocator{Root: dir, Home: dir}
	if file != "" && (len(written) > 0 || len(entries) == 0) {
		listed, err := readEntries(file, strings.TrimPrefix(file, dir+string(filepath.Separator)))
		if err != nil && len(entries) == 0 {
			return nil, err
		} else if err == nil {
			entries, relocator.Home = listed, filepath.Dir(file)
		}
	}
	for _, entry := range entries {
		if filepath.IsAbs(relocator.Locate(relocator.Home, entry.Directory)) {
			return nil, fmt.Errorf("the build works in %s, outside the private copy in which diffgate runs it, so that the two sides would share it; "+
				"give c.configure and c.build a relative folder, such as build", entry.Directory)
		}
	}
	commands, err := relocator.Commands(entries)
	if err != nil {
		return nil, fmt.Errorf("cannot use what the build ran: %w", err)
	}
	for i := range commands {
		commands[i].Compiler = recorder.unwrap(commands[i].Compiler)
	}
	if len(commands) == 0 && p.options.Build == "" {
		return nil, errors.New("c.configure wrote no " + databaseName + "; set c.build too (such as `make`), so that the commands are recorded")
	}
	if len(commands) == 0 {
		return nil, fmt.Errorf("c.build (`%s`) ran no C or C++ compiler that diffgate could see; "+
			"name the compiler without its folder (as in `make CC=gcc`), or run the build under bear", p.options.Build)
	}
	return commands, nil
}
