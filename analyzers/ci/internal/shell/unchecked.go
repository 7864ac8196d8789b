package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
)

const ruleUnchecked = "no-longer-checked"

var noLongerChecked = diffgate.Rule{
	ID:      ruleUnchecked,
	Summary: "A change stops checking the status of a command",
	Help: `Before the change, a failure of this command failed the script; now the script goes on. That happens ` +
		`when "set -e", pipefail or an "|| exit" is removed, or when a test gains "|| true". The other rules speak ` +
		`only of commands that they know to matter. This one takes the script's own word for it, so it reports ` +
		`only in the change that does it, once for each script or step.

Check the status again. If the command may fail, say so with "|| true" and, for a test, with a comment.`,
	Bad: `#!/bin/bash
migrate-database
echo "migrated"
`,
	Good: `#!/bin/bash
migrate-database || exit 1
echo "migrated"
`,
}

// A Command is one whose status the script checks, or fails to.
type Command struct {
	id      string // the same while neither it nor its function or step changes
	program string // the same also when its arguments change
	checked bool

	reported bool // another rule has found that it is not
	relaxed  bool // by "set +e"
	weight   int
	lost     *text.Finding // what to say if it was checked before; may be nil
}

func (w *walker) isWorthChecking(c candidate, culprit culprit) bool {
	name, _ := simple(c.stmt)
	function := w.defined[name]
	// That a command comes last does not show that anyone meant to check it.
	if list, i := w.siblings(c.stmt); list != nil && i == len(list)-1 && !c.dropped && !c.options.Errexit && !w.inCondition(c.stmt) {
		return culprit.weight == weightWork
	}
	return culprit.weight >= weightOther || isDownload(c.stmt) || function != nil && w.mayFail(function.Body)
}

func (w *walker) newCommand(s *syntax.Stmt, name string, checked bool) Command {
	scope := w.scope(s) + "\n"
	return Command{
		id: scope + strings.Join(strings.Fields(w.source(s.Cmd)), " "), program: scope + name,
		checked: checked, reported: w.reported[s],
	}
}

func (w *walker) noLongerFails(s *syntax.Stmt, name, why string) *text.Finding {
	return &text.Finding{
		Rule: ruleUnchecked, Offset: w.text.Origin(offset(s)), Function: w.scope(s),
		Message: fmt.Sprintf("a failure of %q no longer fails the script: %s", name, why),
	}
}

func (w *walker) describe(c candidate, culprit culprit, r result) Command {
	command := w.newCommand(c.stmt, culprit.name, (r.verdict == kept || r.verdict == returned) && !c.waived)
	command.weight = int(c.role)*10 + int(culprit.weight)
	// Only of a check is it news that the script now waives it in so many words.
	isWaived := r.verdict == waived || r.tested && !r.retried || r.inFavour
	if command.checked || c.waived || isWaived && (c.role < roleVerify || w.commentAt(c.stmt) != "") {
		return command
	}
	why := w.explain(c, r)
	if r.verdict == waived {
		why = "if that is meant, say why in a comment beside it"
	}
	command.relaxed = c.options.relaxed
	if command.relaxed && w.commentAt(w.lastSetBefore(c.stmt)) != "" || w.isSaidToBeMeant(c) {
		return command
	}
	command.lost = w.noLongerFails(c.stmt, culprit.name, why)
	return command
}

// A Comparison finds the commands that a file checked before a change, and does
// not check after it.
type Comparison struct {
	checked, unchecked map[string]int  // before, by id
	programs           map[string]bool // those with a checked command that has since been edited
	still              map[string]int  // checked after, by id
}

// Compare takes all the commands of two versions of a file.
func Compare(before, after []Command) *Comparison {
	c := &Comparison{checked: map[string]int{}, unchecked: map[string]int{}, programs: map[string]bool{}, still: map[string]int{}}
	remains := map[string]bool{}
	for _, command := range after {
		remains[command.id] = true
		if command.checked {
			c.still[command.id]++
		}
	}
	for _, command := range before {
		if !command.checked {
			c.unchecked[command.id]++
			continue
		}
		c.checked[command.id]++
		c.programs[command.program] = c.programs[command.program] || !remains[command.id]
	}
	for _, command := range before {
		if !command.checked && !remains[command.id] {
			c.programs[command.program] = false // it is not known which became which
		}
	}
	return c
}

func (c *Comparison) wasChecked(command Command) bool {
	if c.unchecked[command.id] > 0 {
		return false
	}
	if before := c.checked[command.id]; before > 0 {
		return c.still[command.id] < before // a further copy is not the one that was checked
	}
	return c.programs[command.program]
}

// Findings returns at most one for the commands of one script, on the command
// that matters most, since one removed "set -e" loses many.
func (c *Comparison) Findings(script []Command) []text.Finding {
	// "set +e" around a command or two is a way to write "|| true".
	const mostRelaxed = 2
	var worst *Command
	lost, relaxed := 0, 0
	for i, command := range script {
		if command.checked || !c.wasChecked(command) {
			continue
		}
		if command.reported {
			return nil
		}
		if command.lost == nil {
			continue
		}
		lost++
		if command.relaxed {
			relaxed++
		}
		if worst == nil || command.weight > worst.weight {
			worst = &script[i]
		}
	}
	if worst == nil || relaxed == lost && relaxed <= mostRelaxed {
		return nil
	}
	return []text.Finding{*worst.lost}
}
