package linters

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// The upstream module is under the GPL, so this is written from its manual.

type grouperSettings struct {
	ConstRequireSingleConst, ConstRequireGrouping    bool
	ImportRequireSingleImport, ImportRequireGrouping bool
	TypeRequireSingleType, TypeRequireGrouping       bool
	VarRequireSingleVar, VarRequireGrouping          bool
}

var grouperLinter = &Linter{
	Name: "grouper", Summary: "check how declarations are grouped",
	URL: "https://golangci-lint.run/docs/linters/configuration/#grouper",
	build: configured(grouperSettings{}, func(s grouperSettings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("grouper", func(p *pass, f *File) error {
			checkGrouping(p, f, token.CONST, s.ConstRequireSingleConst, s.ConstRequireGrouping)
			checkGrouping(p, f, token.IMPORT, s.ImportRequireSingleImport, s.ImportRequireGrouping)
			checkGrouping(p, f, token.TYPE, s.TypeRequireSingleType, s.TypeRequireGrouping)
			checkGrouping(p, f, token.VAR, s.VarRequireSingleVar, s.VarRequireGrouping)
			return nil
		}), nil
	}),
}

func checkGrouping(p *pass, f *File, keyword token.Token, single, grouped bool) {
	var decls []*ast.GenDecl
	for _, decl := range f.Syntax.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == keyword {
			decls = append(decls, decl)
		}
	}
	kind := fmt.Sprintf("global '%s'", keyword)
	if keyword == token.IMPORT {
		kind = "'import'"
	}
	if single && len(decls) > 1 {
		p.Reportf(decls[1].Pos(), "should only use a single %s declaration, %d found", kind, len(decls))
	}
	if i := slices.IndexFunc(decls, func(decl *ast.GenDecl) bool { return !decl.Lparen.IsValid() }); grouped && i >= 0 {
		p.Reportf(decls[i].Pos(), "should only use grouped %s declarations", kind)
	}
}
