package rules

import (
	"bytes"
	"go/ast"
	"math"
	"path"
	"slices"
	"strings"

	"honnef.co/go/tools/analysis/lint"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/diffgate"
)

// A suppression is a comment of staticcheck's or golangci-lint's that
// switches rules off for some lines.
type suppression struct {
	from, to int
	names    []string // in lower case: of rules, of linters, or patterns
}

// suppressions are listed by path.
type suppressions map[string][]suppression

func (s suppressions) cover(rule *Rule, f *diffgate.Finding) bool {
	names := func(name string) bool {
		ok, _ := path.Match(name, strings.ToLower(rule.Name))
		return ok || name == "all" || slices.Contains(rule.linters, name)
	}
	return slices.ContainsFunc(s[f.Path], func(s suppression) bool {
		return s.from <= f.Line && f.Line <= s.to && slices.ContainsFunc(s.names, names)
	})
}

// filesWith spares a walk over the many files that hold no such comment.
func filesWith(pkg *driver.Package, text string) (files []*ast.File) {
	for i, source := range pkg.Sources() {
		if bytes.Contains(source.Text, []byte(text)) {
			files = append(files, pkg.Files[i])
		}
	}
	return files
}

func lintDirectives(pkg *driver.Package) []lint.Directive {
	return lint.ParseDirectives(filesWith(pkg, "//lint:"), pkg.Fset)
}

func findSuppressions(pkg *driver.Package, place Placer) suppressions {
	s := suppressions{}
	for _, directive := range lintDirectives(pkg) {
		at, ok := place(pkg.Fset, directive.Node.Pos())
		if !ok || len(directive.Arguments) < 2 { // the reason is mandatory
			continue
		}
		names := strings.Split(strings.ToLower(directive.Arguments[0]), ",")
		switch directive.Command {
		case "ignore":
			s[at.Path] = append(s[at.Path], suppression{at.Line, at.Line, names})
		case "file-ignore":
			s[at.Path] = append(s[at.Path], suppression{0, math.MaxInt, names})
		}
	}
	for _, file := range filesWith(pkg, "nolint") {
		s.addNolint(pkg, file, place)
	}
	return s
}

// addNolint lets a //nolint cover its own lines and, where it stands directly
// above a node and in its column, all of that node.
func (s suppressions) addNolint(pkg *driver.Package, file *ast.File, place Placer) {
	above := map[Place][]string{}
	for _, group := range file.Comments {
		var names []string
		for _, comment := range group.List {
			names = append(names, parseNolint(comment.Text)...)
		}
		if start, ok := place(pkg.Fset, group.Pos()); ok && names != nil {
			end, _ := place(pkg.Fset, group.End())
			s[start.Path] = append(s[start.Path], suppression{start.Line, end.Line, names})
			above[Place{start.Path, end.Line + 1, start.Column}] = names
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if node == nil || len(above) == 0 {
			return false
		}
		if start, _ := place(pkg.Fset, node.Pos()); above[start] != nil {
			end, _ := place(pkg.Fset, node.End())
			s[start.Path] = append(s[start.Path], suppression{start.Line, end.Line, above[start]})
			delete(above, start) // the outermost node comes first
		}
		return true
	})
}

// parseNolint returns the names in "//nolint:a,b // reason", or nil for any other comment.
func parseNolint(comment string) (names []string) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(comment, "/ "), "nolint")
	if !ok || rest != "" && rest[0] != ' ' && rest[0] != ':' {
		return nil
	}
	list, ok := strings.CutPrefix(rest, ":")
	if !ok {
		return []string{"all"}
	}
	list, _, _ = strings.Cut(list, "//")
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		if words := strings.Fields(item); len(words) > 0 {
			names = append(names, words[0])
		}
	}
	return names
}
