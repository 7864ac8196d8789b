package linters

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/analysis"
)

// The upstream module is under the GPL, so this is written from its manual.

type gosmopolitanSettings struct {
	AllowTimeLocal, IgnoreTests    bool
	EscapeHatches, WatchForScripts []string
}

var gosmopolitanLinter = &Linter{
	Name: "gosmopolitan", Summary: "report text in one locale's script, and uses of time.Local",
	URL: "https://golangci-lint.run/docs/linters/configuration/#gosmopolitan",
	build: configured(gosmopolitanSettings{WatchForScripts: []string{"Han"}}, func(s gosmopolitanSettings, _ *Env) (*analysis.Analyzer, error) {
		for _, script := range s.WatchForScripts {
			if unicode.Scripts[script] == nil {
				return nil, fmt.Errorf("watch-for-scripts: Unicode has no script %q", script)
			}
		}
		return eachFile("gosmopolitan", func(p *pass, f *File) error {
			if !s.IgnoreTests || !strings.HasSuffix(f.Path, "_test.go") {
				ast.Inspect(f.Syntax, func(node ast.Node) bool { return s.visit(p, node) })
			}
			return nil
		}), nil
	}),
}

func (s *gosmopolitanSettings) visit(p *pass, node ast.Node) bool {
	switch node := node.(type) {
	case *ast.ImportSpec, *ast.TypeSpec:
		return false
	case *ast.CallExpr:
		return !s.isEscapeHatch(p, node.Fun)
	case *ast.CompositeLit:
		return !s.isEscapeHatch(p, node.Type)
	case *ast.Ident:
		if !s.AllowTimeLocal && qualifiedName(p, node) == "time.Local" {
			p.ReportRangef(node, "usage of time.Local")
		}
	case *ast.BasicLit:
		for _, script := range s.WatchForScripts {
			at := strings.IndexFunc(node.Value, func(r rune) bool { return unicode.Is(unicode.Scripts[script], r) })
			if node.Kind == token.STRING && at >= 0 {
				p.Reportf(node.Pos()+token.Pos(at), "string literal contains rune in %s script", script)
			}
		}
	}
	return true
}

func (s *gosmopolitanSettings) isEscapeHatch(p *pass, e ast.Expr) bool {
	name := qualifiedName(p, e)
	return name != "" && slices.ContainsFunc(s.EscapeHatches, func(hatch string) bool { return strings.NewReplacer("(", "", ")", "").Replace(hatch) == name })
}

// qualifiedName returns "path.Name" for the name of a package's member, or "".
func qualifiedName(p *pass, e ast.Expr) string {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		e = selector.Sel
	}
	name, _ := e.(*ast.Ident)
	if object := p.TypesInfo.Uses[name]; object != nil && object.Pkg() != nil {
		return object.Pkg().Path() + "." + object.Name()
	}
	return ""
}
