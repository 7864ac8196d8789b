// Package golangci reads golangci-lint's configuration, of version 1 or 2, and
// applies its exclusions and severities. It runs no linter.
//
// golangci-lint is under the GPL. This package follows its manual and what the
// program can be seen to do, and holds none of its code.
package golangci

import (
	"errors"
	"fmt"
	"go/version"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/cache"
)

// fileNames are in the order in which golangci-lint tries them.
var fileNames = []string{".golangci.json", ".golangci.toml", ".golangci.yaml", ".golangci.yml"}

// IsFile reports whether a path has one of the names that [Find] looks for.
func IsFile(name string) bool { return slices.Contains(fileNames, path.Base(name)) }

// Find returns the file that golangci-lint would read if it were started in a
// folder, or "". The search ends at the repository's root.
func Find(dir string, exists func(path string) bool) string {
	for ; ; dir = path.Dir(dir) {
		for _, name := range fileNames {
			if name = path.Join(dir, name); exists(name) {
				return name
			}
		}
		if dir == path.Dir(dir) {
			return ""
		}
	}
}

// A File is a configuration, in the same form for both versions.
type File struct {
	Path string // in the repository
	Hash string // of its contents
	V1   bool

	// Linters lists, sorted, the enabled linters and formatters. Version 1 has
	// gosimple and stylecheck beside staticcheck.
	Linters []string

	// Retired lists enabled linters that golangci-lint itself no longer runs.
	Retired []string

	Settings map[string]Settings // by linter

	Tags    []string
	NoTests bool
	Go      string // the version that overrides go.mod's

	pathMode    string
	generated   string
	paths       []pattern
	pathsExcept []pattern
	exclusions  []rule
	severities  []rule // the first that matches decides
}

// runSection is what matters of the key "run", in either version.
type runSection struct {
	BuildTags        []string
	Tests            *bool
	Go               string
	RelativePathMode string
}

// Parse reads a configuration in the format that its name says.
func Parse(name string, data []byte) (*File, error) {
	f := &File{Path: name, Hash: cache.NewKey("golangci").Add(string(data)).String(), Settings: map[string]Settings{}}
	if err := f.parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

func (f *File) parse(data []byte) error {
	document, err := unmarshal(f.Path, data)
	if err != nil {
		return err
	}
	var common struct {
		Version string
		Run     runSection
	}
	if _, err := document.Decode(&common); err != nil {
		return err
	}
	run := common.Run
	f.Tags, f.NoTests, f.Go = splitTags(run.BuildTags), run.Tests != nil && !*run.Tests, strings.TrimPrefix(run.Go, "go")
	if f.Go != "" && (!version.IsValid("go"+f.Go) || !strings.Contains(f.Go, ".")) {
		return fmt.Errorf("run.go is %q, which is no version such as \"1.24\"", f.Go)
	}
	f.pathMode = run.RelativePathMode
	if err := oneOf("run.relative-path-mode", f.pathMode, "cfg", "gomod", "gitroot", "wd"); err != nil {
		return err
	}
	switch common.Version {
	case "", "1":
		f.V1 = true
		err = f.readV1(document)
	case "2":
		err = f.readV2(document)
	default:
		err = fmt.Errorf("version %q is not known, only 1 and 2 are", common.Version)
	}
	if err == nil && len(f.Linters) == 0 {
		return errors.New("no linter is enabled")
	}
	return err
}

// splitTags takes apart entries such as "a,b", as the go command would.
func splitTags(entries []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(entries, " "), ",", " "))
}

// oneOf checks the value of a key that may also be left out.
func oneOf(key, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q, which is none of %s", key, value, strings.Join(allowed, ", "))
}

// Enables reports whether a linter or formatter is on.
func (f *File) Enables(linter string) bool { return slices.Contains(f.Linters, linter) }

// Base returns the folder from which the file's paths count, for a module in moduleDir.
func (f *File) Base(moduleDir string) string {
	switch {
	case f.pathMode == "gitroot":
		return "."
	case f.pathMode == "cfg", f.pathMode == "" && !f.V1:
		return path.Dir(f.Path)
	}
	return moduleDir // which is also where golangci-lint is started
}

// choose sets the linters to those of on that are not in off.
func (f *File) choose(on, off []string) {
	off = f.canonicalAll(off)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(f.canonicalAll(on)))) {
		switch {
		case slices.Contains(off, name):
		case f.V1 && slices.Contains(retired, name):
			f.Retired = append(f.Retired, name)
		default:
			f.Linters = append(f.Linters, name)
		}
	}
}

func (f *File) canonicalAll(names []string) (all []string) {
	for _, name := range names {
		all = append(all, f.Canonical(name)...)
	}
	return all
}

// Canonical returns the linters for which a name stands in the file's version.
func (f *File) Canonical(name string) []string {
	name = strings.ToLower(strings.TrimSpace(name))
	if linters, ok := v1Aliases[name]; ok && f.V1 {
		return linters
	}
	return []string{name}
}
