package linters

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

// Files is a pass whose result, a [*Sources], the caller must supply.
var Files = &analysis.Analyzer{
	Name: "files", Doc: "the files of a package as they were written", ResultType: reflect.TypeFor[*Sources](),
	Run: func(*analysis.Pass) (any, error) { return nil, errors.New("the files were not supplied") },
}

// Sources are a package's Go files as they were written. Those of a Pass differ
// where cgo has translated them.
type Sources struct{ files func() []File }

// A File is one of [Sources].
type File struct {
	*token.File
	Path   string // in the repository
	Text   []byte
	Syntax *ast.File
}

// SourcesOf returns the sources of a package.
func SourcesOf(pkg *driver.Package) *Sources {
	return &Sources{sync.OnceValue(func() (files []File) {
		for i, source := range pkg.Sources() {
			syntax := pkg.Files[i]
			if !strings.HasSuffix(source.Name, ".go") {
				if source, syntax = beforeCgo(pkg, syntax); syntax == nil {
					continue
				}
			}
			files = append(files, File{pkg.Fset.File(syntax.Package), pkg.RepoPath(source.Name), source.Text, syntax})
		}
		return files
	})}
}

// beforeCgo returns the file from which cgo made another, if there is one.
func beforeCgo(pkg *driver.Package, translated *ast.File) (driver.Source, *ast.File) {
	name := pkg.Fset.Position(translated.Package).Filename
	text, err := pkg.ReadFile(name)
	if err != nil || !strings.HasSuffix(name, ".go") {
		return driver.Source{}, nil
	}
	syntax, _ := parser.ParseFile(pkg.Fset, name, text, parser.ParseComments) // cgo has accepted it
	return driver.Source{Name: name, Text: text}, syntax
}

// All lists the files.
func (s *Sources) All() []File { return s.files() }

// At returns a position from its line and column, both counted from 1. One
// past the end of the line or file is moved there.
func (f *File) At(line, column int) token.Pos {
	if line > f.LineCount() {
		return f.Pos(f.Size())
	}
	start := f.Offset(f.LineStart(max(line, 1)))
	text, _, _ := bytes.Cut(f.Text[start:], []byte("\n"))
	return f.Pos(start + min(max(column-1, 0), len(text)))
}

// LineText returns a line without its end.
func (f *File) LineText(line int) string {
	text, _, _ := bytes.Cut(f.Text[f.Offset(f.At(line, 1)):], []byte("\n"))
	return string(bytes.TrimSuffix(text, []byte("\r")))
}

// clean returns the text without carriage returns at line ends and without a
// byte order mark, which checkouts and editors add.
func (f *File) clean() []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(f.Text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// A pass serves the linters that upstream offers as a library, and our own.
type pass struct {
	*analysis.Pass
	files []File
}

func newPass(name string, run func(*pass) error, requires ...*analysis.Analyzer) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: name, Doc: name, Requires: append(requires, Files),
		Run: func(p *analysis.Pass) (any, error) { return nil, run(&pass{p, p.ResultOf[Files].(*Sources).All()}) },
	}
}

// eachFile makes a pass that judges files one by one.
func eachFile(name string, run func(*pass, *File) error) *analysis.Analyzer {
	return newPass(name, func(p *pass) error {
		for i := range p.files {
			if err := run(p, &p.files[i]); err != nil {
				return fmt.Errorf("%s: %w", p.files[i].Path, err)
			}
		}
		return nil
	})
}

// file returns the file of a name in the file set, or nil.
func (p *pass) file(name string) *File {
	if i := slices.IndexFunc(p.files, func(f File) bool { return f.Name() == name }); i >= 0 {
		return &p.files[i]
	}
	return nil
}

// reportAt reports at a position that a library has already resolved.
func (p *pass) reportAt(at token.Position, format string, args ...any) {
	if f := p.file(at.Filename); f != nil {
		p.Reportf(f.At(at.Line, at.Column), format, args...)
	}
}

// fileNames lists the names in the file set.
func (p *pass) fileNames() (names []string) {
	for _, f := range p.files {
		names = append(names, f.Name())
	}
	return names
}

// loaded returns the package in the form that go/packages would give it.
func (p *pass) loaded() *packages.Package {
	return &packages.Package{
		ID: p.Pkg.Path(), Name: p.Pkg.Name(), PkgPath: p.Pkg.Path(),
		Fset: p.Fset, Syntax: p.Files, Types: p.Pkg, TypesInfo: p.TypesInfo, TypesSizes: p.TypesSizes,
	}
}

// goMod returns the module's go.mod. The linter must declare the need.
func (p *pass) goMod() (*modfile.File, []byte, error) {
	text, err := p.ReadFile(p.Module.GoMod)
	if err != nil {
		return nil, nil, err
	}
	file, err := modfile.Parse(p.Module.GoMod, text, nil)
	return file, text, err
}

// replacement is the fix that replaces one range.
func replacement(message string, from, to token.Pos, text string) []analysis.SuggestedFix {
	return []analysis.SuggestedFix{{Message: message, TextEdits: []analysis.TextEdit{{Pos: from, End: to, NewText: []byte(text)}}}}
}

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return slices.Contains(standardRoots, first)
}

var standardRoots = strings.Fields(`archive bufio builtin bytes cmp compress container context crypto database debug embed encoding
	errors expvar flag fmt go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime simd slices
	sort strconv strings structs sync syscall testing text time unicode unique unsafe uuid weak`)

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }
