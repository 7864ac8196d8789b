package rules

import (
	"bytes"
	"go/ast"
	"go/token"
	"math"
	"slices"
	"strings"

	"honnef.co/go/tools/analysis/lint"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
	"github.com/diffgate/diffgate/internal/text/glob"
)

// A suppression is a comment of staticcheck's or golangci-lint's that
// switches rules off for some lines.
type suppression struct {
	from, to int
	names    []string        // in lower case: of rules, of linters, or patterns
	used     map[string]bool // the names of what it has silenced
}

func (s *suppression) holds(line int) bool { return s.from <= line && line <= s.to }

func (s *suppression) silences(issue *issue) bool {
	return slices.ContainsFunc(s.names, func(name string) bool {
		if name == "all" {
			return issue.Rule != "nolintlint" // or it could report no comment at all
		}
		return slices.Contains(issue.names, name) || glob.Match(name, strings.ToLower(issue.Rule))
	})
}

// suppressions are listed by path, the narrowest first.
type suppressions map[string][]*suppression

// silence reports whether a comment on some line silences an issue, and notes its use.
func (s suppressions) silence(issue *issue, path string, line int) bool {
	for _, comment := range s[path] {
		if comment.holds(line) && comment.silences(issue) {
			for _, name := range issue.names {
				comment.used[name] = true
			}
			return true
		}
	}
	return false
}

// suppress returns the issues that no comment silences.
func (c *Config) suppress(issues []*issue, pkg *driver.Package, files map[string]*linters.File, place Placer) (kept []*issue) {
	if len(issues) == 0 {
		return nil
	}
	comments := suppressions{}
	for path, file := range files {
		comments[path] = c.nolintComments(file)
	}
	if c.File == nil { // golangci-lint passes over them
		comments.addLintDirectives(pkg, place)
	}
	silenced := map[Place][]string{}
	for _, issue := range issues {
		if comments.silence(issue, issue.Path, issue.Line) {
			at := Place{Path: issue.Path, Line: issue.Line}
			silenced[at] = append(silenced[at], issue.Rule)
		} else {
			kept = append(kept, issue)
		}
		for _, step := range issue.Trace { // which golangci-lint reports too, so that it may have a comment
			comments.silence(issue, step.Path, step.Line)
		}
	}
	return slices.DeleteFunc(kept, func(issue *issue) bool {
		if name, ok := strings.CutPrefix(issue.category, linters.MaybeUnused); ok && issue.Rule == "nolintlint" {
			return !c.isUnused(name, comments[issue.Path], issue.Line)
		}
		// To suppress one name of a defect is to suppress the defect, but not for golangci-lint.
		return c.File == nil && slices.ContainsFunc(silenced[Place{Path: issue.Path, Line: issue.Line}], func(rule string) bool { return areTwins(rule, issue.Rule) })
	})
}

// isUnused reports whether the comment on a line is known to silence nothing of
// a linter or, without a name, of any.
func (c *Config) isUnused(linter string, comments []*suppression, line int) bool {
	names := []string{strings.ToLower(linter)}
	if c.File != nil {
		names = c.File.Canonical(linter)
	}
	isUsed := func(s *suppression) bool {
		return s.holds(line) && (linter == "" && len(s.used) > 0 || slices.ContainsFunc(names, func(name string) bool { return s.used[name] }))
	}
	known := linter == "" && len(c.Lacking) == 0 || slices.ContainsFunc(names, c.runs)
	return known && !slices.ContainsFunc(comments, isUsed)
}

func (c *Config) runs(name string) bool {
	return slices.ContainsFunc(c.rules, func(r *Rule) bool { return slices.Contains(r.names(), name) }) ||
		slices.ContainsFunc(c.linters, func(l *linter) bool { return l.Name == name && len(l.Passes) > 0 })
}

func lintDirectives(pkg *driver.Package) []lint.Directive {
	var files []*ast.File // few hold such a comment
	for i, source := range pkg.Sources() {
		if bytes.Contains(source.Text, []byte("//lint:")) {
			files = append(files, pkg.Files[i])
		}
	}
	return lint.ParseDirectives(files, pkg.Fset)
}

func (s suppressions) addLintDirectives(pkg *driver.Package, place Placer) {
	for _, directive := range lintDirectives(pkg) {
		at, ok := place(pkg.Fset, directive.Node.Pos())
		if !ok || len(directive.Arguments) < 2 { // the reason is mandatory
			continue
		}
		names := strings.Split(strings.ToLower(directive.Arguments[0]), ",")
		switch directive.Command {
		case "ignore":
			s[at.Path] = append(s[at.Path], &suppression{at.Line, at.Line, names, map[string]bool{}})
		case "file-ignore":
			s[at.Path] = append(s[at.Path], &suppression{0, math.MaxInt, names, map[string]bool{}})
		}
	}
}

// nolintComments lets a //nolint cover its own lines and, where it stands
// directly above a node and in its column, all of that node.
func (c *Config) nolintComments(file *linters.File) (own []*suppression) {
	if !bytes.Contains(file.Text, []byte("nolint")) {
		return nil
	}
	at := func(pos token.Pos) Place {
		position := file.PositionFor(pos, false)
		return Place{Line: position.Line, Column: position.Column}
	}
	above := map[Place][]*suppression{}
	for _, group := range file.Syntax.Comments {
		for _, comment := range group.List {
			if names := c.parseNolint(comment.Text); names != nil {
				start, end := at(group.Pos()), at(group.End())
				own = append(own, &suppression{start.Line, end.Line, names, map[string]bool{}})
				below := Place{Line: end.Line + 1, Column: start.Column}
				if c.File == nil || above[below] == nil { // golangci-lint extends only the first of a group
					above[below] = append(above[below], own[len(own)-1])
				}
			}
		}
	}
	var wider []*suppression
	ast.Inspect(file.Syntax, func(node ast.Node) bool {
		if node == nil || len(above) == 0 {
			return false
		}
		start := at(node.Pos())
		for _, comment := range above[start] {
			wider = append(wider, &suppression{comment.from, at(node.End()).Line, comment.names, comment.used})
		}
		delete(above, start) // the outermost node comes first
		return true
	})
	return append(own, wider...)
}

// parseNolint returns the names in "//nolint:a,b // reason", or nil for any other comment.
func (c *Config) parseNolint(comment string) (names []string) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(comment, "/ "), "nolint")
	if !ok || rest != "" && rest[0] != ' ' && rest[0] != ':' {
		return nil
	}
	list, ok := strings.CutPrefix(rest, ":")
	if !ok || strings.HasPrefix(list, "all ") {
		return []string{"all"}
	}
	list, _, _ = strings.Cut(list, "//")
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		if c.File != nil { // there, a reason without its // spoils the name
			names = append(names, c.File.Canonical(item)...)
		} else if words := strings.Fields(item); len(words) > 0 {
			names = append(names, words[0])
		}
	}
	return names
}
