package ci

import (
	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// Of most commands nothing says whether their failure matters. But where the
// base checked one, the script itself has said so. A changed file is therefore
// compared with its version in the base, which is part of its unit's key. The
// base is the same as itself, so these findings are always new.

// checkedInBase counts, by ID, the commands whose status the base's version of
// the file checks wherever it runs them.
func (r *run) checkedInBase(sourced map[string]string) map[string]int {
	if r.before.ID == "" {
		return nil
	}
	// What is wrong with the base is for its own analysis to say.
	contents, err := readText(r.pass.Base, r.before)
	if err != nil {
		return nil
	}
	scripts, _, err := r.scriptsIn(contents)
	if err != nil {
		return nil
	}
	checked, unchecked := map[string]int{}, map[string]bool{}
	for _, script := range scripts {
		if script.Foreign {
			continue
		}
		script.Compared = true
		result, _ := shell.Check(script, sourced)
		for _, command := range result.Commands {
			checked[command.ID]++
			unchecked[command.ID] = unchecked[command.ID] || !command.Checked
		}
	}
	for id := range checked {
		if unchecked[id] {
			delete(checked, id)
		}
	}
	return checked
}

// noLongerChecked returns at most one finding for a script, on the command that
// matters most, since one removed "set -e" loses many.
func noLongerChecked(commands []shell.Command, checkedBefore map[string]int) []text.Finding {
	stillChecked := map[string]int{}
	for _, command := range commands {
		if command.Checked {
			stillChecked[command.ID]++
		}
	}
	var worst *shell.Command
	for i, command := range commands {
		switch {
		case stillChecked[command.ID] >= checkedBefore[command.ID]: // a further copy is not the one that was checked
		case command.Reported:
			return nil
		case command.Lost != nil && (worst == nil || command.Weight > worst.Weight):
			worst = &commands[i]
		}
	}
	if worst == nil {
		return nil
	}
	return []text.Finding{*worst.Lost}
}
