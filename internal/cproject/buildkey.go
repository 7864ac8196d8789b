package cproject

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/glob"
	"github.com/diffgate/diffgate/internal/text/sets"
	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

// buildKeys are the keys under which the build of a tree may be found, from the
// one that the most trees share.
type buildKeys struct {
	recipe string // every file that a build could read, but only the names of sources and headers
	tree   string // their contents too
	commit string // and what git would tell the build
}

func (p *Project) buildKeys(ctx context.Context, pass *diffgate.Pass, tree *diffgate.Tree, carried []carriedFile) buildKeys {
	key := cache.NewKey("c build").
		Add("commands", p.options.Configure, p.options.Build, p.options.CompileCommands).
		Add("system", runtime.GOOS, runtime.GOARCH)
	for _, file := range carried {
		key.Add("ignored", file.name, fmt.Sprint(file.info.Size(), file.info.ModTime().UnixNano()))
	}
	for _, word := range p.commandWords {
		key.Add("script", outsideScript(os.ExpandEnv(word)))
	}
	contents := cache.NewKey("c tree")
	for _, file := range tree.Files() {
		switch {
		case p.isInert(file.Path):
		case Covers(file.Path) && !file.Link && !strings.Contains(strings.ToLower(path.Base(file.Path)), "version"):
			key.Add(file.Path)
		default:
			key.Add(file.Path, file.ID)
		}
		// The gate puts the head's rule files into the base, which must not cost a build.
		if !strings.HasPrefix(path.Base(file.Path), ".clang-") {
			contents.Add(file.Path, file.ID)
		}
	}
	machine, _ := p.machine.Do(true, func() (string, error) { return installed(ctx), nil })
	recipe := key.Add("installed", machine).Add("environment", p.environment(pass, tree)...).String()
	exact := contents.Add(recipe).String()
	return buildKeys{recipe, exact, contents.Add(workspace.CommitOf(tree), workspace.SnapshotOf(tree).Tags(ctx)).String()}
}

// outsideScript returns the text of the file outside the repository that a word
// of a command names, by its path or as a program, or "".
func outsideScript(word string) string {
	const maxSize = 1 << 20
	if !strings.Contains(word, "/") {
		word, _ = exec.LookPath(word)
	}
	// A file that the command writes, such as a log, is no input.
	isProgram := func(info fs.FileInfo) bool { return info.Mode()&0o111 != 0 || isScript(word) || isBuildFile(word) }
	if info, err := os.Stat(word); err != nil || !filepath.IsAbs(word) || !info.Mode().IsRegular() || info.Size() > maxSize || !isProgram(info) {
		return ""
	}
	data, _ := os.ReadFile(word) // the command says so if it cannot read it
	return string(data)
}

var (
	// standardVariables are read by compilers and build systems unasked.
	standardVariables = strings.Fields(`CC CXX CPP AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS LIBS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH
		LIBRARY_PATH PKG_CONFIG_PATH PKG_CONFIG_LIBDIR CONFIG_SITE CMAKE_PREFIX_PATH CMAKE_BUILD_TYPE CMAKE_TOOLCHAIN_FILE SDKROOT`)

	// passingVariables tell of the user or the run, not of the build. In a key
	// they would keep any two runs from sharing it.
	passingVariables = strings.Fields(`PWD OLDPWD HOME USER LOGNAME HOSTNAME PATH TMPDIR TMP TEMP SHELL SHLVL TERM LANG _
		LC_* GITHUB_* RUNNER_* ACTIONS_* INPUT_* CI_* BUILDKITE* DIFFGATE_* SSH_* GIT_* XDG_*`)
)

const mentionedNames = cache.Table[[]string]("names in build files")

var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z_]\w*`) })

// environment returns the variables that a build could read: the standard ones,
// and those whose names occur in its commands, build files and scripts.
func (p *Project) environment(pass *diffgate.Pass, tree *diffgate.Tree) (pairs []string) {
	scripts := slices.DeleteFunc(slices.Clone(tree.Files()), func(file diffgate.File) bool { return !p.isBuildFile(file.Path) && !isScript(file.Path) })
	key := cache.NewKey("scripts")
	for _, file := range scripts {
		key.Add(file.ID)
	}
	mentioned, _ := mentionedNames.Memo(pass, key.String(), func() ([]string, error) {
		names := map[string]bool{}
		for _, file := range scripts {
			text, _ := tree.Read(file.Path) // a build that needs it says so
			for _, name := range variableName().FindAll(text, -1) {
				names[string(name)] = true
			}
		}
		return slices.Sorted(maps.Keys(names)), nil
	})
	named := variableName().FindAllString(p.options.Configure+" "+p.options.Build, -1)
	for _, pair := range slices.Sorted(slices.Values(tool.Environ())) {
		name, _, _ := strings.Cut(pair, "=")
		isPassing := slices.ContainsFunc(passingVariables, func(pattern string) bool { return glob.Match(pattern, name) })
		if slices.Contains(standardVariables, name) || slices.Contains(named, name) && name != "PWD" || sets.Has(mentioned, name) && !isPassing {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// isNamed reports whether c.configure or c.build mentions a file.
func (p *Project) isNamed(name string) bool {
	return slices.ContainsFunc(p.commandWords, func(word string) bool { return path.Clean(word) == name })
}

func (p *Project) isBuildFile(name string) bool {
	return isBuildFile(name) || p.isNamed(name) && !Covers(name)
}

func (p *Project) isInert(name string) bool { return isInert(name) && !p.isNamed(name) }
