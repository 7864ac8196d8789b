package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A role says what a command is for, where its name and arguments leave no
// doubt. Unlike a weight, it is never a guess from a script's being a script.
type role int

const (
	roleNone   role = iota
	roleStep        // later commands need what it does, such as a download
	roleBuild       // it builds, installs or publishes
	roleVerify      // its name says that it checks something, but it may be a question
	roleCheck       // tests and linters, whose status is all that they are run for
)

func roleOf(args []string) role {
	args = unwrap(args)
	if len(args) == 0 || slices.ContainsFunc(args[1:], func(arg string) bool { return isHelpFlag(arg) || among(arg, idleFlags) }) {
		return roleNone
	}
	name := strings.ToLower(path.Base(args[0]))
	operands := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool {
		return arg == "" || arg == unknown || arg[0] == '-' || strings.Contains(arg, "=")
	})
	asksForVerdict := slices.ContainsFunc(args[1:], func(arg string) bool {
		return among(arg, "--check -check --exit-code") || strings.HasPrefix(arg, "--error-exitcode")
	})
	switch {
	case asksForVerdict && (among(name, formatCheckers) || slices.Contains(operands, "fmt")):
		return roleCheck
	case asksForVerdict:
		return roleVerify
	case name == "manage.py" && slices.Contains(operands, "test"):
		return roleCheck
	case name == "coverage" && len(operands) > 1 && operands[0] == "run":
		return roleOf(operands[1:])
	case name == "wget" && !slices.Contains(args, "--spider") || name == "curl" && hasFlag(args, "O", "--remote-name"):
		return roleStep
	case among(name, checkers):
		if len(operands) > 0 && among(operands[0], checkersOtherVerbs) {
			return roleNone
		}
		return roleCheck
	case isInterpreter(name):
		if hasFlag(args[1:min(2, len(args))], "c", "") || len(operands) == 0 {
			return roleNone
		}
		return roleOf(args[1+slices.Index(args[1:], operands[0]):])
	case among(name, "npx uvx") && len(operands) > 0:
		return roleOf(operands)
	case among(name, taskRunners):
		return roleOfTasks(name, args[1:], operands)
	case hasSubcommands(name) || among(name, "twine gem"):
		return roleOfSubcommand(name, args[1:], operands)
	case among(name, builders):
		return roleBuild
	case strings.Contains(args[0], "/") && !strings.HasPrefix(args[0], "/") || isScript(name):
		return roleOfScript(args[0])
	}
	return roleNone
}

func roleOfScript(name string) role {
	base := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if among(base, "run all run-all run_all runall") {
		return max(roleOfName(path.Base(path.Dir(name))), roleStep)
	}
	if named := roleOfName(base); named != roleNone || isChore(base) {
		return named
	}
	// One that is run again and again may only be asking whether something is up.
	if slices.ContainsFunc(words(base), func(word string) bool {
		return among(word, "wait ready health healthcheck ping poll probe status is has")
	}) {
		return roleNone
	}
	return roleStep
}

// roleOfName goes by the words of a script's or a target's name.
func roleOfName(name string) role {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < '0' || r > '9' && r < 'a' || r > 'z' })
	has := func(list string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return among(part, list) })
	}
	switch {
	case has(choreWords):
		return roleNone
	case has(buildWords):
		return roleBuild
	case has(checkWords):
		return roleCheck
	case has("check verify validate"):
		return roleVerify
	}
	return roleNone
}

// roleOfTasks is for make and its like, which build unless told otherwise.
func roleOfTasks(tool string, args, operands []string) role {
	if strings.HasSuffix(tool, "make") && slices.ContainsFunc(args, func(arg string) bool { return among(arg, "-q -n -p -E") }) {
		return roleNone
	}
	found := roleBuild
	for _, target := range operands {
		if i := slices.Index(args, target); i > 0 && among(args[i-1], "-C -f -S -B -G -p -pl --build --prefix --directory") || tool == "cmake" && strings.Contains(target, "/") {
			continue // a folder or a file
		}
		switch parts := words(target); {
		case among(target, "check distcheck installcheck verify") || roleOfName(target) == roleCheck && !strings.HasPrefix(target, "//"):
			return roleCheck
		case slices.ContainsFunc(parts, func(part string) bool { return among(part, choreWords) || among(part, askingVerbs) }):
			found = roleNone
		case roleOfName(target) == roleBuild || target == "all":
			return roleBuild
		}
	}
	return found
}

