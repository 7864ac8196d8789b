package cproject

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// A Source is a translation unit.
type Source struct {
	ID   string // Path, with "#2" for a second command that has other flags
	Path string
	CXX  bool

	// Compiler and Flags compile it from the root of a [Layout]. Flags name
	// neither the source nor any output.
	Compiler string
	Flags    []string

	// Guessed says that the database lacks this changed file, so that the
	// flags are a neighbour's.
	Guessed bool

	// Speculative says that the build has no such command: Pins, which are among
	// the flags, switch on changed lines that it leaves out.
	Speculative bool
	Pins        []cpp.Pin

	// Removed is a header that it includes and the change removes. It is set
	// only where there is no database.
	Removed string

	Key   string   // covers the path, the flags and all that it could include
	Files []string // the tree's files among those: the source, then the closest
	Cost  int64

	closure *closure
	command string // a hash of the path, the compiler and the flags
	options string // the same without the macros
	system  string // a hash of the installed headers that it could include
}

// Unit returns a new unit whose Data is a source. settings stands for whatever
// else decides its findings, and read tells which of its lines are analysed.
func (s *Side) Unit(source *Source, settings string, read Reader) *diffgate.Unit {
	return &diffgate.Unit{
		ID:          source.ID,
		Key:         cache.NewKey("c unit").Add(source.Key, settings).String(),
		Files:       slices.Clip(source.Files),
		Inputs:      source.links,
		Skips:       func(ctx context.Context, path string) []diffgate.Gap { return s.skips(ctx, source, path, read) },
		Speculative: source.Speculative,
		Cost:        source.Cost,
		Data:        source,
	}
}

// Entry returns the source's command for a tree that lies in a folder.
func (s *Source) Entry(dir string) compdb.Entry {
	file := s.Path
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	return compdb.Entry{Directory: dir, File: file, Arguments: slices.Concat([]string{s.Compiler}, s.Flags, []string{"-c", file})}
}

// IsCUDA reports whether the source is one that only cppcheck reads.
func (s *Source) IsCUDA() bool { return isCUDA(s.Path) }

// LacksSystemHeader reports whether a compiler's error is about a header that
// is not installed, rather than one that a build would generate.
func (s *Source) LacksSystemHeader(message string) bool {
	return IsMissingHeader(message) && !slices.ContainsFunc(s.closure.missing, func(name string) bool { return strings.Contains(message, name) })
}

// IncludesSource reports whether the source could include another.
func (s *Source) IncludesSource() bool {
	return slices.ContainsFunc(s.closure.files[1:s.closure.certain], func(f *file) bool { return f.path != "" && IsSource(f.path) })
}

// IsAlone reports whether the source is a header that is read by itself.
func (s *Source) IsAlone() bool { return !IsSource(s.Path) }

// links lists the names under which symbolic links lead to the unit's files.
func (s *Source) links() []string {
	var names []string
	for _, file := range s.closure.files {
		if file.path != "" && file.path != file.name {
			names = append(names, file.name)
		}
	}
	return names
}

// Operand returns Path as a command line takes it.
func (s *Source) Operand() string { return compdb.Operand(s.Path) }

// SearchDirs lists the source's include folders, without the system's.
func (s *Source) SearchDirs() []string { return s.closure.dirs }

// Forced lists the headers that the source's flags include.
func (s *Source) Forced() []string { return s.closure.forced }

// Included lists the names in all the includes of the source and its headers.
func (s *Source) Included() (names []string) {
	for _, file := range s.closure.files {
		for _, include := range file.scan.Includes {
			names = append(names, include.Name)
		}
	}
	return sets.Sorted(names)
}

// Reserved lists, sorted, the names in the directives of the source and its
// headers that a compiler could predefine.
func (s *Source) Reserved() []string {
	var names []string
	for _, file := range s.closure.files {
		names = append(names, file.scan.Reserved...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Failure completes a tool's failure on s. A file that does not compile with
// a neighbour's flags is likely meant for another platform, so it is skipped.
func (s *Source) Failure(failure diffgate.Failure) *diffgate.Failure {
	switch {
	case failure.Kind != diffgate.FailureBroken:
	case s.Speculative:
		failure.Kind = diffgate.FailureSkipped
	case s.Guessed && failure.Line > 0:
		failure.Kind, failure.Path, failure.Line = diffgate.FailureSkipped, s.Path, 0
		failure.Message = "not in the compile database, and with a neighbour's flags: " + failure.Message
		failure.Remedy = "generate the compile database again if the file is part of this build"
	case failure.Remedy == "" && IsMissingHeader(failure.Message):
		failure.Remedy = "install the package that has this header; if the build generates it, build first or set c.build"
	}
	return &failure
}

// IsMissingHeader reports whether a compiler's error is about a header that it cannot find.
func IsMissingHeader(message string) bool {
	return strings.HasSuffix(message, ": No such file or directory") || strings.Contains(message, "' file not found")
}
