package ci

import (
	"slices"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
)

// checkAgainstBase reports the commands that the base's version of the file
// checked, given those of each of its scripts now.
//
// Of most commands nothing says whether their failure matters. But where the
// base checked one, the script itself has said so. The base is the same as
// itself, so these findings are always new.
func (r *run) checkAgainstBase(now [][]shell.Command, sourced map[string]string) {
	// What is wrong with the base is for its own analysis to say.
	contents, err := readText(r.pass.Base, r.before)
	if err != nil {
		return
	}
	scripts, _, err := r.scriptsIn(contents)
	if err != nil {
		return
	}
	var before []shell.Command
	for _, script := range scripts {
		if !script.Foreign {
			script.Compared = true
			result, _ := shell.Check(script, sourced)
			before = append(before, result.Commands...)
		}
	}
	comparison := shell.Compare(before, slices.Concat(now...))
	for _, commands := range now {
		r.add(comparison.Findings(commands)...)
	}
}
