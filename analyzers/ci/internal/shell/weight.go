package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A weight says how much it matters when a command fails.
type weight int

const (
	weightNone  weight = iota // it cannot usefully fail, or its status is an answer: echo, grep
	weightRead                // it reads a file: cat
	weightQuery               // it asks for a value, which matters if it is used: git describe
	weightOther               // a program of which nothing is known
	weightWork                // what a pipeline is there to run: tests, builds, scripts
)

// A culprit is the command in a statement whose failure matters most.
type culprit struct {
	weight weight
	name   string
	stmt   *syntax.Stmt
}

func (w *walker) weigh(s *syntax.Stmt) culprit {
	if c, ok := w.weights[s]; ok || !w.step() {
		return c
	}
	w.weights[s] = culprit{} // for a function that calls itself
	c := w.weighAnew(s)
	w.weights[s] = c
	return c
}

func (w *walker) weighAnew(s *syntax.Stmt) culprit {
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		args := unwrap(values(cmd.Args))
		if len(args) == 0 {
			return culprit{}
		}
		if function := w.defined[args[0]]; function != nil {
			return culprit{w.weigh(function.Body).weight, args[0], s}
		}
		name := w.nameOf(cmd, args)
		if name == unknown {
			return culprit{}
		}
		return culprit{weighCommand(args, readsStdin(s) || w.isPiped(s)), name, s}
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.OrStmt && !w.mayFail(cmd.Y) {
			return w.weigh(cmd.Y)
		}
		return w.heaviest([]*syntax.Stmt{cmd.X, cmd.Y})
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.weigh(cmd.Stmt)
		}
	case *syntax.IfClause:
		var branches []*syntax.Stmt
		for ; cmd != nil; cmd = cmd.Else {
			branches = append(branches, cmd.Then...)
		}
		return w.heaviest(branches)
	case *syntax.CaseClause:
		var branches []*syntax.Stmt
		for _, item := range cmd.Items {
			branches = append(branches, item.Stmts...)
		}
		return w.heaviest(branches)
	}
	if all := lists(s.Cmd); len(all) > 0 {
		return w.heaviest(all[0])
	}
	return culprit{}
}

func (w *walker) heaviest(stmts []*syntax.Stmt) (heaviest culprit) {
	for _, s := range stmts {
		if c := w.weigh(s); c.weight > heaviest.weight {
			heaviest = c
		}
	}
	return heaviest
}

func (w *walker) isPiped(s *syntax.Stmt) bool {
	pipe := w.parents[s]
	return isPipe(pipe) && pipe.(*syntax.BinaryCmd).Y == s
}

func readsStdin(s *syntax.Stmt) bool {
	return slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool {
		return r.Op == syntax.WordHdoc || r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc
	})
}

// nameOf names a command in a message: the program, with its subcommand or
// script if it has one.
func (w *walker) nameOf(call *syntax.CallExpr, args []string) string {
	name := args[0]
	word := call.Args[len(call.Args)-len(args)]
	if variable := soleVariable(word); variable != "" {
		return "$" + variable
	}
	if name == unknown && word.Lit() != "" && w.depth == 0 {
		return "${{ … }}"
	}
	if base := path.Base(name); len(args) > 1 && (hasSubcommands(base) || isInterpreter(base)) &&
		!strings.HasPrefix(args[1], "-") && !strings.ContainsAny(args[1], " \n") {
		name += " " + args[1]
	}
	if runes := []rune(name); len(runes) > 60 {
		return unknown + string(runes[len(runes)-60:])
	}
	return name
}

// unwrap drops the programs at the start of a command line that only run the
// rest of it.
func unwrap(args []string) []string {
	for len(args) > 1 && among(path.Base(args[0]), wrappers) {
		wrapper := path.Base(args[0])
		if wrapper == "command" && hasFlag(args[1:2], "vV", "") {
			break
		}
		args = args[1:]
		for len(args) > 1 && isWrapperArgument(wrapper, args[0]) {
			if among(wrapper+args[0], wrapperOptionsWithValue) {
				args = args[1:]
			}
			args = args[1:]
		}
	}
	return args
}

func isWrapperArgument(wrapper, arg string) bool {
	return arg == "" || strings.Contains(arg, "=") || strings.ContainsAny(arg[:1], "-0123456789") ||
		wrapper == "timeout" && strings.TrimRight(arg, "smh") == unknown
}

