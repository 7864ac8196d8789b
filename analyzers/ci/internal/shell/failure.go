package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// mayFail reports whether s holds a command whose purpose is to fail.
func (w *walker) mayFail(s *syntax.Stmt) bool {
	if known, ok := w.failing[s]; ok {
		return known
	}
	w.failing[s] = false // for a function that calls itself
	name, args := simple(s)
	found := false
	switch {
	case name == "exit" || name == "return":
		found = len(args) == 0 || value(args[0]) != "0"
	case w.defined[name] != nil:
		found = w.mayFail(w.defined[name].Body)
	case name != "":
		found = name == "false" || isFatalName(name)
	default:
		syntax.Walk(s, func(node syntax.Node) bool {
			inner, ok := node.(*syntax.Stmt)
			if !ok || inner == s {
				return w.step()
			}
			found = found || w.mayFail(inner)
			return false
		})
	}
	w.failing[s] = found
	return found
}

// isFatalName guesses whether a command that the script does not define, such
// as a function of a file that was not found, ends it.
func isFatalName(name string) bool {
	if name == unknown || name == "kill" {
		return true
	}
	return !strings.ContainsAny(name, "/.") && slices.ContainsFunc(words(name), func(word string) bool {
		return among(word, "die fail failed failure fatal abort bail exit quit panic usage error err")
	})
}

// isAssertion reports whether s is a test that is not there to pick a branch.
func isAssertion(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.TestClause:
		return true
	case *syntax.ArithmCmd:
		return len(assignedBy(cmd)) == 0
	case *syntax.BinaryCmd:
		return isAssertion(cmd.Y)
	}
	name, args := simple(s)
	return s.Negated || among(name, "[ test diff cmp grep exec") || slices.ContainsFunc(values(args), func(arg string) bool {
		return among(arg, "--exit-code --exit-status --check")
	})
}

// alwaysSucceeds reports whether the status of s says nothing.
func alwaysSucceeds(s *syntax.Stmt) bool {
	if s.Negated {
		return false
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.OrStmt && alwaysSucceeds(cmd.Y) ||
			cmd.Op == syntax.AndStmt && alwaysSucceeds(cmd.X) && alwaysSucceeds(cmd.Y)
	case *syntax.DeclClause:
		asks := slices.ContainsFunc(cmd.Args, func(a *syntax.Assign) bool {
			return a.Name == nil && hasFlag([]string{value(a.Value)}, "fFp", "")
		})
		return !asks && !hasSubstitution(cmd)
	case *syntax.CallExpr:
		if len(cmd.Args) == 0 {
			return !hasSubstitution(cmd)
		}
	}
	name, _ := simple(s)
	stdout, _ := destinations(s)
	return isNoop(s) && len(s.Redirs) == 0 || name == "set" || isPrint(name) && !isFile(stdout)
}

func hasSubstitution(root syntax.Node) bool {
	for node := range syntax.Preorder(root) {
		if _, ok := node.(*syntax.CmdSubst); ok {
			return true
		}
	}
	return false
}

// writesRecord reports whether s leaves word for a later command or step.
func writesRecord(s *syntax.Stmt) bool {
	name, args := simple(s)
	stdout, _ := destinations(s)
	line := strings.Join(values(args), " ")
	return isFile(stdout) && (isPrint(name) || name == ":") || name == "touch" ||
		name == "buildkite-agent" && strings.HasPrefix(line, "meta-data set") ||
		isPrint(name) && (strings.HasPrefix(line, "::set-output") || strings.HasPrefix(line, "##vso[task.complete")) ||
		name == "tee" && slices.ContainsFunc(args, func(arg *syntax.Word) bool {
			return among(soleVariable(arg), "GITHUB_OUTPUT GITHUB_ENV")
		})
}
