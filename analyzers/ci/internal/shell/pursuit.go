package shell

import "mvdan.cc/sh/v3/syntax"

// A pursuit supposes that one command fails while all others succeed, and
// follows that failure to the end of the script or function.
//
// At any point the failure lives in up to three places: in "$?", in the
// variables that are marked because their values depend on it, and in the fact
// that a handler is running. The pursuit moves outward from the command, through
// the chains, conditions, loops and subshells around it (outward.go), and at each
// level runs the statements that come next (ahead.go). The failure is lost if
// the end is reached with none of the three left.
//
// Whatever is not understood counts as keeping the failure.
type pursuit struct {
	*walker
	start candidate

	status   status
	exempt   bool // the status does not trip errexit, as after "a && b"
	marks    map[string]bool
	handling bool // what runs now does so only because of the failure
	leaving  bool // success would have left the script or function by now
	mayBreak bool // a retry loop may give up
	gaveUp   bool // it has
	ranOther bool // another command has run since

	result
}

// A result is what a pursuit finds.
type result struct {
	verdict verdict
	loss    loss

	tested   bool // the script looked at the status, and went on
	retried  bool
	inFavour bool // the script exits with a status that it saved from elsewhere
	noticed  bool // later commands may notice the failure by its effects
}

type verdict int

const (
	undecided verdict = iota
	kept              // it ends the script, or may for all that is known
	returned          // it is the status of the function
	waived            // the script says that it does not care
	lost
)

// A loss is the way in which "$?" loses a failure.
type loss int

const (
	lossNone         loss = iota
	lossSequence          // the next command runs, without errexit
	lossChain             // the same, since errexit passes over the start of an && list
	lossCondition         // the same, since errexit is off in all that a condition runs
	lossSubstitution      // the same, since $(...) does not inherit errexit
	lossLoop              // the next round runs
	lossRetry             // the tries run out
	lossHandler           // a handler succeeds
	lossSaved             // it is saved in a variable that decides nothing
	lossPipe              // a later stage of a pipe succeeds
	lossArgument          // its output is an argument of another command
)

// A status is how "$?" compares with a run in which nothing fails.
type status int

const (
	asUsual  status = iota
	failing         // it is not 0, and would have been
	inverted        // it is 0, and would not have been
)

// A flow says what runs after a statement.
type flow int

const (
	flowsOn flow = iota
	breaks
	continues
	returnsNow
	exits
)

func (w *walker) pursue(c candidate) result {
	p := &pursuit{walker: w, start: c, status: failing, marks: map[string]bool{}}
	next := flowsOn
	for s := c.stmt; p.verdict == undecided; s = enclosing[*syntax.Stmt](p.program, s) {
		if s.Background || !p.spend() {
			p.decide(kept)
			break
		}
		if s.Negated && next == flowsOn && p.status != asUsual {
			p.status, p.exempt = failing+inverted-p.status, true
		}
		next = p.leave(s, next)
	}
	return p.result
}

func (p *pursuit) decide(v verdict) {
	if p.verdict == undecided {
		p.verdict = v
	}
}

// drop resets "$?", and notes the first way in which it lost the failure.
func (p *pursuit) drop(how loss) {
	if p.status != asUsual && p.loss == lossNone {
		p.loss = how
	}
	p.status, p.exempt = asUsual, false
}
