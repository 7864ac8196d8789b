package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// This file picks the commands to pursue, and decides which of the lost
// failures are worth a finding.

// A candidate is a simple command in one of the circumstances in which it runs.
type candidate struct {
	stmt    *syntax.Stmt
	role    role
	options Options
	calling

	dropped bool // the next command runs regardless
	unsure  bool // errexit may have been set out of sight
}

// A calling is what the call of a function means for all the commands in it.
type calling struct {
	shield   loss // why errexit is ignored, if it is
	captured bool // a program gets the function's output
	waived   bool
}

// note makes a candidate of a command that starts under some options.
func (w *walker) note(s *syntax.Stmt, f fate, options Options) {
	w.candidates = append(w.candidates, candidate{
		stmt: s, role: w.ownRole(s), options: options, calling: w.calling,
		dropped: f.status == statusDropped && !s.Negated,
		unsure:  w.unsure && !options.Errexit && !options.relaxed,
	})
}

// shieldAt says why errexit is ignored at a statement of a function that is
// called under some shield, or lossNone if it is not.
func (w *walker) shieldAt(s *syntax.Stmt, outer loss) loss {
	inherits := w.script.Shell != "bash" || w.inheritsErrexit
	for node := syntax.Node(s); node != nil; node = w.parents[node] {
		switch node := node.(type) {
		case *syntax.Stmt:
			if node.Negated || w.inCondition(node) {
				return lossCondition
			}
		case *syntax.CmdSubst:
			if !inherits && !w.setsOptionsIn(node) {
				return lossSubstitution
			}
		case *syntax.FuncDecl:
			if outer == lossSubstitution && w.setsOptionsIn(node) {
				return lossNone
			}
			return outer
		}
	}
	return lossNone
}

func (w *walker) setsOptionsIn(node syntax.Node) bool {
	return slices.ContainsFunc(w.calls["set"], func(set *syntax.Stmt) bool { return within(set, node) })
}

// pursueAll runs last, so that it can leave a failure to a rule that says more.
func (w *walker) pursueAll() {
	if w.script.Failed && !w.script.Inner {
		return
	}
	// The walk notes a function's commands before the call, so each call can take
	// the role of the commands whose failure it returns.
	type entry struct {
		function *syntax.FuncDecl
		shield   loss
	}
	returns := map[entry]role{}
	retries := map[*syntax.Stmt]bool{} // a loop that gives up is one mistake, whatever it holds
	for _, c := range w.candidates {
		name, _ := simple(c.stmt)
		if function := w.defined[name]; function != nil {
			c.role = returns[entry{function, w.shieldAt(c.stmt, c.shield)}]
		} else if name == "wait" {
			c.role = w.roleOfWait(c.stmt)
		}
		culprit := w.weigh(c.stmt)
		isCompared := w.script.Compared && w.isWorthChecking(c, culprit)
		if c.role == roleNone && !w.isLostInInnerShell(c, culprit) && !isCompared {
			continue
		}
		r := w.pursue(c)
		if r.verdict == returned {
			e := entry{enclosing[*syntax.FuncDecl](w.program, c.stmt), c.shield}
			returns[e] = max(returns[e], c.role)
		}
		if r.verdict == lost && !c.waived && w.isWorthReporting(c, culprit, r) {
			loop := w.loopAround(c.stmt)
			if r.loss != lossRetry || !retries[loop] {
				w.report(ruleLost, c.stmt, "a failure of %q is lost: %s", culprit.name, w.explain(c, r))
			}
			retries[loop] = retries[loop] || r.loss == lossRetry && loop != nil
		}
		if w.script.Compared {
			w.commands = append(w.commands, w.describe(c, culprit, r))
		}
	}
}

func (w *walker) loopAround(s *syntax.Stmt) *syntax.Stmt {
	for node := w.parents[s]; node != nil; node = w.parents[node] {
		if outer, ok := node.(*syntax.Stmt); ok && isLoop(outer.Cmd) {
			return outer
		}
	}
	return nil
}

// isLostInInnerShell sets a low bar: the script of "bash -c" is one command to
// its caller, who is seldom aware that it is several.
func (w *walker) isLostInInnerShell(c candidate, culprit culprit) bool {
	if !w.script.Inner || w.script.captured && c.role == roleNone || !c.dropped || c.options.relaxed || enclosing[*syntax.CmdSubst](w.program, c.stmt) != nil {
		return false
	}
	if culprit.weight == weightQuery && isDownload(c.stmt) {
		culprit.weight = weightOther
	}
	return culprit.weight == weightWork || culprit.weight == weightOther && !w.script.unwatched
}

func isDownload(s *syntax.Stmt) bool {
	args := commandLine(s)
	return len(args) > 0 && (args[0] == "wget" || args[0] == "curl" && (hasFlag(args, "Of", "--fail") || outputFile(s) != nil))
}

func (w *walker) isWorthReporting(c candidate, culprit culprit, r result) bool {
	function := enclosing[*syntax.FuncDecl](w.program, c.stmt)
	switch {
	case r.inFavour && c.role != roleCheck, r.loss == lossPipe:
		return false
	case w.isLostInInnerShell(c, culprit) && !r.tested:
		return true
	case r.loss == lossArgument && c.role < roleVerify, w.isSaidToBeMeant(c):
		return false
	case r.noticed || c.unsure || w.script.Failed || function != nil && isChore(function.Name.Value):
		return false
	case c.role == roleCheck:
		return true
	case r.retried:
		return c.role >= roleStep
	case r.tested || c.options.relaxed || c.role < roleBuild:
		return false
	}
	// A script that never sets -e is mostly run by hand, by someone who watches.
	return c.options.Errexit || w.script.InCI
}

func (w *walker) explain(c candidate, r result) string {
	switch r.loss {
	case lossChain:
		return `-e passes over all but the last command of an "&&" list; put each on a line of its own`
	case lossCondition:
		return `-e is off in all that "if", "!", "&&" or "||" tests; add "|| return" or "|| exit"`
	case lossSubstitution:
		return `"$(...)" does not inherit -e; add "|| exit", or run "shopt -s inherit_errexit"`
	case lossLoop:
		return `a loop has only the status of its last round; add "|| exit 1"`
	case lossRetry:
		return `when the tries run out, the script goes on; fail after the last one`
	case lossHandler:
		return `what runs after it succeeds; end that with "exit 1"`
	case lossSaved:
		return `its status is saved, but never decides the result; exit with it`
	case lossArgument:
		return `its output is only an argument; assign it to a variable first`
	case lossPipe:
		return `a pipe has the status of its last command; set -o pipefail`
	}
	if c.options.relaxed {
		return `"set +e" is still in force; read "$?", or set -e again`
	}
	return `this shell runs without -e and goes on; start its script with "set -e"`
}
