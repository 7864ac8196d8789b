package cproject

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/compdb"
)

// Propose returns the settings with which the project in root gets a compile
// database, and the name of its build system. The name is empty if there is
// none that it knows; cppcheck then works from guessed include folders.
func Propose(root string) (options Options, buildSystem string) {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return firstExisting([]string{filepath.Join(root, name)}) != ""
		})
	}
	// The folder is made in a private copy, where it must only not be a source folder.
	const dir = "_diffgate"
	switch {
	case has("CMakeLists.txt"):
		options.Configure = "cmake -S . -B " + dir + " -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
		if generatesHeaders(root, "add_custom_command", "CMakeLists.txt", "*.cmake") {
			options.Build = "cmake --build " + dir + " --parallel 4"
		}
		return options, "CMake"
	case has("meson.build"):
		options.Configure = "meson setup " + dir
		if generatesHeaders(root, "custom_target", "meson.build") || generatesHeaders(root, "vcs_tag", "meson.build") {
			options.Build = "meson compile -C " + dir
		}
		return options, "Meson"
	case has("configure.ac", "configure.in"):
		bootstrap := "autoreconf -fi"
		for _, script := range []string{"bootstrap", "bootstrap.sh", "autogen.sh"} {
			if info, err := os.Stat(filepath.Join(root, script)); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
				bootstrap = "NOCONFIGURE=1 ./" + script
			}
		}
		return Options{Configure: bootstrap + " && " + strings.TrimSpace("./configure "+configureArguments(root)), Build: "make -j4"}, "Autotools"
	case has("configure"):
		return Options{Configure: "./configure", Build: "make"}, "configure and Make"
	case has("Makefile", "makefile", "GNUmakefile"):
		return Options{Build: "make"}, "Make"
	}
	return Options{}, ""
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

// generatesHeaders reports whether a build file near the root has a rule that
// makes a header, so that configuring alone is not enough.
func generatesHeaders(root, rule string, patterns ...string) bool {
	const depth, ruleSize = 4, 400
	found := false
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && name != "." && (entry.Name()[0] == '.' || strings.Count(name, "/") >= depth) {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || !slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, entry.Name())
			return matches
		}) {
			return nil
		}
		text, _ := os.ReadFile(filepath.Join(root, name))
		for _, use := range bytes.Split(bytes.ToLower(text), []byte(rule))[1:] {
			use = use[:min(len(use), ruleSize)]
			if bytes.Contains(use, []byte("output")) && (bytes.Contains(use, []byte(".h")) || bytes.Contains(use, []byte(".inc")) || bytes.Contains(use, []byte("${"))) {
				found = true
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}
