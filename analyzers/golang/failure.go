package golang

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/tool"
)

// A failure travels as an error from a package to all that import it.

func broken(path string, line int, message string) *diffgate.Failure {
	return &diffgate.Failure{Kind: diffgate.FailureBroken, Path: path, Line: line, Message: message}
}

func withRemedy(err error, remedy string) error {
	f := diffgate.FailureOf(err)
	if f.Kind == diffgate.FailureBroken {
		f.Remedy = cmp.Or(f.Remedy, remedy)
	}
	return f
}

// explain completes the failure of a unit.
func (g *graph) explain(err error, unit *unitData) *diffgate.Failure {
	f := diffgate.FailureOf(err)
	f.Message = g.pass.Tree.Scrub(f.Message)
	f.Command = g.command(unit)
	switch {
	case f.Kind != diffgate.FailureBroken:
	case unit.guess != nil: // this is read as the reason for a gap
		if f.Path != "" {
			f.Message = fmt.Sprintf("%s:%d: %s", f.Path, max(f.Line, 1), f.Message)
		}
		f.Remedy = cmp.Or(f.Remedy, "make it compile with "+f.Command) + orExclude
	case f.Remedy == "":
		f.Remedy = "make the package compile; if it needs generated files, tags or another system, generate them first or set go.tags or go.goos"
	}
	return f
}

// command returns one that shows a unit's failure. All usual units of a module
// name the same, so that those which fail for one reason make one problem.
func (g *graph) command(unit *unitData) string {
	module, configuration := unit.pkg.Module, g.build.Choice().Configuration
	args, env := []string{"go", "vet"}, g.target.Environ()
	if module.Dir != "." {
		args = append(args, "-C", module.Dir)
	}
	if tags := configuration.Tags(); len(tags) > 0 {
		args = append(args, "-tags="+strings.Join(tags, ","))
	}
	if unit.guess == nil {
		return strings.Join(append(env, tool.Quote(args...), "./..."), " ")
	}
	if !unit.guess.withTests && unit.guess.program == "" {
		args[1] = "build"
	}
	target := cmp.Or(unit.guess.program, unit.guess.dir)
	if module.Dir != "." {
		target = path.Clean("./" + strings.TrimPrefix(target, module.Dir))
	}
	env = configuration.Difference(g.index.Choice().Configuration).Environ()
	return strings.Join(append(env, tool.Quote(append(args, "./"+target)...)), " ")
}

// placeAtImport gives a failure that has no place in the repository that of
// the import which leads to it.
func (n *node) placeAtImport(err error, imported string) error {
	f := diffgate.FailureOf(err)
	if f.Path != "" || f.Kind != diffgate.FailureBroken {
		return f
	}
	for _, file := range n.files {
		text, err := n.index.Read(file)
		if err != nil || layout.IsOutside(file.Name) {
			continue
		}
		fset := token.NewFileSet()
		syntax, _ := parser.ParseFile(fset, "", text, parser.ImportsOnly)
		for _, spec := range syntax.Imports {
			if path, _ := strconv.Unquote(spec.Path.Value); path == imported {
				f.Path, f.Line = file.Path, fset.PositionFor(spec.Pos(), false).Line
				f.Message = fmt.Sprintf("cannot import %s: %s", imported, f.Message)
				return f
			}
		}
	}
	return f
}
