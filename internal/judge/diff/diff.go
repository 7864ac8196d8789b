// Package diff holds the files that judging looks at, parsed and compared.
// Only those are ever read and diffed, however large the change.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/hunks"
	"github.com/diffgate/diffgate/internal/judge/pair"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// maxSourceSize bounds a file that is diffed.
const maxSourceSize = 64 << 20

// A Name is a file's path on one side.
type Name struct {
	IsBase bool
	Path   string
}

// InBase names a file of the base.
func InBase(path string) Name { return Name{true, path} }

// InHead names a file of the head.
func InHead(path string) Name { return Name{false, path} }

// A File is one file on both sides.
type File struct {
	pair.File
	reversed hunks.Diff
}

// Adds reports whether a line of the head is added.
func (f *File) Adds(line int) bool {
	_, hunk := f.reversed.Map(line)
	return hunk >= 0
}

// Path returns the name by which outputs call the file.
func (f *File) Path() string { return cmp.Or(f.HeadPath, f.BasePath) }

// Files are the files of a change. Only Load and the methods that return what
// it has loaded are unsafe for concurrent use.
type Files struct {
	// Read returns a file's bytes, or nil if the side lacks it.
	Read func(Name) ([]byte, error)

	changes map[Name]git.Change
	loaded  map[Name]*File
	all     []*pair.File
}

// New returns the files of a change. It reads nothing yet.
func New(changes []git.Change, read func(Name) ([]byte, error)) *Files {
	s := &Files{Read: read, changes: map[Name]git.Change{}, loaded: map[Name]*File{}}
	for _, change := range changes {
		s.changes[InBase(change.Old)] = change
		s.changes[InHead(change.New)] = change
	}
	return s
}

// Names returns what a file is called on both sides, and whether it changed.
func (s *Files) Names(at Name) (_ git.Change, changed bool) {
	if change, ok := s.changes[at]; ok && at.Path != "" {
		return change, true
	}
	return git.Change{Old: at.Path, New: at.Path}, false
}

// Either names a changed file in the head or, if it is gone, in the base.
func (s *Files) Either(path string) Name {
	if change, ok := s.changes[InBase(path)]; ok && change.New != path {
		return InBase(path)
	}
	return InHead(path)
}

// Get returns a file that was loaded, or nil.
func (s *Files) Get(at Name) *File { return s.loaded[at] }

// Source returns a file that was loaded, as the side of its name has it.
func (s *Files) Source(at Name) *source.File {
	if at.IsBase {
		return s.loaded[at].Base
	}
	return s.loaded[at].Head
}

// Head returns a file of the head that was loaded, or nil.
func (s *Files) Head(path string) *File { return s.loaded[InHead(path)] }

// Loaded returns all the files that were loaded.
func (s *Files) Loaded() []*pair.File { return slices.Clip(s.all) }

// Load parses files and compares them, by lines and by statements.
func (s *Files) Load(ctx context.Context, wanted []Name) error {
	var changed []*File
	var texts []hunks.Texts
	for _, at := range wanted {
		if s.loaded[at] != nil {
			continue
		}
		names, isChanged := s.Names(at)
		f := &File{File: pair.File{BasePath: names.Old, HeadPath: names.New}}
		var err error
		if f.Head, err = s.parse(InHead(names.New)); err != nil {
			return err
		}
		f.Base = f.Head
		if isChanged {
			if f.Base, err = s.parse(InBase(names.Old)); err != nil {
				return err
			}
			changed = append(changed, f)
			texts = append(texts, hunks.Texts{Old: f.Base.Text, New: f.Head.Text}, hunks.Texts{Old: pair.Outline(f.Base), New: pair.Outline(f.Head)})
		}
		s.loaded[at] = f
		for _, name := range []Name{InBase(names.Old), InHead(names.New)} {
			if name.Path != "" {
				s.loaded[name] = f
			}
		}
		s.all = append(s.all, &f.File)
	}
	diffs, err := hunks.Compare(ctx, texts)
	if err != nil {
		return err
	}
	for i, f := range changed {
		f.Lines, f.Statements, f.reversed = diffs[2*i], diffs[2*i+1], diffs[2*i].Reverse()
	}
	return nil
}

func (s *Files) parse(at Name) (*source.File, error) {
	text, err := s.Text(at)
	if err != nil {
		return nil, err
	}
	return source.Parse(at.Path, text), nil
}

// Text returns a file's decoded text, which is empty if the side lacks it.
func (s *Files) Text(at Name) (string, error) {
	if at.Path == "" {
		return "", nil
	}
	data, err := s.Read(at)
	if len(data) > maxSourceSize {
		return "", fmt.Errorf("%s is larger than %d MiB, the limit for a source file: list it under exclude", at.Path, maxSourceSize>>20)
	}
	return decode.Text(data), err
}

// Texts returns both sides' text of a changed file, named as by Either.
func (s *Files) Texts(path string) (hunks.Texts, error) {
	names, _ := s.Names(s.Either(path))
	before, err := s.Text(InBase(names.Old))
	if err != nil {
		return hunks.Texts{}, err
	}
	after, err := s.Text(InHead(names.New))
	return hunks.Texts{Old: before, New: after}, err
}