// weighCommand weighs a command line. A filter that is fed by the script
// itself has no file to miss.
func weighCommand(args []string, fed bool) weight {
	name, rest := path.Base(args[0]), args[1:]
	switch {
	case slices.ContainsFunc(rest, isHelpFlag) || len(rest) > 0 && rest[0] == "version" && name != "cat":
		return weightNone
	case len(rest) == 1 && (rest[0] == "-V" || rest[0] == "-v" && isCompiler(name)):
		return weightNone
	case name == "make" && hasFlag(rest[:min(1, len(rest))], "q", "--question") && !strings.HasPrefix(rest[0], "-C"):
		return weightNone
	case name == "jq" && hasFlag(rest, "n", "--null-input"):
		return weightNone
	case isScript(args[0]):
		return weightWork
	case among(name, harmless) || isLogger(name):
		return weightNone
	case among(name, fileReaders):
		if fed || len(rest) == 0 {
			return weightNone
		}
		if name == "cat" {
			return weightRead
		}
		return weightQuery
	case isInterpreter(name):
		if inv, ok := Invoke(args); ok && inv.Command {
			return weightOther
		}
		if len(rest) > 0 && among(rest[0], "-c -e -p -pe -ne -") || slices.Contains(rest, "json.tool") {
			if fed {
				return weightNone
			}
			return weightQuery
		}
		return weightWork
	case hasSubcommands(name):
		return weighSubcommand(name, rest)
	case among(name, queries):
		return weightQuery
	case among(name, workers) || strings.Contains(name, "test") || strings.Contains(name, "lint") ||
		slices.ContainsFunc(words(name), func(word string) bool { return among(word, workingVerbs) }):
		return weightWork
	case strings.HasPrefix(args[0], "./") || strings.HasPrefix(args[0], "../"):
		return weightWork
	}
	return weightOther
}

func isHelpFlag(arg string) bool {
	return among(arg, "--version -version --help -dumpversion -dumpmachine")
}

func isCompiler(name string) bool {
	return among(strings.TrimRight(name, "-0123456789."), "cc c++ gcc g++ clang clang++ nasm ld")
}

func isScript(name string) bool { return among(path.Ext(name), ".sh .bash .py .pl .rb .js") }

func isInterpreter(name string) bool {
	return among(strings.TrimRight(name, "0123456789."), "bash sh dash python perl ruby node php")
}

func hasSubcommands(name string) bool { return among(name, toolsThatWork) || among(name, toolsThatAsk) }

// weighSubcommand goes by the first verb that it knows among the arguments.
func weighSubcommand(tool string, args []string) weight {
	for _, arg := range args {
		verb, _, _ := strings.Cut(arg, "-")
		switch {
		case among(tool+":"+arg, harmlessSubcommands):
			return weightNone
		case among(verb, askingVerbs):
			return weightQuery
		case among(verb, workingVerbs):
			return weightWork
		}
	}
	if among(tool, toolsThatWork) {
		return weightWork
	}
	return weightQuery
}

// judgesInput reports whether a command fails when the one that feeds it has
// failed and written nothing.
func judgesInput(s *syntax.Stmt) bool {
	args := commandLine(s)
	if len(args) == 0 {
		return false
	}
	name, rest := path.Base(args[0]), args[1:]
	switch {
	case slices.ContainsFunc(rest, asksToFail), isScript(name) && slices.ContainsFunc(words(strings.TrimSuffix(name, path.Ext(name))), isJudgeWord):
		return true
	case among(name, "grep egrep fgrep rg"):
		stdout, _ := destinations(s)
		return isNull(stdout) || !hasFlag(rest, "v", "--invert-match") || hasFlag(rest, "q", "--quiet")
	case name == "jq" || name == "yq":
		return hasFlag(rest, "e", "--exit-status")
	case strings.HasSuffix(name, "sum"):
		return hasFlag(rest, "c", "--check")
	case among(name, "gzip xz bzip2 zstd lz4 brotli"):
		return hasFlag(rest, "dt", "--decompress") || slices.Contains(rest, "--test")
	case name == "awk":
		return strings.Contains(strings.Join(rest, " "), "exit")
	case strings.HasPrefix(name, "python"):
		return strings.Contains(strings.Join(rest, " "), "json")
	}
	return name == unknown || among(name, strictReaders)
}

func isJudgeWord(word string) bool {
	return among(word, "check verify validate assert compare count expect")
}

// asksToFail knows the flags that make a reporter of tests fail with them.
func asksToFail(arg string) bool {
	return strings.HasPrefix(arg, "-") && (strings.Contains(arg, "exit-code") || strings.Contains(arg, "-fail-on") || strings.Contains(arg, "-fail-level"))
}

// acceptsAnything reports whether a command is known to succeed on input that
// is empty or cut short. With "xargs -r" the script has said that none is fine.
func acceptsAnything(s *syntax.Stmt) bool {
	args := commandLine(s)
	if len(args) == 0 {
		_, group := s.Cmd.(*syntax.Block)
		return group || isLoop(s.Cmd)
	}
	name := path.Base(args[0])
	if name == "xargs" {
		return !hasFlag(args[1:min(2, len(args))], "r", "--no-run-if-empty")
	}
	return among(name, formatters) || among(name, sinks) || isInterpreter(name)
}

// onlyShows reports whether the stages of a pipe do no more than format text.
func onlyShows(stages []*syntax.Stmt) bool {
	return !slices.ContainsFunc(stages, func(s *syntax.Stmt) bool {
		stdout, _ := destinations(s)
		args := commandLine(s)
		return isFile(stdout) || len(args) == 0 || !among(path.Base(args[0]), formatters)
	})
}

// commandLine returns the arguments of a simple command, unwrapped of all but
// xargs, which is a command in its own right to the one that feeds it.
func commandLine(s *syntax.Stmt) []string {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	args := values(call.Args)
	if len(args) > 0 && args[0] == "xargs" {
		return args
	}
	return unwrap(args)
}
