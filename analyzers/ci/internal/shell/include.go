package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// include takes over the options and functions of a file that a program
// sources. The file's own defects are found when it is checked by itself.
func (w *walker) include(from *program, args []*syntax.Word, depth int) {
	if len(args) == 0 || depth >= maxShells {
		return
	}
	path := spelledPath(from.source(args[0]))
	if w.included[path] { // libraries may source one another
		return
	}
	w.included[path] = true
	library, seen := w.libraries[path]
	if !seen {
		if contents, ok := w.sourced[path]; ok {
			if p, err := parse(text.Whole(contents)); err == nil {
				library = p
			}
		}
		w.libraries[path] = library
	}
	if library == nil {
		w.unsure = w.unsure || !isEnvironment(value(args[0]))
		return
	}
	for _, function := range library.functions {
		if w.step() && w.defined[function.Name.Value] == nil {
			w.defined[function.Name.Value] = function
		}
	}
	w.takeOptions(library, library.file.Stmts, depth+1)
}

// isEnvironment reports whether a file is one of those that only set variables.
func isEnvironment(name string) bool {
	return strings.HasPrefix(name, "/etc/") || among(name[strings.LastIndexByte(name, '/')+1:], "activate env .env .bashrc .profile conda.sh nvm.sh")
}

// takeOptions applies the statements of a sourced file that change options.
func (w *walker) takeOptions(from *program, stmts []*syntax.Stmt, depth int) {
	for _, s := range stmts {
		syntax.Walk(s, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.FuncDecl, *syntax.Subshell, *syntax.Word:
				return false
			case *syntax.Stmt:
				if name, args := simple(node); name == "source" || name == "." {
					w.include(from, args, depth)
				} else {
					w.setOptions(name, args)
				}
			}
			return w.step()
		})
	}
}

// setOptions applies a command that changes the options, if it is one.
func (w *walker) setOptions(name string, words []*syntax.Word) bool {
	if !among(name, "set shopt trap") {
		return false
	}
	args := values(words)
	w.inheritsErrexit = w.inheritsErrexit || slices.Contains(args, "inherit_errexit") || slices.Contains(args, "posix")
	w.unsure = w.unsure || name == "set" && len(args) > 0 && strings.Contains(args[0], unknown)
	switch {
	case name == "set":
		w.options.apply(args)
	case name == "shopt" && hasFlag(args, "o", "") && hasFlag(args, "su", ""):
		for _, arg := range args {
			w.options.set(arg, hasFlag(args, "s", ""))
		}
	case name == "trap" && slices.Contains(args, "ERR") && args[0] != "-":
		w.options.Errexit = true // the handler sees what errexit would
	}
	return true
}

var sourceCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(?:^|[\s;&|({'"])(?:source|\.)[ \t]+|# *shellcheck .*\bsource=)` +
		`((?:\$\((?:[^()]|\([^()]*\))*\)|` + "`[^`]*`" + `|[^\s;&|<>()])+)`)
})

// SourcedPaths lists, without parsing, what a script or a pipeline seems to
// source, or tells ShellCheck that it does. Of "$(dirname "$0")/../lib.sh" it
// gives "/../lib.sh".
func SourcedPaths(contents string) []string {
	var paths []string
	for line := range strings.Lines(contents) {
		if !strings.Contains(line, "source") && !strings.Contains(line, ". ") {
			continue
		}
		for _, match := range sourceCommand().FindAllStringSubmatch(line, -1) {
			if path := spelledPath(match[1]); path != "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// spelledPath returns what follows the last expansion in a path's source.
func spelledPath(word string) string {
	word = strings.NewReplacer(`"`, "", "'", "").Replace(word)
	if last := strings.LastIndexAny(word, "$)}`"); last >= 0 {
		slash := strings.IndexByte(word[last:], '/')
		if slash < 0 {
			return ""
		}
		return word[last+slash:]
	}
	if strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~") {
		return ""
	}
	return word
}
