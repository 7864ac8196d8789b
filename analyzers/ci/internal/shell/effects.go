package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// look sees whether code that runs regardless may still make up for the
// failure, or notice it.
func (p *pursuit) look(node syntax.Node) {
	if p.readsMark(node) {
		p.decide(kept)
	}
	start := p.start.stmt
	anyStmt(node, func(s *syntax.Stmt) bool {
		name, args := simple(s)
		switch {
		case !p.spend():
			p.decide(kept)
		case name == "" || s == start:
		case syntax.Node(s) == node && isFatalName(name) && name != unknown && name != "kill":
			p.decide(kept) // the script fails in any case
		case p.source(s.Cmd) == p.source(start.Cmd) && !p.ranOther:
			p.decide(kept) // it is tried again
		case p.judgesEffect(s, name, values(args)):
			p.noticed = true
		case p.weigh(s).weight > weightNone:
			p.ranOther = true
		}
		if test, ok := s.Cmd.(*syntax.TestClause); ok && p.testsFile(test) {
			p.noticed = true
		}
		return p.verdict != undecided
	})
}

// judgesEffect reports whether a command looks at what the failed one should
// have left: a report, a log or a product.
func (p *pursuit) judgesEffect(s *syntax.Stmt, name string, args []string) bool {
	if among(name, "[ test") {
		return slices.ContainsFunc(args, func(arg string) bool { return among(arg, "-f -e -s -x") }) && p.guardsFailure(s)
	}
	if among(name, "grep egrep diff cmp jq") {
		return p.guardsFailure(s)
	}
	if p.loss != lossChain && among(name, taskRunners) && configures(commandLine(p.start.stmt)) {
		return true // it finds no build files
	}
	if p.start.role != roleCheck || p.weigh(s).weight < weightOther || p.ownRole(s) == roleCheck {
		return false
	}
	line := strings.ToLower(name + " " + strings.Join(args, " "))
	return strings.Contains(line, "result") || strings.Contains(line, "junit") || strings.Contains(line, "report")
}

func configures(args []string) bool {
	return len(args) > 0 && among(path.Base(args[0]), "cmake configure autoreconf autogen.sh") && !slices.Contains(args, "--build")
}

func (p *pursuit) testsFile(test *syntax.TestClause) bool {
	return slices.ContainsFunc(strings.Fields(p.source(test)), func(word string) bool { return among(word, "-f -e -s -x") }) &&
		p.guardsFailure(enclosing[*syntax.Stmt](p.program, test))
}

// guardsFailure reports whether the script can fail by what a test finds.
func (w *walker) guardsFailure(test *syntax.Stmt) bool {
	s := test
	for {
		switch parent := w.parents[s].(type) {
		case *syntax.BinaryCmd, *syntax.CmdSubst:
			s = enclosing[*syntax.Stmt](w.program, parent)
			continue
		case *syntax.IfClause:
			if slices.Contains(parent.Cond, s) {
				return w.mayFail(enclosing[*syntax.Stmt](w.program, parent))
			}
		}
		list, i := w.siblings(s)
		return w.mayFail(s) || len(assignedBy(s)) > 0 || isAssertion(s) && (w.errexit[s] || i >= len(list)-1 || w.takesStatus(list[i+1]))
	}
}
