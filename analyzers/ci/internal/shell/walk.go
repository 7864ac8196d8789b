package shell

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// A walker goes through one script in the order in which it would run. It
// takes every branch, so an option that is set in one holds from there on.
type walker struct {
	*analysis
	*program
	script  Script
	depth   int // of shells
	nesting int // of statements, through calls
	options Options
	calling calling

	unsure          bool // options may be set out of sight
	inheritsErrexit bool
	candidates      []candidate
	staleReads      []syntax.Node

	defined  map[string]*syntax.FuncDecl // also those of sourced files
	included map[string]bool
	entered  map[visit]Options // the options with which a call returns
	called   map[*syntax.FuncDecl]bool
	errexit  map[*syntax.Stmt]bool
	weights  map[*syntax.Stmt]culprit
	failing  map[*syntax.Stmt]bool
	reported map[syntax.Node]bool
}

type visit struct {
	function *syntax.FuncDecl
	options  Options
	fate     fate
	calling  calling
}

func newWalker(a *analysis, script Script, p *program, depth int) *walker {
	w := &walker{
		analysis: a, program: p, script: script, depth: depth, options: script.Options, unsure: script.Sourced,
		defined:  map[string]*syntax.FuncDecl{},
		included: map[string]bool{},
		entered:  map[visit]Options{},
		called:   map[*syntax.FuncDecl]bool{},
		errexit:  map[*syntax.Stmt]bool{},
		weights:  map[*syntax.Stmt]culprit{},
		failing:  map[*syntax.Stmt]bool{},
		reported: map[syntax.Node]bool{},
	}
	for _, function := range p.functions {
		w.defined[function.Name.Value] = function
	}
	return w
}

func (w *walker) run() {
	w.list(w.file.Stmts, fate{})
	// What the script does not call by name, a trap or its importer may.
	last := w.options
	w.unsure = true
	for _, function := range w.functions {
		if !w.called[function] {
			w.options = last
			w.call(function, fate{})
		}
	}
	w.checkAnnouncements()
	w.pursueAll()
	w.checkLineEnds()
}

func (w *walker) report(rule string, at syntax.Node, format string, args ...any) *text.Finding {
	finding := text.Finding{
		Rule: rule, Offset: w.text.Origin(offset(at)),
		Message: fmt.Sprintf(format, args...), Function: w.scope(at),
	}
	if w.reported[at] {
		return &finding
	}
	w.reported[at] = true
	w.findings = append(w.findings, finding)
	return &w.findings[len(w.findings)-1]
}

// scope names the step and the function that a node is in.
func (w *walker) scope(node syntax.Node) string {
	function := enclosing[*syntax.FuncDecl](w.program, node)
	switch {
	case function == nil || function.Name == nil:
		return w.script.Name
	case w.script.Name == "":
		return function.Name.Value
	}
	return w.script.Name + " / " + function.Name.Value
}

// list walks statements of which the last has the given fate.
func (w *walker) list(stmts []*syntax.Stmt, last fate) {
	for i, s := range stmts {
		f := last
		if i+1 < len(stmts) {
			f = w.followedBy(stmts[i+1], last)
			w.checkStaleStatus(s, stmts[i+1])
			w.checkNegatedTest(s, stmts[i+1])
		}
		w.stmt(s, f)
	}
}

func (w *walker) owns(function *syntax.FuncDecl) bool { return w.parents[function] != nil }

// apart runs a walk whose changes to the options do not last.
func (w *walker) apart(walk func()) {
	saved := w.options
	walk()
	w.options = saved
}

