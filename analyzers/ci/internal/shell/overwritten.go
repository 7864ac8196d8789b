package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
)

// This file holds the places where one status is put in place of another, so
// that the finding belongs there and not on the commands that fail.

const ruleStale = "stale-exit-status"

var staleExitStatus = diffgate.Rule{
	ID:      ruleStale,
	Summary: "$? is read after a command that always succeeds",
	Help: `"$?" is the status of the very last command. After an echo, an assignment or "|| true" it is 0, ` +
		`and so it is inside "if ! command". The check that reads it cannot fail.

Save the status at once, as in "command || status=$?".`,
	Bad: `#!/bin/bash
make test
echo "tests finished"
exit $?
`,
	Good: `#!/bin/bash
make test
status=$?
echo "tests finished"
exit $status
`,
}

func (w *walker) checkStaleStatus(s, next *syntax.Stmt) {
	read := w.statusRead(next)
	if read == nil || !alwaysSucceeds(s) || w.kindOfRead(read) == readLogged || w.announces(s) || w.isOnlyMessage(s) {
		return
	}
	w.staleReads = append(w.staleReads, read)
	w.report(ruleStale, read, `"$?" is always 0 here, since the command before it cannot fail; save the status right after the command that matters`)
}

// isOnlyMessage reports whether s prints, with nothing before it in its branch
// whose status could be meant, as in "--help) echo usage; exit $?".
func (w *walker) isOnlyMessage(s *syntax.Stmt) bool {
	name, _ := simple(s)
	list, i := w.siblings(s)
	_, isCase := w.parents[s].(*syntax.CaseItem)
	return isCase && isPrint(name) && w.heaviest(list[:i]).weight == weightNone
}

// checkNegatedStatus looks at the first statement that "! command" leads to.
func (w *walker) checkNegatedStatus(test *syntax.Stmt, then []*syntax.Stmt) {
	if !test.Negated || len(then) == 0 {
		return
	}
	var at syntax.Node = then[0]
	if read := w.statusRead(then[0]); read != nil && w.isRelied(read) {
		at = read
	} else if !exitsWithStatus(then[0]) || !w.runsCheck(test) {
		return
	}
	w.staleReads = append(w.staleReads, at)
	w.report(ruleStale, at, `the status here is that of "!", which is 0; write "command || status=$?"`)
}

// isRelied reports whether a status is read for more than a message.
func (w *walker) isRelied(status syntax.Node) bool {
	assign := enclosing[*syntax.Assign](w.program, status)
	if assign == nil || assign.Name == nil {
		name, _ := simple(enclosing[*syntax.Stmt](w.program, status))
		return !isPrint(name) && w.kindOfRead(status) == readTested
	}
	return slices.ContainsFunc(w.readsAfter(assign.Name.Value, assign), func(r read) bool { return r.kind != readLogged })
}

// checkNegatedTest reports "! grep" as an assertion, which errexit passes over.
func (w *walker) checkNegatedTest(s, next *syntax.Stmt) {
	if !s.Negated || !w.options.Errexit || w.takesStatus(next) || w.firstRead("PIPESTATUS", next) != nil || w.inCondition(s) {
		return
	}
	all := stages(s)
	last := all[len(all)-1]
	// Without -q, "!" may only be there to let a search find nothing.
	if args := commandLine(last); len(args) > 0 && !writesToFile(last) && (among(args[0], "[ test") || isQuietGrep(args) || among(args[0], "grep git") &&
		slices.Contains(args[:min(2, len(args))], "grep") && enclosing[*syntax.CmdSubst](w.program, s) == nil) {
		w.report(ruleLost, s, `this test cannot fail the script, since -e passes over a command with "!"; add "|| exit 1"`)
	}
}

// checkTrap reports a handler for EXIT or ERR that ends with a status of its own.
func (w *walker) checkTrap(s *syntax.Stmt) {
	_, args := simple(s)
	if len(args) < 2 || !slices.ContainsFunc(values(args[1:]), func(signal string) bool { return among(strings.ToUpper(signal), "EXIT ERR 0") }) {
		return
	}
	// One that is set for the last few lines says that nothing there matters.
	if w.script.Failed || !anyStmt(w.file, func(later *syntax.Stmt) bool {
		return offset(later) > offset(s) && w.spend() && later.Cmd != nil && lists(later.Cmd) == nil && w.weigh(later).weight >= weightOther
	}) {
		return
	}
	action, err := parse(w.scriptOf(args[:1]).Text)
	if err != nil || len(action.file.Stmts) == 0 {
		return
	}
	owner, body := action, action.file.Stmts
	if name, _ := simple(body[len(body)-1]); w.defined[name] != nil && w.owns(w.defined[name]) {
		if block, ok := w.defined[name].Body.Cmd.(*syntax.Block); ok {
			owner, body = w.program, block.Stmts
		}
	}
	if exit := w.overwritingExit(body); exit != nil {
		finding := w.report(ruleLost, s, `this trap ends the script with a status of its own, so every failure is lost; save "$?" first and exit with that`)
		if owner == w.program {
			finding.Related = []text.Note{{Offset: w.text.Origin(offset(exit)), Message: "the trap's exit"}}
		}
	}
}

