package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/diffgate"
)

const ruleBackground = "lost-background-status"

var lostBackgroundStatus = diffgate.Rule{
	ID:      ruleBackground,
	Summary: "A background job's status is never collected",
	Help: `"wait" without arguments returns 0 however the jobs ended, even under "set -e", and with several ` +
		`it returns the status of the last. Tests that nothing waits for cannot fail the script either.

Keep each job's process id from "$!" and wait for each by itself.`,
	Bad: `#!/bin/bash
set -e
pytest unit &
make docs
wait
`,
	Good: `#!/bin/bash
set -e
pytest unit &
tests=$!
make docs
wait "$tests"
`,
}

func (w *walker) checkBackground(s *syntax.Stmt) {
	job, isCheck := w.weigh(s), w.runsCheck(s)
	if job.weight < weightWork && !isCheck || len(w.calls["kill"]) > 0 || len(w.calls["jobs"]) > 0 || w.firstRead("?", s) != nil {
		return
	}
	if !isCheck && (len(w.reads["!"]) > 0 || !w.options.Errexit && !w.script.Inner) || strings.HasSuffix(job.name, " pull") {
		return // a pull only warms a cache
	}
	function := enclosing[*syntax.FuncDecl](w.program, s)
	waits := w.calls["wait"]
	next := slices.IndexFunc(waits, func(wait *syntax.Stmt) bool {
		return w.step() && offset(wait) > offset(s) && enclosing[*syntax.FuncDecl](w.program, wait) == function
	})
	switch {
	case isCheck && anyStmt(s, writesRecord):
	case next >= 0 && len(w.reads["!"]) == 0 && isBareWait(waits[next]), next >= 0 && !slices.ContainsFunc(waits, hasArguments):
		w.report(ruleBackground, s, `a failure of %q is lost: a bare "wait" always succeeds; wait for "$!"`, job.name)
	case isCheck && len(waits) == 0 && !w.unsure && !w.handsOnID():
		w.report(ruleBackground, s, `a failure of %q is lost: nothing waits for it; wait for "$!"`, job.name)
	case isCheck && len(waits) == 1 && w.waitsForSeveral(waits[0]):
		w.report(ruleBackground, waits[0], `"wait" has only the status of the last job that it names; wait for each by itself`)
	}
}

func hasArguments(s *syntax.Stmt) bool {
	_, args := simple(s)
	return len(args) > 0
}

func isBareWait(s *syntax.Stmt) bool { return !hasArguments(s) }

func (w *walker) waitsForSeveral(wait *syntax.Stmt) bool {
	_, args := simple(wait)
	return len(args) > 0 && !strings.HasPrefix(value(args[0]), "-") && (len(args) > 1 || strings.Contains(w.source(args[0]), "[@]"))
}

// handsOnID reports whether a job's process id reaches some other command,
// which may be the one that waits.
func (w *walker) handsOnID() bool {
	return slices.ContainsFunc(w.reads["!"], func(r read) bool {
		assign := enclosing[*syntax.Assign](w.program, r.node)
		if assign == nil || assign.Name == nil {
			return r.kind != readLogged
		}
		return slices.ContainsFunc(w.reads[assign.Name.Value], func(r read) bool { return r.kind != readLogged })
	})
}

// roleOfWait makes "wait $id" stand for the checks in the background, unless
// some job is killed: then it is a server that is waited for.
func (w *walker) roleOfWait(wait *syntax.Stmt) role {
	if hasArguments(wait) && len(w.calls["kill"]) == 0 && anyStmt(w.file, func(s *syntax.Stmt) bool { return !w.spend() || s.Background && w.runsCheck(s) }) {
		return roleCheck
	}
	return roleNone
}
