package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/analyzers/golang/internal/usage"
	"github.com/diffgate/diffgate/diffgate"
)

func isUnused(f diffgate.Finding) bool { return f.Rule == "U1000" }

// dropUsedElsewhere removes the findings of unused code that the package's
// files for other configurations use.
func (s *sources) dropUsedElsewhere(pkg *driver.Package, findings []diffgate.Finding) ([]diffgate.Finding, error) {
	if !slices.ContainsFunc(findings, isUnused) {
		return findings, nil
	}
	unbuilt, constraints, err := s.node.parseUnbuilt(pkg.Types.Name())
	if err != nil || len(unbuilt) == 0 {
		return findings, err
	}
	index, built := s.node.index, map[string]layout.Constraint{}
	for _, file := range s.node.files {
		if built[file.Path], err = index.ConstraintOf(file); err != nil {
			return nil, err
		}
	}
	used := map[rules.Place]bool{}
	for pos := range (usage.Package{Files: pkg.Files, Info: pkg.Info}).ByUnbuilt(unbuilt, func(ours, theirs int) bool {
		at, _ := s.place(pkg.Fset, pkg.Files[ours].Package)
		constraint, isOwn := built[at.Path] // and not of cgo's making
		return isOwn && index.CanBuild(constraint, constraints[theirs])
	}) {
		at, _ := s.place(pkg.Fset, pos)
		used[at] = true
	}
	return slices.DeleteFunc(findings, func(f diffgate.Finding) bool {
		return isUnused(f) && used[rules.Place{Path: f.Path, Line: f.Line, Column: f.Column}]
	}), nil
}

// parseUnbuilt returns the Go files of the node's package that it leaves out.
func (n *node) parseUnbuilt(name string) (files []*ast.File, constraints []layout.Constraint, err error) {
	for _, file := range n.unbuilt {
		constraint, err := n.index.ConstraintOf(file)
		if err != nil {
			return nil, nil, err
		}
		if !strings.HasSuffix(file.Name, ".go") || constraint.Package() != name {
			continue
		}
		text, err := n.index.Read(file)
		if err != nil {
			return nil, nil, err
		}
		// As much of it as parses will do.
		syntax, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments)
		files, constraints = append(files, syntax), append(constraints, constraint)
	}
	return files, constraints, nil
}
