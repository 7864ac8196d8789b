// Package driver type-checks one Go package from source and runs go/analysis
// passes on it.
//
// Nothing is compiled, and packages share no memory. All that a package learns
// of an import is that import's [Summary]: its API and its facts, without
// positions. A result therefore depends on the package's files and on the
// summaries alone, which is what makes it safe to cache, and an edit that
// leaves a summary as it was cannot matter to any importer.
package driver

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
)

// A Source is a file and its contents.
type Source struct {
	Name string
	Text []byte
}

// An Import is a direct dependency.
type Import struct {
	Spelled string // as in the import declaration
	Path    string // differs for what the standard library vendors
	Summary Summary
}

// Input is all that the analysis of a package depends on.
type Input struct {
	Path      string
	GoVersion string
	Module    *analysis.Module
	Sizes     types.Sizes

	Files   []Source
	Other   []Source // assembly, C and the like
	Ignored []Source // excluded by build constraints

	Originals []Source // the Go files that cgo has replaced
	Manifests []Source // go.mod, if the suite reads it

	// Root is the folder in which the names of files place the repository.
	// Without one they are the repository's own paths.
	Root string

	// Imports are read in order, and the first to describe a type decides it.
	// With the package under test first, an external test needs no second
	// version of the packages that lie between the two.
	Imports []Import

	Suite *Suite

	// Trim says that only the summary is wanted, so that code which the
	// suite's producers do not need may be dropped.
	Trim bool

	// WithoutC says that cgo has not run, so that what needs it must be cut out.
	WithoutC bool
}

// A Package is a package that has passed the type checker.
type Package struct {
	Fset  *token.FileSet
	Files []*ast.File
	Types *types.Package
	Info  *types.Info
	Cut   []Span // what was left out for needing C

	input   *Input
	trimmed bool
	facts   *factSet
}

// An Error is the first reason why a package does not compile.
type Error struct {
	Fset    *token.FileSet
	Pos     token.Pos
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Fset.Position(e.Pos), e.Message) }

// Check parses and type-checks a package.
func Check(in *Input) (*Package, error) {
	p := &Package{Fset: token.NewFileSet(), input: in, trimmed: in.Trim && in.Suite.mayTrim(in.Files)}
	for _, source := range in.Files {
		mode := parser.ParseComments // some passes still use ast.Object
		if p.trimmed && source.holdsAny(in.Suite.commentsWith) {
			mode |= parser.SkipObjectResolution
		} else if p.trimmed {
			mode = parser.SkipObjectResolution
		}
		if err := p.parse(source, mode); err != nil {
			return nil, err
		}
	}
	imports, err := p.readImports()
	if err != nil {
		return nil, err
	}
	if in.WithoutC {
		p.Cut = cutOutC(p.Files)
	}
	if p.trimmed {
		trim(in.Path, p.Files, p.facts.namesWith(ctrlflow.Analyzer.FactTypes[0]))
	}
	return p, p.typeCheck(imports)
}

func (p *Package) parse(source Source, mode parser.Mode) error {
	file, err := parser.ParseFile(p.Fset, source.Name, source.Text, mode)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		first := slices.MinFunc(list, func(a, b *scanner.Error) int { return a.Pos.Offset - b.Pos.Offset })
		return &Error{p.Fset, file.FileStart + token.Pos(first.Pos.Offset), first.Msg}
	}
	p.Files = append(p.Files, file)
	return err
}

func (p *Package) readImports() (importer, error) {
	known := map[string]*types.Package{}
	direct := importer{"unsafe": types.Unsafe}
	for _, imp := range p.input.Imports {
		pkg, err := imp.Summary.readAPI(p.Fset, known, imp.Path)
		if err != nil {
			return nil, err
		}
		direct[imp.Spelled] = pkg
	}
	p.facts = importFacts(p.input.Suite, p.input.Imports, known)
	return direct, nil
}

