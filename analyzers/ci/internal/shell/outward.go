package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// This file holds the outward half of a pursuit: what each construct around
// the failed command does with its status.

// leave goes from the end of s to the end of the command that holds it.
func (p *pursuit) leave(s *syntax.Stmt, next flow) flow {
	switch parent := p.parents[s].(type) {
	case *syntax.BinaryCmd:
		return p.leaveOperand(parent, s, next)
	case *syntax.TimeClause:
		return next
	case *syntax.FuncDecl:
		p.leaveFunction(parent, next)
		return next
	}
	list, i := p.siblings(s)
	if list == nil {
		p.decide(kept)
		return next
	}
	if next == flowsOn {
		next = p.afterStmt(s)
	}
	if next == flowsOn {
		next = p.ahead(list[i+1:])
	}
	switch parent := p.parents[s].(type) {
	case *syntax.File:
		p.end()
	case *syntax.Subshell:
		return p.leaveSubshell()
	case *syntax.CmdSubst:
		return p.leaveSubstitution(parent)
	case *syntax.IfClause:
		if next == flowsOn && slices.Contains(parent.Cond, s) {
			return p.branch(parent)
		}
	case *syntax.WhileClause:
		if slices.Contains(parent.Cond, s) {
			return p.loopOnFailure(parent, next)
		}
		return p.leaveRound(parent, parent.Do, next)
	case *syntax.ForClause:
		return p.leaveRound(parent, parent.Do, next)
	}
	return next
}

func (p *pursuit) end() {
	if p.status == asUsual {
		p.decide(lost)
	}
	p.decide(kept)
}

func (p *pursuit) leaveFunction(function *syntax.FuncDecl, next flow) {
	switch {
	case p.status == failing && next != exits:
		p.decide(returned)
	case p.start.captured && p.loss != lossSubstitution:
		p.noticed = true // by what the function prints, or fails to
	}
	for name := range p.marks {
		// The next call may read what this one left.
		if !p.isLocal(name, function) && slices.ContainsFunc(p.reads[name], func(r read) bool { return r.kind == readTested }) {
			p.noticed = true
		}
	}
	p.end()
}

func (p *pursuit) leaveSubshell() flow {
	clear(p.marks)
	p.exempt, p.handling, p.leaving = false, false, false
	return flowsOn
}

func (p *pursuit) leaveSubstitution(subst *syntax.CmdSubst) flow {
	p.leaveSubshell()
	s := enclosing[*syntax.Stmt](p.program, subst)
	assign := enclosing[*syntax.Assign](p.program, subst)
	call, _ := s.Cmd.(*syntax.CallExpr)
	name, _ := simple(s)
	switch {
	case assign != nil && assign.Name != nil && within(assign, s) && call != nil && len(call.Args) == 0:
		p.watchOutput(assign)
	case p.status == failing && call != nil && name != "[" && name != "test" && p.kindOfRead(subst) != readTested && !p.inCondition(s):
		stdout, _ := destinations(s)
		p.drop(lossArgument)
		// Most programs reject an empty argument, but the log and a step's outputs take anything.
		p.noticed = !isPrint(name) || !p.printsToLog(s) && (stdout == nil || !among(soleVariable(stdout), "GITHUB_OUTPUT GITHUB_ENV"))
	default:
		p.decide(kept) // a declaration has a rule of its own, and a test looks at the output
	}
	return flowsOn
}

// watchOutput notes whether the script goes on to judge a command's output.
func (p *pursuit) watchOutput(assign *syntax.Assign) {
	p.noticed = p.noticed || slices.ContainsFunc(p.reads[assign.Name.Value], func(r read) bool {
		return r.kind == readTested || r.kind == readUsed && p.start.role == roleCheck && p.loss != lossSubstitution
	})
}

func (p *pursuit) leaveOperand(chain *syntax.BinaryCmd, s *syntax.Stmt, next flow) flow {
	switch {
	case isPipe(chain):
		if chain.X == s && !p.start.options.Pipefail {
			p.drop(lossPipe)
			if len(p.reads["PIPESTATUS"]) > 0 || judgesInput(chain.Y) {
				p.decide(kept)
			}
			p.noticed = true // whether it is, the rule on pipes knows better
			p.decide(lost)
		}
		return p.leaveSubshell()
	case next != flowsOn || chain.Y == s:
		return next
	case p.status == asUsual && chain.Op == syntax.AndStmt:
		return p.run(chain.Y)
	case p.status == asUsual:
		return flowsOn
	case (p.status == failing) == (chain.Op == syntax.AndStmt):
		p.skip([]*syntax.Stmt{chain.Y})
		p.exempt = true
		return flowsOn
	case isAssertion(chain.Y) && p.endsLoop(chain):
		p.mayBreak = true // "until command || [ $tries -gt 3 ]"
		return flowsOn
	case isNoop(chain.Y):
		p.decide(waived)
		return flowsOn
	}
	return p.handle([]*syntax.Stmt{chain.Y})
}

