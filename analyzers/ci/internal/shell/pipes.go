package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// matters returns the least weight of a command whose lost failure is worth
// reporting. Output that only goes to the log, and a script that lets failures
// pass anyway, get the most leeway.
func matters(f fate, used bool) weight {
	if used && f.status != statusDropped {
		return weightQuery
	}
	return weightWork
}

func (w *walker) checkPipe(all []*syntax.Stmt, f fate) {
	if w.options.Pipefail || f.pipeStatus && !w.readsOnlyLastStatus(all) || f.status == statusWaived {
		return
	}
	last := all[len(all)-1]
	lost := w.heaviest(all[:len(all)-1])
	if lost.weight < matters(f, f.captured || !onlyShows(all[1:])) || w.isChecked(f.variable) || w.isNoticedInPipe(lost, all, f) ||
		w.script.Recipe && !w.mattersInRecipe(lost, last, f) || w.isLostRegardless(lost, last, f) {
		return
	}
	// "{ make; echo $? >status; } | tee log" is how a POSIX shell keeps a status.
	if slices.ContainsFunc(all[:len(all)-1], func(s *syntax.Stmt) bool { return w.firstRead("?", s) != nil }) {
		return
	}
	reader := "a loop or group"
	if args := commandLine(last); len(args) > 0 {
		reader = `"` + path.Base(args[0]) + `"`
	}
	w.report(ruleLost, lost.stmt, `a failure of %q is lost in the pipe to %s; set -o pipefail`, lost.name, reader).Fix = w.setPipefail()
}

// isLostRegardless reports whether the script would pass over the pipe's status
// even with pipefail, which only for a build, a test or a script is worth a word.
func (w *walker) isLostRegardless(lost culprit, last *syntax.Stmt, f fate) bool {
	isArgument := f.variable == nil && enclosing[*syntax.CmdSubst](w.program, last) != nil
	isByHand := f.status == statusDropped && !w.script.InCI && !w.script.Inner
	return (isArgument || isByHand) && lost.weight < weightWork
}

// readsOnlyLastStatus reports whether what the script takes from PIPESTATUS
// after a pipe is no more than "$?" would be.
func (w *walker) readsOnlyLastStatus(all []*syntax.Stmt) bool {
	list, i := w.siblings(enclosing[*syntax.Stmt](w.program, all[len(all)-1]))
	if i+1 >= len(list) {
		return false
	}
	last := "${PIPESTATUS[" + strconv.Itoa(len(all)-1) + "]}"
	return !slices.ContainsFunc(w.reads["PIPESTATUS"], func(r read) bool { return within(r.node, list[i+1]) && w.source(r.node) != last }) &&
		w.firstRead("PIPESTATUS", list[i+1]) != nil
}

// isNoticedInPipe reports whether what reads a failed command's output may well
// fail in its stead.
func (w *walker) isNoticedInPipe(lost culprit, all []*syntax.Stmt, f fate) bool {
	last := all[len(all)-1]
	if judgesInput(last) || w.insistsOnInput(last) || lost.weight < weightWork && !acceptsAnything(last) || slices.ContainsFunc(all[1:], w.keepsForJudging) {
		return true
	}
	// Even "grep -v" fails if nothing reaches it, as nothing does from a failed query.
	args := commandLine(last)
	hasStatus := f.variable != nil || enclosing[*syntax.CmdSubst](w.program, last) == nil
	return len(args) > 0 && args[0] == "grep" && hasStatus && (lost.weight <= weightQuery || slices.ContainsFunc(all[1:], judgesInput))
}

// insistsOnInput reports whether s is a group that opens with "read ... || exit" or "read ... &&".
func (w *walker) insistsOnInput(s *syntax.Stmt) bool {
	group, ok := s.Cmd.(*syntax.Block)
	if !ok || len(group.Stmts) == 0 {
		return false
	}
	first, ok := group.Stmts[0].Cmd.(*syntax.BinaryCmd)
	if !ok || isPipe(first) {
		return false
	}
	for inner, ok := first, true; ok; inner, ok = inner.X.Cmd.(*syntax.BinaryCmd) {
		first = inner
	}
	name, _ := simple(first.X)
	return name == "read" && (first.Op == syntax.AndStmt || w.mayFail(first.Y))
}

// keepsForJudging reports whether s writes a file that the script goes on to test.
func (w *walker) keepsForJudging(s *syntax.Stmt) bool {
	var file string
	if name, args := simple(s); name == "tee" && len(args) > 0 {
		file = w.source(args[len(args)-1])
	} else if stdout, _ := destinations(s); isFile(stdout) {
		file = w.source(stdout)
	} else {
		return false
	}
	for line := range strings.Lines(w.script.After) {
		if strings.Contains(line, file) && slices.ContainsFunc(strings.Fields(line), func(word string) bool { return among(word, "grep egrep test [") || asksToFail(word) }) {
			return true
		}
	}
	return anyStmt(w.file, func(later *syntax.Stmt) bool {
		name, args := simple(later)
		return w.spend() && offset(later) > offset(s) && among(name, "[ test grep egrep diff cmp") &&
			slices.ContainsFunc(args, func(arg *syntax.Word) bool { return w.source(arg) == file }) &&
			(w.options.Errexit && !w.inCondition(later) || w.guardsFailure(later))
	})
}

// mattersInRecipe leaves out the pipes that work out a name or a list, of which
// recipes are full, and those that feed the program that matters.
func (w *walker) mattersInRecipe(lost culprit, last *syntax.Stmt, f fate) bool {
	if w.ownRole(lost.stmt) >= roleBuild {
		return true
	}
	args := commandLine(last)
	isKept := len(args) > 0 && (among(path.Base(args[0]), sinks) || isInterpreter(path.Base(args[0]))) || writesToFile(last)
	return f.variable == nil && enclosing[*syntax.CmdSubst](w.program, last) == nil && acceptsAnything(last) && (isKept || lost.weight == weightWork)
}
