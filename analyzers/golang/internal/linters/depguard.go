package linters

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"golang.org/x/tools/go/analysis"
)

// The upstream module is under the GPL, so this is written from its manual.

type depguardSettings struct{ Rules map[string]depguardList }

type depguardList struct {
	ListMode     string
	Files, Allow []string
	Deny         []struct{ Pkg, Desc string }

	name      string
	in, notIn []glob.Glob
}

var depguardLinter = &Linter{
	Name: "depguard", Summary: "report imports that a list does not allow", URL: "https://golangci-lint.run/docs/linters/configuration/#depguard",
	subject: `^import '(.*?)'`,
	build:   configured(depguardSettings{}, newDepguard),
}

func newDepguard(s depguardSettings, env *Env) (*analysis.Analyzer, error) {
	var lists []*depguardList
	for _, name := range slices.Sorted(maps.Keys(s.Rules)) {
		list := s.Rules[name]
		list.name, list.ListMode = strings.ToLower(name), strings.ToLower(list.ListMode)
		if err := list.compile(env); err != nil {
			return nil, fmt.Errorf("rules.%s: %w", name, err)
		}
		lists = append(lists, &list)
	}
	if len(lists) == 0 {
		lists = []*depguardList{{name: "Main", Allow: []string{"$gostd"}}}
	}
	return eachFile("depguard", func(p *pass, f *File) error {
		for _, list := range lists {
			if !list.appliesTo(env.absolute(f.Path)) {
				continue
			}
			for _, spec := range f.Syntax.Imports {
				if allowed, reason := list.allows(importPath(spec)); !allowed {
					p.ReportRangef(spec, "import '%s' is not allowed from list '%s'%s", importPath(spec), list.name, reason)
				}
			}
		}
		return nil
	}), nil
}

func (l *depguardList) compile(env *Env) error {
	if !slices.Contains([]string{"", "original", "strict", "lax"}, l.ListMode) {
		return fmt.Errorf("list-mode is %q, which is none of original, strict, lax", l.ListMode)
	}
	variables := map[string]string{"$all": "**/*.go", "$test": "**/*_test.go"}
	for _, entry := range l.Files {
		pattern, negated := strings.CutPrefix(strings.TrimSpace(entry), "!")
		// Not the gate's own matcher: these patterns have a dialect, in which "**.go" crosses folders.
		compiled, err := glob.Compile(cmp.Or(variables[pattern], env.expand(pattern)), '/')
		switch {
		case err != nil:
			return fmt.Errorf("files: %q: %w", entry, err)
		case negated:
			l.notIn = append(l.notIn, compiled)
		default:
			l.in = append(l.in, compiled)
		}
	}
	return nil
}

func (l *depguardList) appliesTo(name string) bool {
	matches := func(pattern glob.Glob) bool { return pattern.Match(name) }
	return (len(l.in) == 0 || slices.ContainsFunc(l.in, matches)) && !slices.ContainsFunc(l.notIn, matches)
}

func (l *depguardList) allows(imported string) (allowed bool, reason string) {
	var allow, deny int // the lengths of the closest matches
	for _, entry := range l.Allow {
		allow = max(allow, depguardMatch(entry, imported))
	}
	for _, entry := range l.Deny {
		if length := depguardMatch(entry.Pkg, imported); length > deny {
			deny, reason = length, strings.TrimSuffix(": "+strings.TrimSpace(entry.Desc), ": ")
		}
	}
	switch l.ListMode {
	case "strict":
		return allow > deny, reason
	case "lax":
		return deny == 0 || allow > deny, reason
	}
	return deny == 0 && (allow > 0 || len(l.Allow) == 0), reason
}

// depguardMatch returns how specific an entry is for an import, or 0 if it does not match.
func depguardMatch(entry, imported string) int {
	first, _, _ := strings.Cut(imported, "/")
	switch entry = strings.TrimSpace(entry); {
	case entry == "$gostd" && isStandard(imported):
		return len(first)
	case entry == imported+"$":
		return len(entry)
	case strings.HasPrefix(imported, entry) && (strings.ContainsAny(entry, "./") || !strings.Contains(imported, ".")): // "go" is not golang.org
		return len(entry)
	}
	return 0
}
