package shell

import (
	"slices"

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
		return
	}
	for _, function := range library.functions {
		if w.step() && w.defined[function.Name.Value] == nil {
			w.defined[function.Name.Value] = function
		}
	}
	w.takeOptions(library, library.file.Stmts, depth+1)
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
