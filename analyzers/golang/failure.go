package golang

import (
	"cmp"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/tool"
)

// A failure travels as an error from a package to all that import it.
type failure diffgate.Failure

func (f *failure) Error() string { return f.Message }

func broken(path string, line int, message string) *failure {
	return &failure{Kind: diffgate.FailureBroken, Path: path, Line: line, Message: message}
}

// failureOf returns a failure that the caller may change.
func failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return new(*f)
	}
	if errors.Is(err, tool.ErrKilled) {
		return &failure{Kind: diffgate.FailureKilled, Message: err.Error()}
	}
	return broken("", 0, err.Error())
}

// explain completes the failure of a unit.
func (g *graph) explain(err error, pkg *layout.Package) *diffgate.Failure {
	f := failureOf(err)
	f.Message = g.pass.Tree.Scrub(f.Message)
	// All that fail for one reason name one command, and so make one problem.
	dir := pkg.Module.Dir
	args := []string{"go", "vet"}
	if dir != "." {
		args = append(args, "-C", dir)
	}
	if tags := g.tool.Context.BuildTags; len(tags) > 0 {
		args = append(args, "-tags="+strings.Join(tags, ","))
	}
	f.Command = strings.Join(append(g.target.Environ(), tool.Quote(args...), "./..."), " ")
	if f.Kind == diffgate.FailureBroken {
		f.Remedy = cmp.Or(f.Remedy, "make the package compile; if it needs generated files, tags or another system, generate them first or set go.tags or go.goos")
	}
	return (*diffgate.Failure)(f)
}

// placeAtImport gives a failure that has no place in the repository that of
// the import which leads to it.
func (n *node) placeAtImport(err error, imported string) error {
	f := failureOf(err)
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

// cgoFailure finds the first error in what cgo or the C compiler printed.
func (n *node) cgoFailure(err error) error {
	f := failureOf(err)
	f.Remedy = "make cgo work for this package, or set go.cgo to false to leave out the files that need it"
	for _, match := range regexp.MustCompile(`(?m)^(.+?):(\d+):(?:\d+:)? (.*)$`).FindAllStringSubmatch(f.Message, -1) {
		if strings.HasPrefix(match[3], "warning:") || strings.HasPrefix(match[3], "note:") {
			continue
		}
		for _, name := range []string{path.Join(n.local.Dir, match[1]), match[1]} {
			name, inside := n.pass.Tree.Rel(name)
			if _, ok := n.pass.Tree.Lookup(name); ok && inside {
				f.Path, f.Message = name, match[3]
				f.Line, _ = strconv.Atoi(match[2])
				return f
			}
		}
		// The compiler quotes the file, and any file can be included.
		f.Message = fmt.Sprintf("cgo fails at %s:%s, outside the repository", match[1], match[2])
		return f
	}
	f.Message = strings.Join(strings.Fields(f.Message), " ")
	return f
}
