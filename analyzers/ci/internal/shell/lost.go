package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/diffgate"
)

const ruleLost = "lost-exit-status"

var lostExitStatus = diffgate.Rule{
	ID:      ruleLost,
	Summary: "A command's failure does not reach the script's status",
	Help: `A pipe has the status of its last command unless pipefail is set. A shell started by "bash -c", ` +
		`"docker run" or "ssh" inherits no options, so it has the status of its last command too, as do a recipe of make ` +
		`and a Dockerfile's RUN. "local" and "export" succeed whatever becomes of a command in the value. Even under -e ` +
		`a failure passes at the start of an "&&" list, inside "$(...)", and in a function that "if" or "||" tests. ` +
		`A retry loop may run out of tries, a saved status may be overwritten, and a trap may exit 0.

The message names the way and its repair.

Not reported: a status that is read from PIPESTATUS, waived with "|| true" or acted on later, a value that the script ` +
		`goes on to test, a pipe into a command that fails on empty input, and commands such as echo and grep ` +
		`that cannot usefully fail.`,
	Bad: `#!/bin/bash
set -e
pytest | tee test.log
`,
	Good: `#!/bin/bash
set -eo pipefail
pytest | tee test.log
`,
}

func (w *walker) checkDeclaration(decl *syntax.DeclClause, f fate) {
	if f.status == statusWaived {
		return
	}
	least := weightRead
	if f.status == statusDropped || w.script.Recipe {
		least = weightWork
	}
	for _, assign := range decl.Args {
		if assign.Name == nil {
			continue
		}
		var lost culprit
		syntax.Walk(assign, func(node syntax.Node) bool {
			subst, ok := node.(*syntax.CmdSubst)
			if ok && lost.weight < least {
				lost = w.heaviest(subst.Stmts)
				if lost.weight == weightRead && w.isPipedFrom(lost.stmt) {
					lost = culprit{}
				}
			}
			_, fallback := node.(*syntax.ParamExp) // "${name:-$(...)}" is a best effort
			return !ok && !fallback
		})
		if lost.weight >= least && !w.reported[lost.stmt] && !w.isChecked(assign) {
			w.report(ruleLost, assign, `a failure of %q is lost in %q; assign to %s in a statement of its own`,
				lost.name, decl.Variant.Value, assign.Name.Value).Fix = w.assignApart(decl)
		}
	}
}

func (w *walker) isPipedFrom(s *syntax.Stmt) bool { return isPipe(w.parents[s]) }
