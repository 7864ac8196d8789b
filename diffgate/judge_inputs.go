package diffgate

import (
	"path"
	"slices"
	"strings"
)

// changedInputs lists the changed files that reach a defect's units. If none
// does, a setting changed, most likely in a build file.
func (p *pairing) changedInputs(d *defect) (names []string) {
	for _, report := range d.reporters {
		if names = report.ChangedInputs; len(names) > 0 {
			return names
		}
	}
	return p.buildFiles()
}

func (c *comparison) buildFiles() (names []string) {
	const most = 5
	for _, change := range c.Changes {
		base := strings.ToLower(path.Base(change.Path()))
		mentions := func(word string) bool { return strings.Contains(base, word) }
		if len(names) < most && slices.ContainsFunc([]string{"make", "configure", "meson", ".m4", ".mk", ".in"}, mentions) {
			names = append(names, change.Path())
		}
	}
	if len(names) == 0 && len(c.Changes) > 0 {
		return []string{c.Changes[0].Path()}
	}
	return names
}