func roleOfSubcommand(tool string, args, operands []string) role {
	for i, verb := range operands {
		switch {
		case among(verb, "run exec"):
			return roleOfGuest(tool, args, operands[i+1:])
		case among(tool+":"+verb, checkSubcommands) || among(tool, toolsThatWork) && verb == "test":
			return roleCheck
		case among(tool+":"+verb, buildSubcommands) || among(verb, "build install publish push") && tool != "git":
			return roleBuild
		case among(verb, "pull clone fetch download update"):
			return roleStep
		case among(tool, "yarn pnpm"):
			return roleOfName(verb)
		case i > 0 && tool != "docker" || i > 2 || among(verb, askingVerbs):
			return roleNone
		}
	}
	return roleNone
}

// roleOfGuest is for what "docker run" or "npm run" runs.
func roleOfGuest(tool string, args, guest []string) role {
	if len(guest) == 0 || slices.ContainsFunc(args, func(arg string) bool { return among(arg, "-d --detach -dit -itd") }) {
		return roleNone
	}
	if among(tool, "npm yarn pnpm") {
		return max(roleOfName(guest[0]), roleOf(guest))
	}
	// Which operand is the program depends on options that are not known here.
	for i, word := range guest {
		if among(word, checkers) || among(word, taskRunners) || among(word, toolsThatWork) || isInterpreter(word) || isScript(word) {
			return roleOf(guest[i:])
		}
	}
	if (tool == "docker-compose" || slices.Contains(args, "compose")) && roleOfName(guest[0]) == roleCheck && len(guest) == 1 {
		return roleCheck
	}
	return roleNone
}

// ownRole returns the role of a simple command that is no call of a function.
func (w *walker) ownRole(s *syntax.Stmt) role {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return roleNone
	}
	args := values(call.Args)
	if w.defined[args[0]] != nil {
		return roleNone
	}
	if function := enclosing[*syntax.FuncDecl](w.program, s); soleVariable(call.Args[0]) == "@" && function != nil && function.Name != nil {
		return w.roleOfArguments(function.Name.Value)
	}
	// "$GO" and "${MAKE}" are mostly what they are called.
	if name := strings.ToLower(soleVariable(call.Args[0])); among(name, taskRunners) || among(name, checkers) || hasSubcommands(name) || isInterpreter(name) {
		args[0] = name
	} else if among(name, "gotest go_test golangci_lint") {
		return roleCheck
	}
	return roleOf(args)
}

// roleOfArguments is for a function that runs what it is given.
func (w *walker) roleOfArguments(function string) role {
	highest := roleStep
	for _, call := range w.calls[function] {
		if _, args := simple(call); w.spend() {
			highest = max(highest, roleOf(values(args)))
		}
	}
	return highest
}

// runsCheck reports whether there is a test or a linter in a node, or in a
// function that it calls directly.
func (w *walker) runsCheck(root syntax.Node) bool {
	isCheck := func(s *syntax.Stmt) bool { return w.ownRole(s) == roleCheck }
	return anyStmt(root, func(s *syntax.Stmt) bool {
		name, _ := simple(s)
		function := w.defined[name]
		return w.spend() && (isCheck(s) || function != nil && anyStmt(function.Body, isCheck))
	})
}

// anyStmt reports whether root or a statement in it matches.
func anyStmt(root syntax.Node, matches func(*syntax.Stmt) bool) bool {
	for node := range syntax.Preorder(root) {
		if s, ok := node.(*syntax.Stmt); ok && matches(s) {
			return true
		}
	}
	return false
}

// isChore reports whether a function's name says that it tidies up or reports.
func isChore(name string) bool {
	return slices.ContainsFunc(words(strings.TrimSuffix(path.Base(name), path.Ext(name))), func(word string) bool { return among(word, choreWords) })
}
