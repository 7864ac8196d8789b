package cproject

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/workspace"
)

const (
	databaseName    = "compile_commands.json"
	maxDatabaseSize = 1 << 30

	howToGetDatabase = "run `diffgate init`, or set c.configure or c.build (such as `make`) in .diffgate.yml, " +
		"or point c.compile-commands at one that CMake, Meson or bear wrote"
)

// errNoCommands is wrapped by the error of a database that is missing or empty.
var errNoCommands = errors.New("compile database")

// A database is the compile commands of a side, and what they need.
type database struct {
	Commands []compdb.Command // sorted by path

	// Built says that the commands come from a build in a private copy, and
	// Generated holds what it wrote. The work tree's ignored files then play no part.
	Built     bool
	Generated map[string][]byte

	// Volatile says that the build step wrote code. That could be made of
	// any file, so the result holds for one tree only.
	Volatile bool

	// AskedGit says that the build ran git, so the result holds for one commit only.
	AskedGit bool

	Key string // of a build: equal for the trees that share it

	name   string // for people
	pinned string // a build folder that git does not ignore, ending in a slash
}

// candidates lists the places where a database is looked for under root.
func (o Options) candidates(root string) []string {
	if name := filepath.FromSlash(o.CompileCommands); name != "" {
		if !filepath.IsAbs(name) {
			name = filepath.Join(root, name)
		}
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			name = filepath.Join(name, databaseName)
		}
		return []string{name}
	}
	names := []string{filepath.Join(root, databaseName)}
	for _, dir := range []string{"build", "builddir", "_build", "cmake-build-debug"} {
		names = append(names, filepath.Join(root, dir, databaseName))
	}
	return names
}

func firstExisting(names []string) string {
	for _, name := range names {
		if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
			return name
		}
	}
	return ""
}

// existing reads the work tree's database. It returns nil if there is none and
// none is named.
func (p *Project) existing(ctx context.Context, pass *diffgate.Pass) (*database, error) {
	root := pass.Head.Root()
	file := firstExisting(p.options.candidates(root))
	if file == "" && p.options.CompileCommands != "" {
		return nil, fmt.Errorf("the %w %s is missing: build the project first, or set c.configure or c.build so that diffgate does",
			errNoCommands, p.options.CompileCommands)
	}
	if file == "" {
		return nil, nil
	}
	db := &database{name: pass.Head.Scrub(file)}
	entries, err := readEntries(file, db.name)
	if err != nil {
		return nil, err
	}
	relocator := &compdb.Relocator{Root: realPath(root), Home: filepath.Dir(realPath(file))}
	if home, inside := pass.Head.Rel(relocator.Home); inside && isUnignoredBuildFolder(pass.Head, home) {
		// Git takes its files for the head's own, so the base would lack them.
		relocator.Pinned, db.pinned = true, home+"/"
	}
	if relocator.Former = formerRoot(pass.Head, relocator, entries); relocator.Former != "" {
		pass.Logf("%s was written for a checkout in %s", db.name, relocator.Former)
	}
	if db.Commands, err = relocator.Commands(entries); err != nil {
		return nil, fmt.Errorf("the compile database %s is stale: %w; build the project again", db.name, err)
	}
	if p.options.CompileCommands == "" && isCommitted(ctx, relocator.Root, realPath(file)) {
		db.restrict(pass)
	}
	db.unlink(pass.Head)
	return db, db.checkAge(pass, entries[0].File)
}

func realPath(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	return name
}

// readEntries reads a database that has at least one entry.
func readEntries(file, name string) ([]compdb.Entry, error) {
	if info, err := os.Stat(file); err == nil && (!info.Mode().IsRegular() || info.Size() > maxDatabaseSize) {
		return nil, fmt.Errorf("the compile database %s is not a file of at most 1 GiB; point c.compile-commands at one", name)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the compile database: %w", err)
	}
	entries, err := compdb.Parse(decode.Text(data))
	if err != nil {
		return nil, fmt.Errorf("the compile database %s is malformed: %w; generate it again", name, err)
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("the %w %s is empty, as happens when it is recorded from a build that is up to date; "+
			"record it again after a clean, or set c.build so that diffgate does", errNoCommands, name)
	}
	return entries, nil
}

func isUnignoredBuildFolder(tree *diffgate.Tree, dir string) bool {
	if dir == "." || slices.ContainsFunc(tree.Ignored(), func(ignored string) bool { return strings.HasPrefix(dir+"/", ignored) }) {
		return false
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(tree.Root(), dir, name))
		return err == nil
	}
	inSource := has("CMakeLists.txt") || has("configure")
	return !inSource && (has("CMakeCache.txt") || has("build.ninja") || has("config.status"))
}

// formerRoot returns the folder in which the repository lay when the entries
// were written, as in a container, or "" if it lay where it is.
func formerRoot(tree *diffgate.Tree, relocator *compdb.Relocator, entries []compdb.Entry) string {
	var files []string
	for _, entry := range entries {
		dir := entry.Directory
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(relocator.Home, dir)
		}
		file := relocator.Locate(dir, entry.File)
		if !filepath.IsAbs(file) {
			return ""
		}
		files = append(files, file)
	}
	former := workspace.FormerRoot(tree, files)
	paths := workspace.NewPaths(tree, former)
	explained := slices.DeleteFunc(files, func(file string) bool {
		_, ok := paths.Find(file)
		return !ok
	})
	// A few like names are chance: the database is another project's.
	if former == "/" || 2*len(explained) <= len(entries) {
		return ""
	}
	return former
}

// checkAge tells when the database lists files that are gone.
func (db *database) checkAge(pass *diffgate.Pass, example string) error {
	var gone []string
	present := 0
	for _, command := range db.Commands {
		if filepath.IsAbs(command.Path) {
			continue
		}
		if _, ok := pass.Head.Lookup(command.Path); ok || isChanged(pass, command.Path) {
			present++
		} else {
			gone = append(gone, command.Path)
		}
	}
	if present == 0 {
		return fmt.Errorf("the compile database %s is stale: it lists no C or C++ file of this repository (its first is %s); generate it again",
			db.name, example)
	}
	if len(gone) > 0 {
		pass.Noticef("the compile database %s may be stale: it lists %s, which the head does not have", db.name, gone[0])
	}
	return nil
}

func isChanged(pass *diffgate.Pass, name string) bool {
	_, found := slices.BinarySearch(pass.Changed, name)
	return found
}
