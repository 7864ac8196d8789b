package linters

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Several linters suggest code such as strconv.Itoa(n) for fmt.Sprint(n) and
// leave the imports to goimports. A fix must compile as it is, so the edits to
// the imports are added here.

// suggestedImports are the packages that such fixes bring in, by name.
var suggestedImports = map[string]string{
	"bytes": "bytes", "errors": "errors", "fmt": "fmt", "hex": "encoding/hex", "http": "net/http", "io": "io", "maps": "maps",
	"slices": "slices", "strconv": "strconv", "strings": "strings", "time": "time", "utf8": "unicode/utf8",
}

func mendingImports(pass *analysis.Analyzer) *analysis.Analyzer {
	mending := Around(pass, func(inner *analysis.Pass) (any, error) {
		report := inner.Report
		inner.Report = func(d analysis.Diagnostic) {
			for _, f := range inner.ResultOf[Files].(*Sources).All() {
				for i, fix := range d.SuggestedFixes {
					if f.Syntax.FileStart <= d.Pos && d.Pos <= f.Syntax.FileEnd {
						d.SuggestedFixes[i].TextEdits = append(importEdits(inner.TypesInfo, &f, fix.TextEdits), fix.TextEdits...)
					}
				}
			}
			report(d)
		}
		return pass.Run(inner)
	})
	mending.Requires = append(slices.Clone(pass.Requires), Files)
	return mending
}

// importEdits returns what must be done to a file's imports for other edits to compile.
func importEdits(info *types.Info, f *File, edits []analysis.TextEdit) []analysis.TextEdit {
	needed := qualifiersIn(edits)
	var spare []*ast.ImportSpec
	for _, spec := range f.Syntax.Imports {
		name := info.PkgNameOf(spec)
		if name == nil { // cgo has translated the file
			return nil
		}
		if !needed[name.Name()] && losesLastUse(info, f, name, edits) {
			spare = append(spare, spec)
		}
		delete(needed, name.Name())
	}
	var missing []string
	for name := range needed {
		scope := cmp.Or(info.Scopes[f.Syntax].Innermost(edits[0].Pos), types.Universe)
		if _, local := scope.LookupParent(name, edits[0].Pos); local == nil && suggestedImports[name] != "" {
			missing = append(missing, suggestedImports[name])
		}
	}
	slices.Sort(missing)
	return changeImports(f, missing, spare)
}

// qualifiersIn finds the names that stand before a dot in the edits' new text.
func qualifiersIn(edits []analysis.TextEdit) map[string]bool {
	names := map[string]bool{}
	for _, edit := range edits {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(edit.NewText)), edit.NewText, nil, 0)
		for last := ""; ; {
			_, kind, text := s.Scan()
			if kind == token.EOF {
				break
			}
			if kind == token.PERIOD {
				names[last] = true
			}
			last = text
		}
	}
	return names
}

func losesLastUse(info *types.Info, f *File, name *types.PkgName, edits []analysis.TextEdit) bool {
	lost := false
	for node := range ast.Preorder(f.Syntax) {
		if use, ok := node.(*ast.Ident); ok && use.Name == name.Name() && info.Uses[use] == name {
			if !slices.ContainsFunc(edits, func(e analysis.TextEdit) bool { return e.Pos <= use.Pos() && use.End() <= e.End }) {
				return false
			}
			lost = true
		}
	}
	return lost
}

// changeImports keeps a block of imports as gofmt would have it. It adds none to a file that has none.
func changeImports(f *File, missing []string, spare []*ast.ImportSpec) (edits []analysis.TextEdit) {
	lineOf := func(pos token.Pos) int { return f.PositionFor(pos, false).Line }
	if len(f.Syntax.Imports) == 0 || len(missing)+len(spare) == 0 {
		return nil
	}
	if decl := f.Syntax.Decls[0].(*ast.GenDecl); !decl.Lparen.IsValid() {
		return changeLoneImport(f, decl, missing, len(spare) > 0 && spare[0] == decl.Specs[0])
	}
	for _, path := range missing {
		line := lineOf(f.Syntax.Imports[0].Pos())
		for _, spec := range f.Syntax.Imports {
			if isStandard(importPath(spec)) && importPath(spec) < path {
				line = lineOf(spec.End()) + 1
			}
		}
		edits = append(edits, analysis.TextEdit{Pos: f.At(line, 1), End: f.At(line, 1), NewText: fmt.Appendf(nil, "\t%q\n", path)})
	}
	for _, spec := range spare {
		line := lineOf(spec.Pos())
		edits = append(edits, analysis.TextEdit{Pos: f.At(line, 1), End: f.At(line+1, 1)})
	}
	return edits
}

func changeLoneImport(f *File, decl *ast.GenDecl, missing []string, drop bool) []analysis.TextEdit {
	var specs []string
	for _, path := range missing {
		specs = append(specs, strconv.Quote(path))
	}
	if spec := decl.Specs[0]; !drop {
		specs = append(specs, string(f.Text[f.Offset(spec.Pos()):f.Offset(spec.End())]))
	}
	slices.Sort(specs)
	edit := analysis.TextEdit{Pos: decl.Pos(), End: decl.End()}
	switch len(specs) {
	case 0:
		if next := f.PositionFor(decl.End(), false).Line + 1; f.LineText(next) == "" {
			edit.End = f.At(next+1, 1)
		}
	case 1:
		edit.NewText = []byte("import " + specs[0])
	default:
		edit.NewText = []byte("import (\n\t" + strings.Join(specs, "\n\t") + "\n)")
	}
	return []analysis.TextEdit{edit}
}
