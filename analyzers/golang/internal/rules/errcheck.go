package rules

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/kisielk/errcheck/errcheck"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

const errcheckDoc = `report errors that are not checked

A call returns an error, and the caller drops it. Handle the error, or assign
it to _ to show that it does not matter.

Left alone are errcheck's own exclusions (such as fmt.Print and writes to a
bytes.Buffer), fmt.Fprint and its kin, any Close, clean-up that is deferred or
passed to a test's Cleanup (such as os.Remove or Rollback), and the functions
in the setting go.unchecked. Under a .golangci.yml, that file's settings and
exclusions take the place of all but the first and the last.`

// cleanUpVerbs start the names of functions that only undo something. Flush,
// Sync and Commit are not among them: when those fail, data is lost.
var cleanUpVerbs = []string{
	"abort", "cancel", "chdir", "chmod", "clean", "close", "delete", "destroy", "disconnect", "dispose", "drop",
	"free", "kill", "munlock", "munmap", "quit", "release", "remove", "reset", "restore", "rollback", "setenv",
	"shutdown", "stop", "teardown", "terminate", "unlink", "unlock", "unmount", "unregister", "unset", "unsubscribe",
}

// errcheckSettings are golangci-lint's, but for lenient.
type errcheckSettings struct {
	CheckTypeAssertions, CheckBlank, DisableDefaultExclusions, Verbose bool
	ExcludeFunctions                                                   []string
	Ignore                                                             []string // in version 1: "package:expression"

	lenient bool // leave printing, closing and clean-up alone
	ignored map[string]*regexp.Regexp
}

func (s *errcheckSettings) compile() (err error) {
	s.ignored = map[string]*regexp.Regexp{}
	for _, entry := range s.Ignore {
		pkg, expression, ok := strings.Cut(entry, ":")
		if !ok {
			pkg, expression = "", entry
		}
		if s.ignored[pkg], err = regexp.Compile(expression); err != nil {
			return fmt.Errorf("ignore: %w", err)
		}
	}
	return nil
}

// newErrcheck returns errcheck with messages that name the call. A diagnostic's
// Category is the name that golangci-lint would print, if it would print one.
func newErrcheck(s errcheckSettings, unchecked []string) *analysis.Analyzer {
	checker := &errcheck.Checker{Exclusions: errcheck.Exclusions{
		Symbols: s.ExcludeFunctions, SymbolRegexpsByPackage: s.ignored, BlankAssignments: !s.CheckBlank, TypeAssertions: !s.CheckTypeAssertions,
	}}
	if !s.DisableDefaultExclusions {
		checker.Exclusions.Symbols = slices.Concat(errcheck.DefaultExcludedSymbols, s.ExcludeFunctions)
	}
	if s.lenient {
		unchecked = append([]string{"fmt.Fprint*"}, unchecked...)
	}
	run := func(pass *analysis.Pass) (any, error) {
		for file := range pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root().Children() {
			syntax := file.Node().(*ast.File)
			found := checker.CheckPackage(&packages.Package{Fset: pass.Fset, TypesInfo: pass.TypesInfo, Syntax: []*ast.File{syntax}})
			if len(found.UncheckedErrors) == 0 {
				continue
			}
			sources := errorSources(file)
			for _, dropped := range found.UncheckedErrors {
				pos := syntax.FileStart + token.Pos(dropped.Pos.Offset)
				d, ok := s.diagnostic(pass, pos, sources[pos], unchecked)
				d.Category = dropped.FuncName
				if !s.Verbose && dropped.FuncName != "" {
					d.Category = cmp.Or(dropped.SelectorName, dropped.FuncName)
				}
				if ok {
					pass.Report(d)
				}
			}
		}
		return nil, nil
	}
	return &analysis.Analyzer{
		Name: errcheck.Analyzer.Name, Doc: errcheckDoc, URL: "https://github.com/kisielk/errcheck",
		Requires: []*analysis.Analyzer{inspect.Analyzer}, Run: run,
	}
}