func (p *Package) typeCheck(imports importer) error {
	var problems []types.Error
	config := types.Config{
		GoVersion: p.input.GoVersion,
		Sizes:     p.input.Sizes,
		Importer:  imports,
		Error: func(err error) {
			problem, _ := errors.AsType[types.Error](err)
			// Dropping code leaves imports unused. A message that starts with a tab continues the one before.
			if (!problem.Soft || !p.trimmed && !p.input.WithoutC) && problem.Msg[0] != '\t' {
				problems = append(problems, problem)
			}
		},
	}
	p.Info = newInfo(p.Files)
	p.Types, _ = config.Check(p.input.Path, p.Fset, p.Files, p.Info) // errors arrive through config.Error
	if len(problems) == 0 {
		return nil
	}
	// An unused import or variable is often the echo of a harder error.
	first := slices.MinFunc(problems, func(a, b types.Error) int {
		return cmp.Or(cmp.Compare(softness(a), softness(b)), cmp.Compare(a.Pos, b.Pos))
	})
	return &Error{p.Fset, first.Pos, first.Msg}
}

func softness(err types.Error) int {
	if err.Soft {
		return 1
	}
	return 0
}

// newInfo sizes the large maps beforehand, since growing them takes a good
// part of the type checker's time.
func newInfo(files []*ast.File) *types.Info {
	var expressions, names int
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node.(type) {
			case *ast.Ident:
				names++
			case ast.Expr:
				expressions++
			}
			return true
		})
	}
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, expressions+names*2/3),
		Uses:         make(map[*ast.Ident]types.Object, names*5/6),
		Defs:         make(map[*ast.Ident]types.Object, names/5),
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}

type importer map[string]*types.Package

func (m importer) Import(path string) (*types.Package, error) {
	if pkg := m[path]; pkg != nil {
		return pkg, nil
	}
	return nil, errors.New("no such package")
}

// Sources returns the text of each of Files.
func (p *Package) Sources() []Source { return p.input.Files }

// Originals returns the files that import "C", as they were before cgo ran.
func (p *Package) Originals() []Source { return p.input.Originals }

// ReadFile returns a copy of one of the files of the package's input.
func (p *Package) ReadFile(name string) ([]byte, error) {
	in := p.input
	for _, sources := range [][]Source{in.Files, in.Other, in.Ignored, in.Originals, in.Manifests} {
		if i := slices.IndexFunc(sources, func(s Source) bool { return s.Name == name }); i >= 0 {
			return slices.Clone(sources[i].Text), nil
		}
	}
	return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
}

// Module returns the package's module, which is nil in the standard library.
func (p *Package) Module() *analysis.Module { return p.input.Module }

// GoVersion returns the version of the language, such as go1.24.
func (p *Package) GoVersion() string { return p.input.GoVersion }

// RepoPath returns the repository's path for the name of a file in Fset.
func (p *Package) RepoPath(name string) string {
	return filepath.ToSlash(strings.TrimPrefix(name, p.input.Root+string(filepath.Separator)))
}

// LeansOnTests reports whether the other files might not compile without the
// test files, which declare something that they use or add methods to their types.
func (p *Package) LeansOnTests() bool {
	var tests []*token.File
	for file := range p.Fset.Iterate {
		if strings.HasSuffix(file.Name(), "_test.go") {
			tests = append(tests, file)
		}
	}
	inTest := func(pos token.Pos) bool {
		return slices.ContainsFunc(tests, func(file *token.File) bool {
			return file.Base() <= int(pos) && int(pos) <= file.Base()+file.Size()
		})
	}
	for use, object := range p.Info.Uses {
		if object.Pkg() == p.Types && inTest(object.Pos()) && !inTest(use.Pos()) {
			return true
		}
	}
	for _, name := range p.Types.Scope().Names() {
		if named, ok := p.Types.Scope().Lookup(name).Type().(*types.Named); ok && named.Obj().Pkg() == p.Types && !inTest(named.Obj().Pos()) {
			for method := range named.Methods() {
				if inTest(method.Pos()) {
					return true
				}
			}
		}
	}
	return false
}
