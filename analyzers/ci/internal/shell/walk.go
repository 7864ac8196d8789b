package shell

import (
	"fmt"
	"slices"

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

	defined  map[string]*syntax.FuncDecl // also those of sourced files
	entered  map[visit]Options           // the options with which a call returns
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
}

// A fate says what becomes of a command's status and output.
type fate struct {
	status     statusFate
	captured   bool           // a program gets the output, not the log
	variable   *syntax.Assign // the assignment that gets it, if one does
	pipeStatus bool           // PIPESTATUS is read next
}

type statusFate int

const (
	statusDecides statusFate = iota // a failure ends the script, or is its status
	statusTested                    // a branch depends on it
	statusDropped                   // the next command runs regardless
	statusWaived                    // the script says that it does not care
)

func newWalker(a *analysis, script Script, p *program, depth int) *walker {
	w := &walker{
		analysis: a, program: p, script: script, depth: depth, options: script.Options,
		defined:  map[string]*syntax.FuncDecl{},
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
	for _, function := range w.functions {
		if !w.called[function] {
			w.options = last
			w.call(function, fate{})
		}
	}
	w.checkAnnouncements()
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
			w.checkNegation(s, f)
			w.checkStaleStatus(s, stmts[i+1])
		}
		w.stmt(s, f)
	}
}

// followedBy returns the fate of a statement that next, or the next round of
// a loop if that is nil, comes after.
func (w *walker) followedBy(next *syntax.Stmt, outer fate) fate {
	f := outer
	f.pipeStatus = next != nil && w.firstRead("PIPESTATUS", next) != nil
	switch {
	case outer.status == statusWaived:
	case next != nil && w.takesStatus(next):
		f.status = statusTested
	case w.options.Errexit:
		f.status = statusDecides
	case next != nil && isNoop(next):
		f.status = statusWaived
	default:
		f.status = statusDropped
	}
	return f
}

func (w *walker) takesStatus(s *syntax.Stmt) bool {
	name, args := simple(s)
	if function := w.defined[name]; function != nil && w.owns(function) && w.statusRead(function.Body) != nil {
		return true
	}
	return w.statusRead(s) != nil || (name == "exit" || name == "return") && len(args) == 0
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

func (w *walker) condition(s *syntax.Stmt, outer fate) fate {
	return fate{status: statusTested, pipeStatus: outer.pipeStatus || w.firstRead("PIPESTATUS", s) != nil}
}

func (w *walker) binary(s *syntax.Stmt, cmd *syntax.BinaryCmd, f fate) {
	if isPipe(cmd) {
		w.pipe(stages(s), f)
		return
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

// waives reports whether s, after "||", accepts any failure.
func (w *walker) waives(s *syntax.Stmt) bool {
	if name, args := simple(s); isPrint(name) {
		return !slices.ContainsFunc(values(args), isAnnotation)
	}
	return isNoop(s) || assignsEmpty(s)
}

// records reports whether s, after "&&", may take note of a success.
func records(s *syntax.Stmt) bool {
	name, _ := simple(s)
	return !isPipe(s.Cmd) && name == "" || among(name, "break continue exit return touch")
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

func (w *walker) substituted(subst *syntax.CmdSubst, s *syntax.Stmt, outer fate) fate {
	f := fate{status: outer.status, captured: true}
	if assign := enclosing[*syntax.Assign](w.program, subst); assign != nil && within(assign, s) {
		f.variable = assign
		return f
	}
	switch w.kindOfRead(subst) {
	case readLogged:
		f.captured = outer.captured
		if !f.captured {
			f.status = statusWaived
		}
	case readTested:
		f.status = statusWaived
	}
	return f
}

func (w *walker) command(s *syntax.Stmt, f fate) {
	name, args := simple(s)
	switch {
	case name == "":
	case w.defined[name] != nil:
		w.checkSequence(s, f)
		w.call(w.defined[name], f)
	case name == "source" || name == ".":
		w.include(w.program, args, 0)
	case !w.setOptions(name, args):
		w.checkSequence(s, f)
		w.checkInner(s, f)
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
	v := visit{function, w.options, f}
	if after, ok := w.entered[v]; ok {
		w.options = after
		return
	}
	w.entered[v] = w.options
	w.stmt(function.Body, f)
	w.entered[v] = w.options
}
