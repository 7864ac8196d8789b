package linters

import (
	"cmp"
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// The upstream pass compiles its aliases once in a process, so it cannot serve
// two configurations. This one has its settings and wording.

type importasSettings struct {
	NoUnaliased, NoExtraAliases bool
	Alias                       []struct{ Pkg, Alias string }
}

var importasLinter = &Linter{
	Name: "importas", Summary: "report imports that lack the agreed alias", URL: "https://github.com/julz/importas",
	subject: `^import "(.*?)"`,
	build:   configured(importasSettings{}, newImportas),
}

func newImportas(s importasSettings, _ *Env) (_ *analysis.Analyzer, err error) {
	patterns := make([]*regexp.Regexp, len(s.Alias))
	for i, alias := range s.Alias {
		if patterns[i], err = regexp.Compile("^" + alias.Pkg + "$"); err != nil {
			return nil, err
		}
	}
	return eachFile("importas", func(p *pass, f *File) error {
		for _, spec := range f.Syntax.Imports {
			imported, have, want := importPath(spec), "", ""
			if spec.Name != nil {
				have = spec.Name.Name
			}
			i := slices.IndexFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(imported) })
			if i >= 0 {
				want = patterns[i].ReplaceAllString(imported, s.Alias[i].Alias)
			}
			var message string
			switch {
			case have == want, have == ".", strings.HasPrefix(have, "_"), have == "" && !s.NoUnaliased, i < 0 && !s.NoExtraAliases:
				continue
			case i < 0:
				message = fmt.Sprintf("import %q has alias %q which is not part of config", imported, have)
			case have == "":
				message = fmt.Sprintf("import %q imported without alias but must be with alias %q according to config", imported, want)
			default:
				message = fmt.Sprintf("import %q imported as %q but must be %q according to config", imported, have, want)
			}
			p.Report(analysis.Diagnostic{Pos: spec.Pos(), End: spec.End(), Message: message, SuggestedFixes: importRenaming(p, f, spec, want)})
		}
		return nil
	}), nil
}

func importRenaming(p *pass, f *File, spec *ast.ImportSpec, alias string) []analysis.SuggestedFix {
	name := p.TypesInfo.PkgNameOf(spec)
	if name == nil { // cgo has translated the file
		return nil
	}
	fixes := replacement("Use the agreed name", spec.Pos(), spec.Path.End(), strings.TrimSpace(alias+" "+spec.Path.Value))
	for node := range ast.Preorder(f.Syntax) {
		if use, ok := node.(*ast.Ident); ok && p.TypesInfo.Uses[use] == name {
			edit := analysis.TextEdit{Pos: use.Pos(), End: use.End(), NewText: []byte(cmp.Or(alias, name.Imported().Name()))}
			fixes[0].TextEdits = append(fixes[0].TextEdits, edit)
		}
	}
	return fixes
}
