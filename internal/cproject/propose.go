package cproject

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
)

// trialTimeout limits the trial of a proposed build.
const trialTimeout = 15 * time.Minute

// Propose returns settings with which the project in root gets compile commands,
// or none. It tries them in a private copy, and tells note what it does.
func Propose(ctx context.Context, root string, note func(format string, args ...any)) Options {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	for _, options := range proposals(root) {
		note("Trying `%s` in a copy of the repository.", strings.Trim(options.Configure+" && "+options.Build, " &"))
		err := New(options).try(ctx, root)
		if err == nil {
			return options
		}
		note("It is left out: %v", err)
	}
	return Options{}
}

// HasDatabase reports whether a work tree has a compile database where one is looked for.
func HasDatabase(root string) bool { return firstExisting(Options{}.candidates(root)) != "" }

// try returns the first thing that would keep the work tree from being checked.
func (p *Project) try(ctx context.Context, root string) (failure error) {
	listing := &diffgate.Analyzer{
		Name:    "c",
		Units:   func(context.Context, *diffgate.Pass) ([]*diffgate.Unit, error) { return nil, nil },
		Analyze: func(context.Context, *diffgate.Pass, []*diffgate.Unit) error { return nil },
	}
	p.alwaysBuilds = true
	err := diffgate.Plan(ctx, diffgate.Options{Dir: root, Base: "HEAD", All: true, Analyzers: []*diffgate.Analyzer{listing}}, func(work diffgate.Work) {
		checks := p.Diagnose(ctx, work.Pass)
		if i := slices.IndexFunc(checks, func(check Check) bool { return !check.OK }); i >= 0 {
			failure = errors.New(checks[i].Text)
		}
	})
	return cmp.Or(err, failure)
}

// proposals lists the settings that suit the build system in root, the
// quickest first.
func proposals(root string) []Options {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return firstExisting([]string{filepath.Join(root, name)}) != ""
		})
	}
	// The folder is made in a private copy, where it must only not be a source folder.
	const dir = "_diffgate"
	switch {
	case has("CMakeLists.txt"):
		// A build is needed only where it generates headers.
		configure := "cmake -S . -B " + dir + " -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
		return []Options{{Configure: configure}, {Configure: configure, Build: "cmake --build " + dir + " --parallel 4"}}
	case has("meson.build"):
		return []Options{{Configure: "meson setup " + dir}, {Configure: "meson setup " + dir, Build: "meson compile -C " + dir}}
	case has("configure.ac", "configure.in"):
		bootstrap := "autoreconf -fi"
		for _, script := range []string{"bootstrap", "bootstrap.sh", "autogen.sh"} {
			if info, err := os.Stat(filepath.Join(root, script)); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
				bootstrap = "NOCONFIGURE=1 ./" + script
			}
		}
		return []Options{{Configure: bootstrap + " && " + strings.TrimSpace("./configure "+configureArguments(root)), Build: "make -j4"}}
	case has("configure"):
		return []Options{{Configure: "./configure", Build: "make"}}
	case has("Makefile", "makefile", "GNUmakefile"):
		return []Options{{Build: "make"}}
	}
	return nil
}

// configureArguments returns those with which the work tree was last configured.
func configureArguments(root string) string {
	for _, dir := range []string{".", "build"} {
		status, _ := os.ReadFile(filepath.Join(root, dir, "config.status"))
		for line := range strings.Lines(string(status)) {
			if quoted, ok := strings.CutPrefix(strings.TrimSpace(line), "ac_cs_config="); ok {
				// The value is itself quoted for a shell.
				return strings.Join(compdb.Split(quoted), " ")
			}
		}
	}
	return ""
}
