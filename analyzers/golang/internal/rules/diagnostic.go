package rules

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/unused"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/diffgate"
)

// findingOf reports false for a diagnostic outside the repository.
func findingOf(pkg *driver.Package, d *analysis.Diagnostic, place Placer) (diffgate.Finding, bool) {
	pos := d.Pos
	if !pos.IsValid() { // about the package as a whole
		pos = pkg.Files[0].Package
	}
	start, ok := place(pkg.Fset, pos)
	f := diffgate.Finding{
		Message: strings.TrimSpace(d.Message), Path: start.Path, Line: start.Line, Column: start.Column,
		Function: enclosingFunction(pkg.Files, pos),
	}
	if end, ok := place(pkg.Fset, d.End); ok && d.End > pos && end.Path == start.Path {
		f.EndLine, f.EndColumn = end.Line, end.Column
	}
	for _, related := range d.Related {
		if at, ok := place(pkg.Fset, related.Pos); ok {
			f.Trace = append(f.Trace, diffgate.Step{Path: at.Path, Line: at.Line, Column: at.Column, Message: related.Message})
		}
	}
	for _, suggested := range d.SuggestedFixes {
		if fix, ok := fixOf(pkg.Fset, suggested, place); ok {
			f.Fixes = append(f.Fixes, fix)
		}
	}
	return f, ok
}

func fixOf(fset *token.FileSet, suggested analysis.SuggestedFix, place Placer) (diffgate.Fix, bool) {
	fix := diffgate.Fix{Message: cmp.Or(suggested.Message, "Apply the suggested change")}
	for _, edit := range suggested.TextEdits {
		from, ok := place(fset, edit.Pos)
		to, _ := place(fset, max(edit.End, edit.Pos)) // an insertion may have no end
		if !ok || to.Path != from.Path {
			return fix, false
		}
		fix.Edits = append(fix.Edits, diffgate.Edit{
			Path: from.Path, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column,
			Text: strings.ReplaceAll(string(edit.NewText), "\r\n", "\n"),
		})
	}
	slices.SortStableFunc(fix.Edits, func(a, b diffgate.Edit) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, a.EndLine-b.EndLine, a.EndColumn-b.EndColumn)
	})
	fix.Edits = slices.Compact(fix.Edits)
	return fix, len(fix.Edits) > 0
}

// unusedDiagnostics words the result of U1000, which reports nothing itself.
func unusedDiagnostics(pkg *driver.Package, result unused.Result) (diagnostics []analysis.Diagnostic) {
	// A field of a generic type is listed once for each instance.
	used := map[token.Position]bool{}
	for _, object := range result.Used {
		used[object.Position] = true
	}
	files := map[string]*token.File{}
	for _, file := range pkg.Files {
		files[pkg.Fset.File(file.Package).Name()] = pkg.Fset.File(file.Package)
	}
	for _, object := range result.Unused {
		if file := files[object.Position.Filename]; file != nil && !used[object.Position] {
			diagnostics = append(diagnostics, analysis.Diagnostic{
				Pos: file.Pos(object.Position.Offset), Message: fmt.Sprintf("%s %s is unused", object.Kind, object.Name),
			})
		}
	}
	return diagnostics
}

// enclosingFunction names the declared function around pos, as "Name" or "Type.Name".
func enclosingFunction(files []*ast.File, pos token.Pos) string {
	for _, file := range files {
		if pos < file.FileStart || pos > file.FileEnd {
			continue
		}
		i, _ := slices.BinarySearchFunc(file.Decls, pos, func(d ast.Decl, pos token.Pos) int { return int(d.End() - 1 - pos) })
		if i == len(file.Decls) || file.Decls[i].Pos() > pos {
			return ""
		}
		fn, ok := file.Decls[i].(*ast.FuncDecl)
		if !ok {
			return ""
		}
		if fn.Recv == nil {
			return fn.Name.Name
		}
		receiver, _, _ := strings.Cut(strings.Trim(types.ExprString(fn.Recv.List[0].Type), "(*)"), "[")
		return receiver + "." + fn.Name.Name
	}
	return ""
}
