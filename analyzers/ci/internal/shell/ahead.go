package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file holds the forward half of a pursuit: what a statement that runs
// after the failure does with it.

func (p *pursuit) ahead(list []*syntax.Stmt) flow {
	for _, s := range list {
		if p.verdict != undecided {
			break
		}
		if next := p.run(s); next != flowsOn {
			return next
		}
		if next := p.afterStmt(s); next != flowsOn {
			return next
		}
	}
	return flowsOn
}

// afterStmt applies errexit.
func (p *pursuit) afterStmt(s *syntax.Stmt) flow {
	if p.status == failing && !p.exempt && p.whyGoesOn(s) == lossNone {
		return exits
	}
	return flowsOn
}

// whyGoesOn says why a failure of s does not end its shell, or lossNone if it does.
func (p *pursuit) whyGoesOn(s *syntax.Stmt) loss {
	if !p.errexit[s] {
		return lossSequence
	}
	return p.shieldAt(s, p.start.shield)
}

// handle runs statements that only the failure leads to.
func (p *pursuit) handle(list []*syntax.Stmt) flow {
	if len(list) == 0 {
		return flowsOn
	}
	wasHandling := p.handling
	p.handling, p.tested = true, true
	next := p.ahead(list)
	p.handling = wasHandling || p.leaving
	return next
}

// skip passes over statements that only success leads to. What they would have
// done tells success from failure just as a handler does.
func (p *pursuit) skip(list []*syntax.Stmt) {
	for _, s := range list {
		if p.mayFail(s) && !exitsWithStatus(s) || anyStmt(s, writesRecord) {
			p.decide(kept) // the failure is expected, or the missing record tells of it
		}
		for _, name := range assignedBy(s) {
			p.mark(name)
		}
		anyStmt(s, func(inner *syntax.Stmt) bool {
			name, _ := simple(inner)
			if among(name, "break continue exit return") {
				p.handling, p.tested = true, true
				p.leaving = p.leaving || name == "exit" || name == "return" || hasArguments(inner)
				p.retried = p.retried || name != "continue" && p.outerLoop(inner) != nil
			}
			return false
		})
	}
}

// exitsWithStatus reports whether s is a bare "exit" or "return".
func exitsWithStatus(s *syntax.Stmt) bool {
	name, args := simple(s)
	return (name == "exit" || name == "return") && len(args) == 0
}

func (p *pursuit) run(s *syntax.Stmt) flow {
	if !p.spend() || p.status != asUsual && p.firstRead("PIPESTATUS", s) != nil || !p.ranOther && p.hasStaleRead(s) {
		p.decide(kept) // in the last case, the other finding says it better
		return flowsOn
	}
	if block, ok := s.Cmd.(*syntax.Block); ok && !s.Background && !writesToFile(s) {
		return p.ahead(block.Stmts)
	}
	switch name, args := simple(s); name {
	case "exit":
		p.exit(s, args)
		return exits
	case "return":
		p.exit(s, args)
		return returnsNow
	case "break":
		p.mayBreak = true
		p.dropAt(s)
		return breaks
	case "continue":
		p.dropAt(s)
		return continues
	}
	if _, isFunction := s.Cmd.(*syntax.FuncDecl); isFunction {
		p.dropAt(s)
		return flowsOn
	}
	p.forgetLoopVariable(s)
	informed := p.readsStatus(s) || p.readsMark(s)
	if assigns := assignsOf(s); assigns != nil {
		p.assign(s, assigns, informed)
		return flowsOn
	}
	if name, _ := simple(s); informed || p.handling || name == "false" {
		p.react(s, informed)
	} else {
		p.dropAt(s)
		p.look(s)
	}
	return flowsOn
}

// dropAt resets "$?" for a statement that does not read it.
func (p *pursuit) dropAt(s *syntax.Stmt) {
	list, i := p.siblings(s)
	switch {
	case p.status == inverted && !p.tested:
		p.decide(kept) // "! command" wants it to fail
	case p.retried:
		p.drop(lossRetry)
	case p.handling || i == 0:
		p.drop(lossHandler)
	case p.whyGoesOn(list[i-1]) == lossNone:
		p.drop(lossChain)
	default:
		p.drop(p.whyGoesOn(list[i-1]))
	}
}

func (p *pursuit) exit(s *syntax.Stmt, args []*syntax.Word) {
	switch {
	case len(args) == 0 || soleVariable(args[0]) == "?":
	case value(args[0]) == "0" || soleVariable(args[0]) == "PIPESTATUS": // by now of another command
		p.dropAt(s)
	case p.readsStatus(s) || p.readsMark(s) || p.handling || len(p.assigns[soleVariable(args[0])]) == 0 && !p.isArithmeticExit(args[0]):
		p.status = failing
	default:
		p.inFavour = true
		p.dropAt(s)
	}
}

