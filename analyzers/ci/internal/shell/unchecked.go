package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/diffgate"
)

// This file holds the small rules: checks that look as if they could fail.
const (
	ruleBackground = "lost-background-status"
	ruleStale      = "stale-exit-status"
)

var lostBackgroundStatus = diffgate.Rule{
	ID:      ruleBackground,
	Summary: "A background job is awaited with a bare wait, which always succeeds",
	Help: `"wait" without arguments returns 0 however the jobs ended, even under "set -e".

Keep each job's process id from "$!" and wait for it by id.`,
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
	lost := w.weigh(s)
	if lost.weight < weightWork || len(w.reads["!"]) > 0 || len(w.calls["kill"]) > 0 || len(w.calls["jobs"]) > 0 ||
		!w.options.Errexit && !w.script.Inner || w.firstRead("?", s) != nil {
		return
	}
	if strings.HasSuffix(lost.name, " pull") { // it only warms a cache
		return
	}
	function := enclosing[*syntax.FuncDecl](w.program, s)
	next := slices.IndexFunc(w.calls["wait"], func(wait *syntax.Stmt) bool {
		return w.step() && offset(wait) > offset(s) && enclosing[*syntax.FuncDecl](w.program, wait) == function
	})
	if next < 0 {
		return
	}
	if _, args := simple(w.calls["wait"][next]); len(args) == 0 {
		w.report(ruleBackground, s, `a failure of %q is lost: a bare "wait" always succeeds; wait for "$!"`, lost.name)
	}
}

var staleExitStatus = diffgate.Rule{
	ID:      ruleStale,
	Summary: "$? is read after a command that always succeeds",
	Help: `"$?" is the status of the very last command. After an echo, an assignment or "|| true" it is 0, ` +
		`so the check that reads it cannot fail.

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
	if read == nil || !alwaysSucceeds(s) || w.kindOfRead(read) == readLogged || w.announces(s) {
		return
	}
	w.report(ruleStale, read, `"$?" is always 0 here, since the command before it cannot fail; save the status right after the command that matters`)
}
