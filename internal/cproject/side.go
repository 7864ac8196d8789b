package cproject

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
)

// A Side is the C and C++ code of one tree.
type Side struct {
	// Sources are the translation units that are units of the gate, by ID.
	Sources []*Source

	// Foreign are compiled too, but vendored, excluded or generated.
	Foreign []*Source

	// Headers are those that no source includes, and CUDA files. With a
	// database, only the changed ones are listed.
	Headers []*Source

	project *Project
	pass    *diffgate.Pass
	db      *database
	files   *files
	extra   []string          // flags that an analyzer adds to every source
	aliases map[string]string // the tree's paths for the names in #line marks
	isIdle  bool              // the change reaches no source, so no build was run

	widened cache.Flights[string, *Side]
	layouts cache.Flights[string, *Layout]
}

// HasDatabase reports whether the commands come from the project's build.
func (s *Side) HasDatabase() bool { return len(s.db.Commands) > 0 }

// RequireDatabase returns the error for a tool that cannot work with guessed flags.
func (s *Side) RequireDatabase() error {
	if s.HasDatabase() {
		return nil
	}
	return &diffgate.Failure{
		Kind: diffgate.FailureBroken, Message: "the compile database is missing: there is no " + databaseName + " in the root or in build/", Remedy: howToGetDatabase,
	}
}

// SideWith returns the sources of pass.Tree, [Side.With] a tool's arguments.
func (p *Project) SideWith(ctx context.Context, pass *diffgate.Pass, args []string) (*Side, error) {
	side, err := p.Side(ctx, pass)
	if err != nil {
		return nil, err
	}
	return side.With(ctx, args)
}

// With returns the side as a tool sees it that gets more arguments: those among
// them that bear on preprocessing are added to every source's flags.
func (s *Side) With(ctx context.Context, args []string) (*Side, error) {
	var extra []string
	for flag := range compdb.Flags(args) {
		if flag.IsSearchDir() || flag.IsForcedInclude() || flag.Name == "-D" || flag.Name == "-U" {
			extra = append(extra, flag.Words()...)
		}
	}
	if len(extra) == 0 {
		return s, nil
	}
	return s.widened.Do(strings.Join(extra, "\x00"), func() (*Side, error) {
		defer s.project.scans.store(s.pass)
		return newSide(ctx, s.project, s.pass, s.db, extra, nil)
	})
}

// SizeAtHead returns the bytes of all that a source could include at the head,
// so that what depends on a size is decided alike for both sides.
func (s *Side) SizeAtHead(source *Source) (size int64) {
	if head := s.project.head(s.pass); head != nil {
		source = cmp.Or(head.find(source.ID), source)
	}
	for _, file := range source.closure.files[:source.closure.certain] {
		size += file.size
	}
	return size
}

// find returns the source or header of an ID, or nil.
func (s *Side) find(id string) *Source {
	if i, found := slices.BinarySearchFunc(s.Sources, id, func(source *Source, id string) int { return strings.Compare(source.ID, id) }); found {
		return s.Sources[i]
	}
	if i := slices.IndexFunc(s.Headers, func(header *Source) bool { return header.ID == id }); i >= 0 {
		return s.Headers[i]
	}
	return nil
}

// HasEditedFunctions reports whether the change edits a file of a source's that
// defines functions. It is the same for both sides.
func (s *Side) HasEditedFunctions(source *Source) bool {
	return s.editedFunctions()[source.Path] || s.HasEditedHeader(source)
}

// HasEditedHeader is like HasEditedFunctions for the files that a source includes.
func (s *Side) HasEditedHeader(source *Source) bool {
	edited := s.editedFunctions()
	return len(edited) > 0 && slices.ContainsFunc(source.Files, func(name string) bool { return name != source.Path && edited[name] })
}

func (s *Side) editedFunctions() map[string]bool {
	head := cmp.Or(s.project.head(s.pass), s)
	edited, _ := s.project.edits.Do(head, func() (map[string]bool, error) {
		edited := map[string]bool{}
		for _, name := range head.pass.Changed {
			if Covers(name) || isIncludable(name) {
				file, _ := head.parseOwn(name) // one that a side lacks is empty there
				old := head.parseBase(name)
				edited[name] = (IsSource(name) || file.HasBody() || old.HasBody()) && !file.HasCodeOf(old)
			}
		}
		return edited, nil
	})
	return edited
}