func (p *pursuit) isArithmeticExit(word *syntax.Word) bool {
	return strings.HasPrefix(strings.Trim(p.source(word), `"`), "$((")
}

func (p *pursuit) assign(s *syntax.Stmt, assigns []*syntax.Assign, informed bool) {
	if informed && !p.retried {
		p.drop(lossSaved)
	}
	p.dropAt(s)
	for _, assign := range assigns {
		switch {
		case assign.Name == nil || assign.Naked:
		case informed || p.handling:
			p.mark(assign.Name.Value)
		case !assign.Append && assign.Index == nil:
			delete(p.marks, assign.Name.Value)
		}
	}
}

// mark notes that a variable tells of the failure. Its reads in this function
// are met on the way, but those of other functions and of traps are not.
func (p *pursuit) mark(name string) {
	p.marks[name] = true
	function := enclosing[*syntax.FuncDecl](p.program, p.start.stmt)
	if function != nil && p.isLocal(name, function) {
		return
	}
	if slices.ContainsFunc(p.reads[name], func(r read) bool {
		_, isTrap := r.node.(*syntax.Stmt)
		_, isExport := r.node.(*syntax.Assign)
		return !p.spend() || isTrap || isExport || r.kind != readLogged && enclosing[*syntax.FuncDecl](p.program, r.node) != function
	}) {
		p.decide(kept)
	}
}

func (p *pursuit) readsStatus(s *syntax.Stmt) bool {
	if p.status == asUsual || !p.takesStatus(s) {
		return false
	}
	read := p.statusRead(s)
	return read == nil || p.kindOfRead(read) != readLogged
}

func (p *pursuit) readsMark(node syntax.Node) bool {
	for name := range p.marks {
		if slices.ContainsFunc(p.reads[name], func(r read) bool { return !p.spend() || r.kind != readLogged && within(r.node, node) }) {
			return true
		}
	}
	return false
}

// react runs a statement that knows of the failure: by a variable or "$?" if it
// is informed, and else by being in a handler.
func (p *pursuit) react(s *syntax.Stmt, informed bool) {
	name, _ := simple(s)
	_, isSubshell := s.Cmd.(*syntax.Subshell)
	if !informed && (name == "false" || isSubshell && p.mayFail(s)) {
		p.status, p.exempt = failing, false // which ends nothing by itself
		return
	}
	if p.mayFail(s) || isAssertion(s) || anyStmt(s, p.acts) || informed && name != "" {
		p.decide(kept)
	}
	anyStmt(s, func(inner *syntax.Stmt) bool {
		name, args := simple(inner)
		p.mayBreak = p.mayBreak || name == "break"
		if !p.retried && (isPrint(name) || isLogger(name)) && isExpected(name+" "+strings.Join(values(args), " ")) {
			p.decide(waived)
		}
		return false
	})
	if informed {
		p.tested = true
		p.drop(lossHandler)
	}
	p.dropAt(s)
	for _, name := range assignedBy(s) {
		p.mark(name)
	}
}

// isExpected reports whether a handler's message says that the failure is all right.
func isExpected(message string) bool {
	message = strings.ToLower(message)
	return tolerance().MatchString(message) || strings.Contains(message, "as expected") || strings.Contains(message, "reproduc")
}

// acts reports whether a command in a handler does more than tell of the failure.
func (p *pursuit) acts(s *syntax.Stmt) bool {
	name, _ := simple(s)
	function := p.defined[name]
	switch {
	case !p.spend() || writesRecord(s) || p.announces(s) || function != nil && p.isErrorLogger(function):
		return true // an announcement has a rule of its own
	case isAssertion(s) && !p.inCondition(s):
		return true
	case name == "" || p.retried && !p.gaveUp:
		return false
	case among(name, "break continue"):
		return true
	case function != nil:
		return len(assignedBy(function.Body)) > 0 || !isLogger(name) && !isChore(name)
	case p.start.role != roleCheck:
		return p.weigh(s).weight > weightNone // it may be another way to the same end
	}
	isChoreLine := slices.ContainsFunc(commandLine(s), isChore)
	return p.ownRole(s) != roleNone || p.weigh(s).weight > weightQuery && !isChoreLine
}

func (p *pursuit) hasStaleRead(s *syntax.Stmt) bool {
	return slices.ContainsFunc(p.staleReads, func(read syntax.Node) bool { return within(read, s) })
}

// assignsOf returns the assignments of a statement that does nothing else.
func assignsOf(s *syntax.Stmt) []*syntax.Assign {
	switch cmd := s.Cmd.(type) {
	case *syntax.DeclClause:
		return cmd.Args
	case *syntax.CallExpr:
		if len(cmd.Args) == 0 {
			return cmd.Assigns
		}
	}
	return nil
}

func writesToFile(s *syntax.Stmt) bool {
	stdout, _ := destinations(s)
	return isFile(stdout)
}
