package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/cgocall"
	"golang.org/x/tools/go/analysis/passes/structtag"
	"honnef.co/go/tools/analysis/facts/directives"
	"honnef.co/go/tools/analysis/facts/generated"
	"honnef.co/go/tools/config"
	"honnef.co/go/tools/unused"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/diffgate"
)

// A Place is a position in the repository.
type Place struct {
	Path         string
	Line, Column int
}

// A Placer finds a position in the repository, unless it lies elsewhere.
type Placer func(*token.FileSet, token.Pos) (Place, bool)

// Start prepares the config's rules on a package. The helpers that would read
// the disk, where another side may lie, get their results from here.
func (c *Config) Start(pkg *driver.Package) *driver.Run {
	generators := map[string]generated.Generator{}
	for _, source := range pkg.Sources() {
		if generator, ok := generatorOf(source.Text); ok {
			generators[source.Name] = generator
		}
	}
	given := map[*analysis.Analyzer]any{
		config.Analyzer:     &c.staticcheck,
		generated.Analyzer:  generators,
		directives.Analyzer: lintDirectives(pkg),
	}
	if pkg.Types.Scope().Lookup("_Cgo_ptr") == nil { // cgo has not run
		given[cgocall.Analyzer] = nil
	}
	return pkg.Start(passesOf(c.rules), given)
}

func generatorOf(text []byte) (generated.Generator, bool) {
	for line := range bytes.Lines(text) {
		by, ok := bytes.CutPrefix(line, []byte("// Code generated "))
		if !ok || !bytes.HasSuffix(bytes.TrimRight(line, "\r\n"), []byte(" DO NOT EDIT.")) {
			continue
		}
		for name, generator := range map[string]generated.Generator{
			"by goyacc": generated.Goyacc, "by cmd/cgo;": generated.Cgo,
			`by "stringer `: generated.Stringer, "by protoc-gen-go.": generated.ProtocGenGo,
		} {
			if bytes.HasPrefix(by, []byte(name)) {
				return generator, true
			}
		}
		return generated.Unknown, true
	}
	return generated.Unknown, false
}

// Findings returns what a finished run reported and no comment suppresses.
func (c *Config) Findings(pkg *driver.Package, run *driver.Run, place Placer) []diffgate.Finding {
	suppressions := findSuppressions(pkg, place)
	var kept, suppressed []diffgate.Finding
	for _, rule := range c.rules {
		diagnostics, result := run.Output(rule.Analyzer)
		if result, ok := result.(unused.Result); ok {
			diagnostics = unusedDiagnostics(pkg, result)
		}
		for _, diagnostic := range diagnostics {
			finding, ok := rule.finding(pkg, &diagnostic, place)
			if ok && suppressions.cover(rule, &finding) {
				suppressed = append(suppressed, finding)
			} else if ok {
				kept = append(kept, finding)
			}
		}
	}
	// To suppress one name of a defect is to suppress the defect.
	hidden := map[Place][]string{}
	for _, f := range suppressed {
		hidden[Place{Path: f.Path, Line: f.Line}] = append(hidden[Place{Path: f.Path, Line: f.Line}], f.Rule)
	}
	kept = slices.DeleteFunc(kept, func(f diffgate.Finding) bool {
		return slices.ContainsFunc(hidden[Place{Path: f.Path, Line: f.Line}], func(rule string) bool { return areTwins(rule, f.Rule) })
	})
	order := func(a, b diffgate.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(kept, order)
	return slices.CompactFunc(kept, func(a, b diffgate.Finding) bool { return order(a, b) == 0 })
}

func (r *Rule) finding(pkg *driver.Package, d *analysis.Diagnostic, place Placer) (diffgate.Finding, bool) {
	pos := d.Pos
	if !pos.IsValid() { // about the package as a whole
		pos = pkg.Files[0].Package
	}
	start, ok := place(pkg.Fset, pos)
	f := diffgate.Finding{
		Rule: r.Name, Severity: r.severity(), Message: strings.TrimSpace(d.Message),
		Path: start.Path, Line: start.Line, Column: start.Column, Function: enclosingFunction(pkg.Files, pos),
	}
	if r.Analyzer == structtag.Analyzer { // an imported field has no position to print
		if before, at, ok := strings.Cut(f.Message, " also at "); ok && !strings.Contains(at, ":") {
			f.Message = before
		}
	}
	if end, ok := place(pkg.Fset, d.End); ok && d.End > pos && end.Path == start.Path {
		f.EndLine, f.EndColumn = end.Line, end.Column
	}
	for _, related := range d.Related {
		if at, ok := place(pkg.Fset, related.Pos); ok {
			f.Trace = append(f.Trace, diffgate.Step{Path: at.Path, Line: at.Line, Column: at.Column, Message: related.Message})
		}
	}
	return f, ok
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
