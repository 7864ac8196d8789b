package pair

import (
	"hash/fnv"
	"slices"
	"strconv"

	"github.com/diffgate/diffgate/internal/judge/hunks"
	"github.com/diffgate/diffgate/internal/judge/source"
)

// A File is one file on both sides. A side that lacks it has no path and an
// empty source.
type File struct {
	BasePath, HeadPath string
	Base, Head         *source.File
	Lines              hunks.Diff
	Statements         hunks.Diff // of the files' outlines
}

// Outline returns a text with a line for each of the file's statements.
func Outline(file *source.File) string {
	var text []byte
	sum := fnv.New64a()
	for i := range file.Statements {
		sum.Reset()
		_, _ = sum.Write([]byte(file.Statements[i].Code))
		text = append(strconv.AppendUint(text, sum.Sum64(), 36), '\n')
	}
	return string(text)
}

// A Change is the files that hold findings.
type Change struct {
	base, head map[string]*version
	growth     func(name string) int
}

// NewChange prepares files for pairing. Growth returns how many more times a
// name occurs in the head's changed files than in the base's.
func NewChange(files []*File, growth func(name string) int) *Change {
	c := &Change{base: map[string]*version{}, head: map[string]*version{}, growth: growth}
	for _, f := range files {
		base := &version{File: f.Base, change: c, lines: f.Lines, statements: f.Statements, flagged: map[flag]bool{}}
		head := &version{File: f.Head, change: c, lines: f.Lines.Reverse(), statements: f.Statements.Reverse(), flagged: map[flag]bool{}, isHead: true}
		base.other, head.other = head, base
		c.base[f.BasePath], c.head[f.HeadPath] = base, head
	}
	return c
}

// A version is a file on one side.
type version struct {
	*source.File
	change            *Change
	other             *version
	isHead            bool
	lines, statements hunks.Diff // to the other side

	flagged map[flag]bool

	// These are filled on first use.
	split   [][]string // each statement's tokens
	scopes  map[int32]*scope
	byName  map[string][]int32
	callers map[string][]*scope
	syntax  *goSyntax
}

// A flag says that a rule reports a statement.
type flag struct {
	rule      string
	statement int
}

// inHead returns the file's head version, by which keys name it.
func (v *version) inHead() *version {
	if v.isHead {
		return v
	}
	return v.other
}

// follow returns the statement that the diff maps this one to, or -1.
func (v *version) follow(statement int) int {
	line, _ := v.statements.Map(statement + 1)
	return line - 1
}

// code returns a statement's code, or "" if there is none at that index.
func (v *version) code(statement int) string {
	if statement < 0 || statement >= len(v.Statements) {
		return ""
	}
	return v.Statements[statement].Code
}

// tokens returns a statement's tokens, which the caller must not change.
func (v *version) tokens(statement int) []string {
	if v.split == nil {
		v.split = make([][]string, len(v.Statements))
	}
	if v.split[statement] == nil {
		v.split[statement] = slices.Clip(v.Statements[statement].Tokens())
	}
	return v.split[statement]
}

// isRenamed reports whether the change takes a function's name out of the base,
// or puts it into the head, as often as a rename does.
func (v *version) isRenamed(name string) bool {
	if v.isHead {
		return v.change.growth(name) >= renamedUses
	}
	return -v.change.growth(name) >= renamedUses
}