func (w *walker) stmt(s *syntax.Stmt, f fate) {
	if w.nesting++; w.nesting > 4*maxNesting {
		w.err = errNesting
	}
	defer func() { w.nesting-- }()
	if !w.step() {
		return
	}
	w.errexit[s] = w.errexit[s] || w.options.Errexit
	if stdout, _ := destinations(s); stdout != nil {
		f.captured, f.variable = isFile(stdout), nil
	}
	if s.Background {
		w.checkBackground(s)
		f.status = statusWaived
		defer func(saved Options) { w.options = saved }(w.options)
	}
	w.substitutions(s, f)

	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		w.command(s, f)
	case *syntax.DeclClause:
		w.checkDeclaration(cmd, f)
	case *syntax.BinaryCmd:
		w.binary(s, cmd, f)
	case *syntax.Block:
		w.list(cmd.Stmts, f)
	case *syntax.Subshell:
		w.apart(func() { w.list(cmd.Stmts, f) })
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.stmt(cmd.Stmt, f)
		}
	case *syntax.IfClause:
		for clause := cmd; clause != nil; clause = clause.Else {
			w.list(clause.Cond, w.condition(s, f))
			if len(clause.Cond) > 0 {
				w.checkNegatedStatus(clause.Cond[len(clause.Cond)-1], clause.Then)
			}
			w.branch(clause.Then, f)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			w.branch(item.Stmts, f)
		}
	case *syntax.WhileClause:
		w.list(cmd.Cond, w.condition(s, f))
		w.list(cmd.Do, w.followedBy(nil, f))
	case *syntax.ForClause:
		w.list(cmd.Do, w.followedBy(nil, f))
	}
}

// branch walks statements that may not run. If they end the script, the
// options that they set do not reach what follows.
func (w *walker) branch(stmts []*syntax.Stmt, f fate) {
	if len(stmts) > 0 && endsScript(stmts[len(stmts)-1]) {
		w.apart(func() { w.list(stmts, f) })
	} else {
		w.list(stmts, f)
	}
}

func (w *walker) binary(s *syntax.Stmt, cmd *syntax.BinaryCmd, f fate) {
	if isPipe(cmd) {
		w.pipe(stages(s), f)
		return
	}
	if cmd.Op == syntax.AndStmt {
		w.checkNegatedStatus(cmd.X, []*syntax.Stmt{cmd.Y})
	}
	left := f
	left.pipeStatus = w.condition(s, f).pipeStatus
	switch {
	case cmd.Op == syntax.OrStmt && w.waives(cmd.Y):
		left.status = statusWaived
		w.checkSilenced(s, cmd, f)
	case f.status == statusWaived:
	case cmd.Op == syntax.OrStmt || f.status != statusDropped || records(cmd.Y):
		left.status = statusTested
	}
	w.stmt(cmd.X, left)
	w.stmt(cmd.Y, f)
}

func (w *walker) pipe(all []*syntax.Stmt, f fate) {
	w.checkPipe(all, f)
	for i, stage := range all {
		own := f
		if i+1 < len(all) {
			own.captured = f.captured || !onlyShows(all[i+1:])
			if f.status != statusWaived && (f.pipeStatus || !w.options.Pipefail) {
				own.status = statusTested
			}
		}
		w.apart(func() { w.stmt(stage, own) })
	}
}

// substitutions walks the commands inside the words of s.
func (w *walker) substitutions(s *syntax.Stmt, f fate) {
	syntax.Walk(s, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			return node == s
		case *syntax.CmdSubst:
			w.apart(func() { w.list(node.Stmts, w.substituted(node, s, f)) })
			return false
		case *syntax.ProcSubst:
			w.apart(func() { w.list(node.Stmts, fate{status: statusWaived}) })
			return false
		}
		return true
	})
}

func (w *walker) command(s *syntax.Stmt, f fate) {
	name, args := simple(s)
	switch {
	case name == "":
	case w.defined[name] != nil:
		options, outer := w.options, w.calling
		w.calling = calling{shield: w.shieldAt(s, outer.shield), captured: f.captured, waived: f.status == statusWaived}
		w.call(w.defined[name], f)
		w.calling = outer
		w.note(s, f, options)
	case name == "source" || name == ".":
		w.include(w.program, args, 0)
	case name == "trap":
		w.setOptions(name, args)
		w.checkTrap(s)
	case !w.setOptions(name, args):
		w.note(s, f, w.options)
		w.checkFind(s, f)
		w.checkCompose(s, f)
		w.checkInner(s, f)
	}
}

func (w *walker) call(function *syntax.FuncDecl, f fate) {
	if !w.owns(function) {
		w.takeOptions(nil, []*syntax.Stmt{function.Body}, maxShells)
		return
	}
	w.called[function] = true
	if w.isChecked(f.variable) {
		f.status = statusWaived
	}
	f.variable = nil
	v := visit{function, w.options, f, w.calling}
	if after, ok := w.entered[v]; ok {
		w.options = after
		return
	}
	w.entered[v] = w.options
	w.stmt(function.Body, f)
	w.entered[v] = w.options
}
