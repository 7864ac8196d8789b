package diffgate

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/hunks"
	"github.com/diffgate/diffgate/internal/pair"
	"github.com/diffgate/diffgate/internal/source"
)

// maxSourceSize bounds a file that holds a finding or a cause.
const maxSourceSize = 64 << 20

// A fileSet holds, parsed and compared, the files that judging looks at.
// Only those are ever read and diffed, however large the change.
type fileSet struct {
	comparison *comparison
	changes    map[sidePath]git.Change
	files      map[sidePath]*file
	all        []*pair.File
	nameGrowth map[string]int
}

type sidePath struct {
	side Side
	path string
}

// A file is one file on both sides.
type file struct {
	pair.File
	reversed hunks.Diff
}

func (f *file) on(side Side) *source.File {
	if side == SideBase {
		return f.Base
	}
	return f.Head
}

// isChanged reports whether a line of one side is added or removed.
func (f *file) isChanged(side Side, line int) bool {
	diff := f.Lines
	if side == SideHead {
		diff = f.reversed
	}
	_, hunk := diff.Map(line)
	return hunk >= 0
}

func (c *comparison) fileSet() *fileSet {
	if c.files == nil {
		c.files = &fileSet{comparison: c, changes: map[sidePath]git.Change{}, files: map[sidePath]*file{}}
		for _, change := range c.Changes {
			c.files.changes[sidePath{SideBase, change.Old}] = change
			c.files.changes[sidePath{SideHead, change.New}] = change
		}
	}
	return c.files
}

// names returns what a file is called on both sides, and whether it changed.
func (s *fileSet) names(at sidePath) (_ git.Change, changed bool) {
	if change, ok := s.changes[at]; ok && at.path != "" {
		return change, true
	}
	return git.Change{Old: at.path, New: at.path}, false
}

// either returns a changed file's place in the head or, if it is gone, the base.
func (s *fileSet) either(name string) sidePath {
	if change, ok := s.changes[sidePath{SideBase, name}]; ok && change.New != name {
		return sidePath{SideBase, name}
	}
	return sidePath{SideHead, name}
}

func (s *fileSet) get(side Side, name string) *file { return s.files[sidePath{side, name}] }

// load makes files available to get.
func (s *fileSet) load(ctx context.Context, wanted []sidePath) error {
	var changed []*file
	var texts []hunks.Texts
	for _, at := range wanted {
		if s.files[at] != nil {
			continue
		}
		names, isChanged := s.names(at)
		f := &file{File: pair.File{BasePath: names.Old, HeadPath: names.New}}
		var err error
		if f.Head, err = s.parse(SideHead, names.New); err != nil {
			return err
		}
		if f.Base = f.Head; isChanged {
			if f.Base, err = s.parse(SideBase, names.Old); err != nil {
				return err
			}
			changed = append(changed, f)
			texts = append(texts, hunks.Texts{Old: f.Base.Text, New: f.Head.Text}, hunks.Texts{Old: pair.Outline(f.Base), New: pair.Outline(f.Head)})
		}
		s.files[at] = f
		for _, name := range []sidePath{{SideBase, names.Old}, {SideHead, names.New}} {
			if name.path != "" {
				s.files[name] = f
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

func (s *fileSet) parse(side Side, name string) (*source.File, error) {
	text, err := s.comparison.text(side, name)
	if err != nil {
		return nil, err
	}
	return source.Parse(name, text), nil
}

func (c *comparison) text(side Side, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	data, err := c.read(side, name)
	if len(data) > maxSourceSize {
		return "", fmt.Errorf("%s is larger than %d MiB, the limit for a source file: list it under exclude", name, maxSourceSize>>20)
	}
	return source.Decode(data), err
}

// growth returns how many more times a name occurs in the head's changed
// sources than in the base's. Pairing seldom asks, so they are read only then.
func (s *fileSet) growth(name string) int {
	if s.nameGrowth == nil {
		s.nameGrowth = map[string]int{}
		count := func(side Side, path string, step int) {
			text, _ := s.comparison.text(side, path) // they were all read once before
			for word := range strings.FieldsFuncSeq(text, isNotInName) {
				s.nameGrowth[word] += step
			}
		}
		for _, path := range s.comparison.Sources {
			names, _ := s.names(s.either(path))
			count(SideBase, names.Old, -1)
			count(SideHead, names.New, +1)
		}
	}
	return s.nameGrowth[name]
}

func isNotInName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// path returns the name by which outputs call the file.
func (f *file) path() string { return cmp.Or(f.HeadPath, f.BasePath) }
