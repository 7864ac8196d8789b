package cproject

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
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

	// Removed is a header that it includes and the change removes. It is set
	// only where there is no database.
	Removed string

	Key   string   // covers the path, the flags and all that it could include
	Files []string // the tree's files among those: the source, then the closest
	Cost  int64

	closure *closure
}

// Unit returns a new unit whose Data is s. settings stands for whatever else
// decides its findings.
func (s *Source) Unit(settings string) *diffgate.Unit {
	return &diffgate.Unit{
		ID:     s.ID,
		Key:    cache.NewKey("c unit").Add(s.Key, settings).String(),
		Files:  slices.Clip(s.Files),
		Inputs: s.links,
		Cost:   s.Cost,
		Data:   s,
	}
}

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

// Unresolved reports whether a quoted include, perhaps under a false #if,
// names a file that is in none of the source's folders.
func (s *Source) Unresolved() bool { return len(s.closure.missing) > 0 }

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
