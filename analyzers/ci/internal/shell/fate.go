package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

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

func (w *walker) condition(s *syntax.Stmt, outer fate) fate {
	return fate{status: statusTested, pipeStatus: outer.pipeStatus || w.firstRead("PIPESTATUS", s) != nil}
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
