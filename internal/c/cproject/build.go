package cproject

// A side is built in a private copy, so the repository stays as it is, a tree
// that is already built is compiled again, and the base gets its own flags.
//
// The result is cached under the tree's recipe: the contents of every file that
// a build could read, but only the names of sources and headers. An ordinary
// edit then builds nothing, and both sides share one result. That does not hold
// where the build step writes a header, which could be made of any file: such
// a result is kept for its own tree alone.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/tool"
)

const buildTimeout = time.Hour

// built returns the result of building a tree, from the cache if it is there.
func (p *Project) built(ctx context.Context, pass *diffgate.Pass, tree *diffgate.Tree) (*database, error) {
	var carried []carriedFile
	if p.options.Configure == "" {
		carried = listCarried(tree)
	}
	recipe, exact := p.buildKeys(tree, carried)

	p.building.Lock()
	defer p.building.Unlock()
	for _, key := range []string{recipe, exact} {
		data, ok := p.builds[key]
		if !ok {
			data, ok = pass.Load(key)
		}
		if db := (&database{key: key}); ok && gob.NewDecoder(bytes.NewReader(data)).Decode(db) == nil {
			return db, nil
		}
	}
	if err := p.failed[exact]; err != nil {
		return nil, err
	}
	db, err := p.build(ctx, pass, tree, carried)
	if err != nil {
		p.failed[exact] = err
		return nil, err
	}
	key := recipe
	if db.Volatile {
		key = exact
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(db); err != nil {
		return nil, err
	}
	p.builds[key], db.key = data.Bytes(), key
	pass.Store(key, data.Bytes())
	return db, nil
}

func (p *Project) buildKeys(tree *diffgate.Tree, carried []carriedFile) (recipe, exact string) {
	key := cache.NewKey("c build").
		Add("commands", p.options.Configure, p.options.Build, p.options.CompileCommands).
		Add("system", runtime.GOOS, runtime.GOARCH)
	for _, name := range []string{"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "CMAKE_BUILD_TYPE"} {
		key.Add(name, os.Getenv(name))
	}
	// A command can name any other variable.
	os.Expand(p.options.Configure+" "+p.options.Build, func(name string) string {
		if name, _, _ = strings.Cut(name, ":"); name != "PWD" {
			key.Add(name, os.Getenv(name))
		}
		return ""
	})
	for _, file := range carried {
		key.Add("ignored", file.name, fmt.Sprint(file.info.Size(), file.info.ModTime().UnixNano()))
	}
	contents := cache.NewKey("c tree")
	for _, file := range tree.Files() {
		switch {
		case isInert(file.Path):
		case Covers(file.Path) && !file.Link && !strings.Contains(strings.ToLower(path.Base(file.Path)), "version"):
			key.Add(file.Path)
		default:
			key.Add(file.Path, file.ID)
		}
		contents.Add(file.Path, file.ID)
	}
	return key.String(), contents.Add(key.String()).String()
}

func (p *Project) build(ctx context.Context, pass *diffgate.Pass, tree *diffgate.Tree, carried []carriedFile) (*database, error) {
	release, err := pass.Acquire(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer release()
	dir, err := privateCopy(ctx, pass, tree)
	if err == nil {
		defer os.RemoveAll(filepath.Dir(dir))
		err = prepareCopy(tree, dir, carried)
	}
	var recorder *recorder
	if err == nil {
		recorder, err = newRecorder(filepath.Dir(dir))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot copy the tree to build it: %w; free some space or point TMPDIR elsewhere", err)
	}
	layout := &Layout{Dir: dir, tree: tree}
	before := stamps(dir)
	if _, err := runStep(ctx, pass, layout, "c.configure", p.options.Configure, recorder.env); err != nil {
		return nil, err
	}
	configured := stamps(dir)
	if err := recorder.forget(); err != nil {
		return nil, err
	}
	log, err := runStep(ctx, pass, layout, "c.build", p.options.Build, recorder.env)
	if err != nil {
		return nil, err
	}
	after := stamps(dir)

	db := &database{Built: true}
	if db.Commands, err = p.commandsOfBuild(dir, before, after, recorder, log); err != nil {
		return nil, err
	}
	return db, db.keepGenerated(layout, configured, after, p.includedNames(tree))
}

func runStep(ctx context.Context, pass *diffgate.Pass, layout *Layout, setting, script string, env []string) (log string, err error) {
	if script == "" {
		return "", nil
	}
	pass.Logf("running %s in a copy of the tree: %s", setting, script)
	out, err := tool.Command{Args: []string{"sh", "-ec", script}, Dir: layout.Dir, Env: env, Timeout: buildTimeout}.Run(ctx)
	if err != nil {
		return "", fmt.Errorf("%s (`%s`): %w", setting, script, err)
	}
	if out.ExitCode != 0 {
		output := slices.Concat(out.Stderr, out.Stdout)
		pass.Logf("%s", output)
		return "", fmt.Errorf("%s (`%s`) failed with exit status %d: %s; it must work in a fresh clone (--verbose shows its output)",
			setting, script, out.ExitCode, layout.Scrub(firstBuildError(string(output))))
	}
	return string(out.Stdout), nil
}

// firstBuildError picks the line of a build's output that says what went wrong.
func firstBuildError(output string) string {
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(output, "\uFFFD")), "\n")
	for _, sign := range []string{"error: ", "ERROR: ", "CMake Error", "undefined reference", ": not found", "*** "} {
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