// overwritingExit returns the exit that a handler always reaches, if its status
// is 0 or that of one of the handler's own commands.
func (w *walker) overwritingExit(body []*syntax.Stmt) *syntax.Stmt {
	isOwnStatus := map[string]bool{} // by variable
	for i, s := range body {
		isOwnStatus["?"] = i > 0
		name, args := simple(s)
		if name == "exit" && len(args) > 0 && (value(args[0]) == "0" || isOwnStatus[soleVariable(args[0])]) {
			return s
		}
		if w.mayFail(s) || anyStmt(s, writesRecord) {
			break
		}
		for _, name := range assignedBy(s) {
			delete(isOwnStatus, name)
		}
		for _, assign := range assignsOf(s) {
			if assign.Name != nil && assign.Value != nil {
				isOwnStatus[assign.Name.Value] = isOwnStatus[soleVariable(assign.Value)]
			}
		}
	}
	return nil
}

// checkCompose reports tests under "docker compose up", which succeeds however
// its containers end.
func (w *walker) checkCompose(s *syntax.Stmt, f fate) {
	args := commandLine(s)
	up := slices.Index(args, "up")
	if up < 1 || args[0] != "docker-compose" && (args[0] != "docker" || args[1] != "compose") || f.status == statusWaived || f.captured || s.Background {
		return
	}
	isOption := func(arg string) bool {
		return arg == unknown || strings.HasPrefix(arg, "-") && !among(arg, "--build --force-recreate --remove-orphans --quiet-pull")
	}
	isTests := func(service string) bool { return among(service, checkWords) || strings.HasSuffix(service, "-tests") }
	if rest := args[up+1:]; slices.ContainsFunc(rest, isTests) && !slices.ContainsFunc(rest, isOption) {
		w.report(ruleLost, s, `a failure of the tests is lost: "up" succeeds however a container ends; add --exit-code-from`)
	}
}

// checkFind reports "find -exec ... \;", which passes on no status.
func (w *walker) checkFind(s *syntax.Stmt, f fate) {
	words := s.Cmd.(*syntax.CallExpr).Args
	args := values(words)
	at := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" })
	last := len(args) - 1
	// With more after it, or its output used, the command is one of find's tests.
	if at < 1 || path.Base(unwrap(args)[0]) != "find" || at+1 >= last || slices.IndexFunc(args[at:], endsExec) != last-at ||
		among(args[at-1], "! -not") || f.captured || f.status == statusWaived || w.script.Failed {
		return
	}
	const why = `"find -exec ... \;" succeeds regardless; end it with "+", or pipe to xargs`
	command, passesOn := args[at+1:last], args[last] == "+"
	matters := roleOf(command) >= roleBuild
	if among(command[0], "bash sh") {
		matters = w.execRunsCheck(words[at+1 : last])
	}
	if matters && !passesOn {
		finding := w.report(ruleLost, s, "a failure of %q is lost: %s", command[0], why)
		if slices.Index(command, "{}") == len(command)-1 {
			finding.Fix = w.replace(`End the command with "+"`, offset(words[last]), int(words[last].End().Offset()), "+")
		}
	}
	if w.script.Compared && f.status != statusDropped && weighCommand(command, false) >= weightOther {
		compared := w.newCommand(s, "find "+command[0], passesOn)
		compared.lost = w.noLongerFails(s, command[0], why)
		w.commands = append(w.commands, compared)
	}
}

func endsExec(arg string) bool { return among(arg, `; \; +`) }

// execRunsCheck is for a shell that find starts: on a test script, to check the
// syntax of one, or with a script of its own.
func (w *walker) execRunsCheck(words []*syntax.Word) bool {
	args := values(words)
	if inv, _ := Invoke(args); inv.Command && inv.Operand < len(args) {
		script, err := parse(w.scriptOf(words[inv.Operand : inv.Operand+1]).Text)
		return err == nil && w.runsCheck(script.file) && !anyStmt(script.file, writesRecord)
	}
	return hasFlag(args[1:], "n", "") || args[len(args)-1] == "{}" || roleOf(args) == roleCheck
}
