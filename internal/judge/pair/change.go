package pair

import (
	"hash/fnv"
	"strconv"
	"strings"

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
		base := &version{File: f.Base, change: c, lines: f.Lines, statements: f.Statements}
		head := &version{File: f.Head, change: c, lines: f.Lines.Reverse(), statements: f.Statements.Reverse(), isHead: true}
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

	scopes map[int32]*scope
	byName map[string][]int32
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

// A scope is a function, or all of a file's code outside functions.
type scope struct {
	file       *version
	name       string
	statements []int
	names      map[string]bool
	counts     map[string]int     // of each statement's code
	likeness   map[*scope]float64 // of its body to others
	relocated  *bool
}

// scopeOf returns the scope of a statement; of -1, the one outside functions.
func (v *version) scopeOf(statement int) *scope {
	if statement < 0 {
		return v.scope(-1)
	}
	return v.scope(v.Statements[statement].Function)
}

func (v *version) scope(function int32) *scope {
	if s := v.scopes[function]; s != nil {
		return s
	}
	s := &scope{file: v}
	start, end := 0, len(v.Statements)
	if function >= 0 {
		f := v.Functions[function]
		s.name, start, end = f.Name, f.Start, f.End
	}
	for i := start; i < end; i++ {
		if v.Statements[i].Function == function {
			s.statements = append(s.statements, i)
		}
	}
	if v.scopes == nil {
		v.scopes = map[int32]*scope{}
	}
	v.scopes[function] = s
	return s
}

// namesakes returns the scopes of the same name in the file's other version.
func (s *scope) namesakes() []*scope {
	there := s.file.other
	if there.byName == nil {
		there.byName = map[string][]int32{"": {-1}}
		for i, f := range there.Functions {
			there.byName[f.Name] = append(there.byName[f.Name], int32(i))
		}
	}
	const most = 8 // a test macro can give every function of a file one name
	var scopes []*scope
	for _, function := range there.byName[s.name][:min(len(there.byName[s.name]), most)] {
		scopes = append(scopes, there.scope(function))
	}
	return scopes
}

// uses reports whether a name occurs in the scope.
func (s *scope) uses(name string) bool {
	if s.names == nil {
		s.names = map[string]bool{}
		for _, i := range s.statements {
			for _, token := range s.file.Statements[i].Tokens() {
				if source.IsName(token) {
					s.names[token] = true
				}
			}
		}
	}
	return s.names[name]
}

// count returns how many of the scope's statements have this code.
func (s *scope) count(code string) int {
	if s.counts == nil {
		s.counts = map[string]int{}
		for _, i := range s.statements {
			s.counts[s.file.code(i)]++
		}
	}
	return s.counts[code]
}

// A site is a finding in its code.
type site struct {
	*Finding
	index  int
	paired bool

	file      *version
	scope     *scope
	statement int // -1 on a line without code
	token     int
	lineThere int // its line on the other side, or 0 if the line changed

	replaced *bool
}

func sitesOf(files map[string]*version, findings []Finding) []*site {
	sites := make([]*site, len(findings))
	for i := range findings {
		s := &site{Finding: &findings[i], index: i, file: files[findings[i].Path]}
		s.statement, s.token = s.file.At(s.Line, s.Column)
		s.scope = s.file.scopeOf(s.statement)
		s.lineThere, _ = s.file.lines.Map(s.Line)
		sites[i] = s
	}
	return sites
}

// code returns the site's statement or, on a line without one, its words.
func (s *site) code() string {
	if s.statement < 0 {
		return strings.Join(strings.Fields(s.file.Line(s.Line)), " ")
	}
	return s.file.code(s.statement)
}

func (s *site) tokens() []string {
	if s.statement < 0 {
		return strings.Fields(s.code())
	}
	return s.file.Statements[s.statement].Tokens()
}

// guard returns the statement that opens the site's block, or -1 at the top of
// a function or file.
func (s *site) guard() int {
	if s.statement < 0 || s.scope.isHeader(int(s.file.Statements[s.statement].Guard)) {
		return -1
	}
	return int(s.file.Statements[s.statement].Guard)
}

func (s *scope) isHeader(statement int) bool { return s.name != "" && s.statements[0] == statement }