func (p *pursuit) endsLoop(chain *syntax.BinaryCmd) bool {
	s := enclosing[*syntax.Stmt](p.program, chain)
	loop, ok := p.parents[s].(*syntax.WhileClause)
	return ok && loop.Until && slices.Contains(loop.Cond, s)
}

// branch takes the way that the failure chooses through an "if".
func (p *pursuit) branch(clause *syntax.IfClause) flow {
	if p.status == asUsual {
		p.look(clause)
		return flowsOn
	}
	onSuccess := clause.Then
	var onFailure []*syntax.Stmt
	if clause.Else != nil && len(clause.Else.Cond) > 0 {
		p.decide(kept) // "elif" tries something else
	} else if clause.Else != nil {
		onFailure = clause.Else.Then
	}
	if p.status == inverted {
		onSuccess, onFailure = onFailure, onSuccess
	}
	p.skip(onSuccess)
	if !p.retried && p.heaviest(onSuccess).weight >= weightQuery && len(onFailure) == 0 {
		p.decide(waived) // the command is a question, and the answer is acted on
	}
	if len(onFailure) == 0 {
		p.tested = true
		p.drop(lossHandler)
	}
	return p.handle(onFailure)
}

// loopOnFailure follows "until command" and "while ! command".
func (p *pursuit) loopOnFailure(loop *syntax.WhileClause, next flow) flow {
	if next != flowsOn || p.status == asUsual || loop.Until != (p.status == failing) {
		p.decide(kept)
		return next
	}
	p.retried = true
	if next = p.handle(loop.Do); next != exits && next != returnsNow && !p.mayBreak {
		p.decide(kept) // it tries until it succeeds
	}
	return p.leaveRound(loop, loop.Do, next)
}

// leaveRound goes from the end of the round that failed to the end of the loop.
func (p *pursuit) leaveRound(loop syntax.Node, body []*syntax.Stmt, next flow) flow {
	if next == exits || next == returnsNow {
		return next
	}
	p.handling = p.leaving
	while, _ := loop.(*syntax.WhileClause)
	if p.retried && !p.gaveUp {
		// Every try fails alike, so this round was the last.
		if while != nil && isEndless(while) && !p.mayBreak {
			p.decide(kept)
		}
		for _, name := range loopVariables(loop) {
			p.mark(name)
		}
		p.gaveUp = true
		return flowsOn
	}
	if next == breaks {
		return flowsOn
	}
	if while != nil && (isEndless(while) || slices.ContainsFunc(while.Cond, func(s *syntax.Stmt) bool { return p.readsMark(s) || p.readsStatus(s) })) {
		p.decide(kept)
	}
	p.drop(lossLoop)
	p.ahead(body) // another round may read a mark, or overwrite it
	return flowsOn
}

// loopVariables lists the variables that tell how often a loop has run.
func loopVariables(loop syntax.Node) []string {
	names := assignedBy(loop)
	if clause, ok := loop.(*syntax.ForClause); ok {
		if each, ok := clause.Loop.(*syntax.WordIter); ok {
			names = append(names, each.Name.Value)
		}
	}
	return names
}

// forgetLoopVariable unmarks the variable that a "for" starts anew, as the next
// retry loop does with the counter of the last.
func (p *pursuit) forgetLoopVariable(s *syntax.Stmt) {
	clause, ok := s.Cmd.(*syntax.ForClause)
	if !ok || p.readsMark(clause.Loop) && !isCounted(clause.Loop) {
		return
	}
	names := assignedBy(clause.Loop)
	if each, ok := clause.Loop.(*syntax.WordIter); ok {
		names = []string{each.Name.Value}
	}
	for _, name := range names {
		delete(p.marks, name)
	}
}

func isCounted(loop syntax.Loop) bool {
	counted, ok := loop.(*syntax.CStyleLoop)
	return ok && counted.Init != nil
}