// errorSources maps each position at which errcheck may report to the call or
// type assertion that it means.
func errorSources(file inspector.Cursor) map[token.Pos]inspector.Cursor {
	sources := map[token.Pos]inspector.Cursor{}
	for at := range file.Preorder((*ast.CallExpr)(nil), (*ast.TypeAssertExpr)(nil)) {
		if call, ok := at.Node().(*ast.CallExpr); ok {
			sources[call.Lparen] = at
		} else {
			sources[at.Node().Pos()] = at
		}
		var left, right []ast.Expr
		switch parent := at.Parent().Node().(type) {
		case *ast.AssignStmt:
			left, right = parent.Lhs, parent.Rhs
		case *ast.ValueSpec:
			right = parent.Values
			for _, name := range parent.Names {
				left = append(left, name)
			}
		}
		for i, name := range left {
			if len(right) > 0 && right[min(i, len(right)-1)] == at.Node() {
				sources[name.Pos()] = at
			}
		}
	}
	return sources
}

func (s *errcheckSettings) diagnostic(pass *analysis.Pass, pos token.Pos, source inspector.Cursor, unchecked []string) (analysis.Diagnostic, bool) {
	if source == (inspector.Cursor{}) { // to receive from a channel of errors is to wait
		return analysis.Diagnostic{}, false
	}
	call, ok := source.Node().(*ast.CallExpr)
	if !ok {
		return analysis.Diagnostic{Pos: pos, Message: "this type assertion is not checked"}, true
	}
	d := uncheckedCall(pass.Fset, call)
	if pos != call.Lparen { // it is assigned to _
		d.Pos = pos
	}
	callee := typeutil.Callee(pass.TypesInfo, call)
	return d, callee == nil || !isListed(callee, unchecked) && (!s.lenient || !isCleanUp(callee, source))
}

func uncheckedCall(fset *token.FileSet, call *ast.CallExpr) analysis.Diagnostic {
	name := types.ExprString(call.Fun)
	if _, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit); isLiteral {
		name = "the function literal"
	} else if selector, ok := call.Fun.(*ast.SelectorExpr); ok && strings.Contains(name, "(") {
		name = selector.Sel.Name
	}
	d := analysis.Diagnostic{Pos: call.Pos(), End: call.End(), Message: fmt.Sprintf("the error that %s returns is not checked", name)}
	// The line stays errcheck's, since that is where suppressions stand.
	if fset.PositionFor(d.Pos, false).Line != fset.PositionFor(call.Lparen, false).Line {
		d.Pos = call.Lparen
	}
	return d
}

func isListed(callee types.Object, names []string) bool {
	fn, ok := callee.(*types.Func)
	return ok && slices.ContainsFunc(names, func(name string) bool {
		prefix, open := strings.CutSuffix(name, "*")
		return fn.FullName() == name || open && strings.HasPrefix(fn.FullName(), prefix)
	})
}

func isCleanUp(callee types.Object, at inspector.Cursor) bool {
	name := strings.ToLower(callee.Name())
	return name == "close" ||
		slices.ContainsFunc(cleanUpVerbs, func(verb string) bool { return strings.HasPrefix(name, verb) }) && isDeferred(at)
}

// isDeferred reports whether a call is deferred, or lies in a function literal
// that is deferred or passed to Cleanup.
func isDeferred(at inspector.Cursor) bool {
	for outer := range at.Enclosing((*ast.FuncLit)(nil)) {
		if call, ok := outer.Parent().Node().(*ast.CallExpr); ok {
			if selector, ok := call.Fun.(*ast.SelectorExpr); ok && selector.Sel.Name == "Cleanup" {
				return true
			}
		}
	}
	for range at.Enclosing((*ast.DeferStmt)(nil)) {
		return true
	}
	return false
}
