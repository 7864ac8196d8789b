package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A pursuit supposes that one command fails while all others succeed, and
// follows that failure to the end of the script or function.
//
// At any point the failure lives in up to three places: in "$?", in the
// variables that are marked because their values depend on it, and in the fact
// that a handler is running. The pursuit moves outward from the command, through
// the chains, conditions, loops and subshells around it (this file), and at each
// level runs the statements that come next (ahead.go). The failure is lost if
// the end is reached with none of the three left.
//
// Whatever is not understood counts as keeping the failure.
type pursuit struct {
	*walker
	start candidate

	status   status
	exempt   bool // the status does not trip errexit, as after "a && b"
	marks    map[string]bool
	handling bool // what runs now does so only because of the failure
	leaving  bool // success would have left the script or function by now
	mayBreak bool // a retry loop may give up
	gaveUp   bool // it has
	ranOther bool // another command has run since

	result
}

// A result is what a pursuit finds.
type result struct {
	verdict verdict
	loss    loss
	by      syntax.Node // where "$?" lost the failure

	tested   bool // the script looked at the status, and went on
	retried  bool
	inFavour bool // the script exits with a status that it saved from elsewhere
	noticed  bool // later commands may notice the failure by its effects
}

type verdict int

const (
	undecided verdict = iota
	kept              // it ends the script, or may for all that is known
	returned          // it is the status of the function
	waived            // the script says that it does not care
	lost
)

// A loss is the way in which "$?" loses a failure.
type loss int

const (
	lossNone         loss = iota
	lossSequence          // the next command runs, without errexit
	lossChain             // the same, since errexit passes over the start of an && list
	lossCondition         // the same, since errexit is off in all that a condition runs
	lossSubstitution      // the same, since $(...) does not inherit errexit
	lossLoop              // the next round runs
	lossRetry             // the tries run out
	lossHandler           // a handler succeeds
	lossSaved             // it is saved in a variable that decides nothing
	lossPipe              // a later stage of a pipe succeeds
	lossArgument          // its output is an argument of another command
)

// A status is how "$?" compares with a run in which nothing fails.
type status int

const (
	asUsual  status = iota
	failing         // it is not 0, and would have been
	inverted        // it is 0, and would not have been
)

// A flow says what runs after a statement.
type flow int

const (
	flowsOn flow = iota
	breaks
	continues
	returnsNow
	exits
)

func (w *walker) pursue(c candidate) result {
	p := &pursuit{walker: w, start: c, status: failing, marks: map[string]bool{}}
	next := flowsOn
	for s := c.stmt; p.verdict == undecided; s = enclosing[*syntax.Stmt](p.program, s) {
		if s.Background || !p.spend() {
			p.decide(kept)
			break
		}
		if s.Negated && next == flowsOn && p.status != asUsual {
			p.status, p.exempt = failing+inverted-p.status, true
		}
		next = p.leave(s, next)
	}
	return p.result
}

func (p *pursuit) decide(v verdict) {
	if p.verdict == undecided {
		p.verdict = v
	}
}

// drop resets "$?", and notes the first place where it lost the failure.
func (p *pursuit) drop(how loss, by syntax.Node) {
	if p.status != asUsual && p.loss == lossNone {
		p.loss, p.by = how, by
	}
	p.status, p.exempt = asUsual, false
}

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
	case p.status == failing && call != nil && name != "[" && name != "test" && p.kindOfRead(subst) == readUsed && !p.inCondition(s):
		stdout, _ := destinations(s)
		p.drop(lossArgument, s)
		// Most programs reject an empty argument, but a step's outputs take anything.
		p.noticed = !isPrint(name) || stdout == nil || !among(soleVariable(stdout), "GITHUB_OUTPUT GITHUB_ENV")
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
			p.drop(lossPipe, chain)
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
	case isNoop(chain.Y):
		p.decide(waived)
		return flowsOn
	}
	return p.handle([]*syntax.Stmt{chain.Y})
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
		p.drop(lossHandler, clause)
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
	p.drop(lossLoop, loop)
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
