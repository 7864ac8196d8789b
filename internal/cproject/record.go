package cproject

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/tool"
)

// A recorder learns a build's compile commands with nothing but a shell. It
// puts a script first on the PATH for each compiler, which notes its folder and
// arguments and then runs the real one.
type recorder struct {
	shims, calls string // folders
	gitMark      string // a file that exists once git has run
	env          []string
}

var compilerName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[0-9.]+)?$|^(c89|c99|icx|icpx|mpicc|mpicxx|ccache|sccache)$`)
})

func newRecorder(dir string) (*recorder, error) {
	r := &recorder{shims: filepath.Join(dir, "compilers"), calls: filepath.Join(dir, "calls"), gitMark: filepath.Join(dir, "git")}
	if err := errors.Join(os.Mkdir(r.shims, 0o700), os.Mkdir(r.calls, 0o700)); err != nil {
		return nil, err
	}
	searchPath := os.Getenv("PATH")
	r.env = []string{"PATH=" + r.shims + string(os.PathListSeparator) + searchPath, "CMAKE_EXPORT_COMPILE_COMMANDS=ON", "LC_MESSAGES=C"}
	programs := programsOnPath()
	for _, variable := range []string{"CC", "CXX"} {
		if program := os.Getenv(variable); filepath.IsAbs(program) && !strings.Contains(program, " ") {
			programs = append(programs, program)
			r.env = append(r.env, variable+"="+filepath.Join(r.shims, filepath.Base(program)))
		}
	}
	for _, program := range programs {
		if !filepath.IsAbs(program) && !compilerName().MatchString(program) {
			continue
		}
		real, err := exec.LookPath(program)
		if err != nil {
			continue
		}
		// The old PATH keeps a compiler that runs another from coming back here.
		script := "#!/bin/sh\n" +
			`printf '%s\0' "$#" "$(pwd -P)" ` + tool.Quote(program) + ` "$@" >>` + tool.Quote(r.calls) + "/$$\n" +
			"PATH=" + tool.Quote(searchPath) + " exec " + tool.Quote(real) + ` "$@"` + "\n"
		if err := os.WriteFile(filepath.Join(r.shims, filepath.Base(program)), []byte(script), 0o700); err != nil {
			return nil, err
		}
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	// CMake asks any git that it finds for its version.
	script := "#!/bin/sh\n" + `[ "$1" = --version ] || : >` + tool.Quote(r.gitMark) + "\nexec " + tool.Quote(git) + ` "$@"` + "\n"
	return r, os.WriteFile(filepath.Join(r.shims, "git"), []byte(script), 0o700)
}

func (r *recorder) sawGit() bool { return firstExisting([]string{r.gitMark}) != "" }

// forget drops the calls so far, which are a configure script's experiments.
func (r *recorder) forget() error {
	if err := os.RemoveAll(r.calls); err != nil {
		return err
	}
	return os.Mkdir(r.calls, 0o700)
}

// unwrap returns the compiler that a path names, which may be one of the scripts.
func (r *recorder) unwrap(compiler string) string {
	if filepath.Dir(compiler) == r.shims {
		return filepath.Base(compiler)
	}
	return compiler
}

// entries lists the compilations of a build that ran in dir and printed log.
func (r *recorder) entries(dir, log string) []compdb.Entry {
	var entries []compdb.Entry
	calls, _ := os.ReadDir(r.calls)
	for _, call := range calls {
		data, _ := os.ReadFile(filepath.Join(r.calls, call.Name()))
		for fields := strings.Split(string(data), "\x00"); len(fields) > 3; {
			n, err := strconv.Atoi(fields[0])
			if err != nil || n < 0 || n > len(fields)-3 {
				break
			}
			entries = append(entries, compilations(fields[1], fields[2:n+3])...)
			fields = fields[n+3:]
		}
	}
	return append(entries, r.echoed(dir, log)...)
}

// echoed finds, among the commands that make printed, the compilers that it
// ran by an absolute path and so past the scripts.
func (r *recorder) echoed(dir, log string) []compdb.Entry {
	var entries []compdb.Entry
	dirs := []string{dir}
	for line := range strings.Lines(strings.ReplaceAll(log, "\\\n", " ")) {
		if _, entered, ok := strings.Cut(line, ": Entering directory "); ok {
			dirs = append(dirs, strings.Trim(entered, "`'\r\n"))
		} else if strings.Contains(line, ": Leaving directory ") && len(dirs) > 1 {
			dirs = dirs[:len(dirs)-1]
		} else if words := compdb.Split(line); len(words) > 1 && filepath.IsAbs(words[0]) && r.unwrap(words[0]) == words[0] &&
			compilerName().MatchString(filepath.Base(words[0])) && !strings.ContainsAny(line, "`$;&|") {
			entries = append(entries, compilations(dirs[len(dirs)-1], words)...)
		}
	}
	return entries
}

// compilations returns an entry for each lasting source that a call compiles.
func compilations(dir string, words []string) []compdb.Entry {
	if slices.ContainsFunc(words, func(word string) bool { return word == "-E" || word == "-M" || word == "-MM" }) {
		return nil
	}
	var entries []compdb.Entry
	for flag := range compdb.Flags(words[1:]) {
		file := flag.Name
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		if IsSource(file) && firstExisting([]string{file}) != "" {
			entries = append(entries, compdb.Entry{Directory: dir, File: flag.Name, Arguments: words})
		}
	}
	return entries
}
