package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A trail follows a script from an announced error to its end, to see whether
// anything on the way can make it fail on that account.
//
// It does not try every path. A statement that may fail counts if it is in the
// announcement's own branch, is certain to run, or names a clue: a variable or
// file that led to the announcement or was set beside it.
type trail struct {
	*walker
	start     *syntax.Stmt // the announcement
	clues     map[string]bool
	near      bool         // still in the announcement's branch
	flagged   bool         // a variable that is set beside it is read elsewhere
	zero      bool         // the last status is known to be 0
	exit      *syntax.Stmt // the "exit 0" that was met
	exitsNear bool
	inside    []*syntax.FuncDecl
}

type outcome int

const (
	goesOn outcome = iota
	leavesLoop
	returns
	succeeds
	fails // or may, for all that is known
)

// follow reports whether the script succeeds after s, and by which "exit".
func (w *walker) follow(s *syntax.Stmt) (exit *syntax.Stmt, ok bool) {
	t := &trail{walker: w, start: s, clues: map[string]bool{}}
	// A flag is in vain if the script exits in the very branch that sets it.
	if t.from(s) == fails || t.flagged && (t.exit == nil || !t.exitsNear) {
		return nil, false
	}
	return t.exit, true
}

func (t *trail) from(s *syntax.Stmt) outcome {
	if t.gatherClues(s) {
		return fails
	}
	t.near, t.zero = len(t.inside) == 0, true
	result := goesOn
	for node := syntax.Node(s); t.step(); node = t.parents[node] {
		switch node := node.(type) {
		case *syntax.File:
			return succeeds
		case *syntax.FuncDecl:
			return t.fromCallers(node)
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return fails
		case *syntax.ForClause, *syntax.WhileClause:
			if result == leavesLoop {
				result = goesOn
			}
			if loop, ok := node.(*syntax.WhileClause); ok && isEndless(loop) {
				return fails // the script tries again, or serves on
			}
		case *syntax.Stmt:
			if result == goesOn {
				result = t.after(node)
			}
			if result == succeeds || result == fails {
				return result
			}
		}
	}
	return fails
}

func isEndless(loop *syntax.WhileClause) bool { return len(loop.Cond) == 1 && isNoop(loop.Cond[0]) }

// after follows what comes after s in its own list or chain.
func (t *trail) after(s *syntax.Stmt) outcome {
	if chain, ok := t.parents[s].(*syntax.BinaryCmd); ok {
		if chain.X == s && chain.Op == syntax.AndStmt {
			return t.stmt(chain.Y)
		}
		t.near = t.near && !guardsOperand(chain, s)
		return goesOn
	}
	list, i := t.siblings(s)
	if list == nil {
		return goesOn
	}
	if t.inCondition(s) {
		return fails
	}
	result := t.stmts(list[i+1:])
	t.near = false
	return result
}

func (t *trail) fromCallers(function *syntax.FuncDecl) outcome {
	if function.Name == nil || len(t.inside) > maxShells || slices.Contains(t.inside, function) {
		return fails
	}
	callers := t.calls[function.Name.Value]
	if len(callers) == 0 || len(t.reads[function.Name.Value]) > 0 { // a trap names it
		return fails
	}
	t.inside = append(t.inside, function)
	defer func() { t.inside, t.exit = t.inside[:len(t.inside)-1], nil }()
	for _, call := range callers {
		if t.from(call) == fails {
			return fails
		}
	}
	return succeeds
}

func (t *trail) stmts(list []*syntax.Stmt) outcome {
	for _, s := range list {
		if result := t.stmt(s); result != goesOn {
			return result
		}
	}
	return goesOn
}

func (t *trail) stmt(s *syntax.Stmt) outcome {
	if !t.step() {
		return fails
	}
	zero := t.zero
	t.zero = alwaysSucceeds(s)
	name, args := simple(s)
	switch name {
	case "exit", "return":
		if !t.isZero(args, zero) {
			return fails
		}
		if name == "return" {
			return returns
		}
		t.exit, t.exitsNear = s, t.near
		return succeeds
	case "break", "continue":
		return leavesLoop
	case "false":
		if list, i := t.siblings(s); t.errexit[s] || i+1 >= len(list) || t.takesStatus(list[i+1]) {
			return fails
		}
		return goesOn
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.FuncDecl:
		return goesOn
	case *syntax.Block:
		return t.stmts(cmd.Stmts)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt && alwaysSucceeds(cmd.X) {
			return t.stmts([]*syntax.Stmt{cmd.X, cmd.Y})
		}
	}
	if (t.mayFail(s) || isAssertion(s)) && (t.near || t.namesClue(s) || t.alwaysExits(s)) {
		return fails
	}
	return goesOn
}

// isZero reports whether "exit" with these arguments succeeds on this trail.
func (t *trail) isZero(args []*syntax.Word, lastIsZero bool) bool {
	if len(args) == 0 || soleVariable(args[0]) == "?" {
		return lastIsZero
	}
	name := soleVariable(args[0])
	if name == "" {
		return value(args[0]) == "0"
	}
	// A flag that starts at 0 and that only other branches raise.
	assigns := t.assigns[name]
	return !t.clues[name] && len(assigns) > 0 && value(assigns[0].Value) == "0" &&
		!slices.ContainsFunc(assigns, func(a *syntax.Assign) bool {
			top := t.topStmt(a)
			return !t.step() || strings.Contains(value(a.Value), unknown) || !within(t.start, top) && t.namesClue(top)
		})
}

func (t *trail) topStmt(node syntax.Node) syntax.Node {
	for t.parents[node] != syntax.Node(t.file) {
		node = t.parents[node]
	}
	return node
}

// alwaysExits reports whether s is a call that is there to end the script.
func (t *trail) alwaysExits(s *syntax.Stmt) bool {
	name, _ := simple(s)
	function := t.defined[name]
	if function == nil {
		return isFatalName(name)
	}
	body, ok := function.Body.Cmd.(*syntax.Block)
	return ok && slices.ContainsFunc(body.Stmts, endsScript)
}
