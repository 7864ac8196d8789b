package diffgate

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// toolConfigs are the files in which analyzers' own rules are set.
var toolConfigs = []string{".diffgate.yml", ".diffgate.yaml", ".clang-tidy", "staticcheck.conf", ".shellcheckrc", "actionlint.yaml", "actionlint.yml"}

var anySuppression = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(//|/\*|#|--)\s*(diffgate:ignore|lint:(file-)?ignore|nolint\b|NOLINT|cppcheck-suppress|` +
		`codechecker_(suppress|false_positive|intentional)|shellcheck disable|pragma (GCC|clang) diagnostic ignored|Code generated .* DO NOT EDIT).*`)
})

// noticeWeakening tells the reviewer of what the change does to the gate itself.
func (s *session) noticeWeakening(c *comparison, b *base) error {
	for _, name := range b.changed {
		if slices.Contains(toolConfigs, path.Base(name)) && s.head.HoldsUnits(name) || slices.Contains(s.ConfigFiles, name) {
			s.notice("the change edits the gate's configuration in " + name + "; both sides were judged by the new one")
		}
	}
	// Counted over the whole change, so that moving code adds none.
	surplus, places := map[string]int{}, map[string][]string{}
	for _, name := range c.Sources {
		names, _ := c.fileSet().names(c.fileSet().either(name))
		before, err := c.suppressions(SideBase, names.Old)
		if err != nil {
			return err
		}
		after, err := c.suppressions(SideHead, names.New)
		if err != nil {
			return err
		}
		for comment, lines := range before {
			surplus[comment] -= len(lines)
		}
		for comment, lines := range after {
			if surplus[comment] += len(lines); len(lines) > len(before[comment]) {
				places[comment] = append(places[comment], placeOf(name, lines))
			}
		}
	}
	var added []string
	for _, comment := range slices.Sorted(maps.Keys(places)) {
		if surplus[comment] > 0 {
			added = append(added, fmt.Sprintf("the change adds a suppression at %s: %s", nameSome(places[comment]), comment))
		}
	}
	const most = 10
	if len(added) > most {
		added = append(added[:most], fmt.Sprintf("the change adds %d more suppressions", len(added)-most))
	}
	for _, text := range added {
		s.notice(text)
	}
	return nil
}

// suppressions returns the lines of each suppression comment in a file.
func (c *comparison) suppressions(side Side, name string) (map[string][]int, error) {
	text, err := c.text(side, name)
	found := map[string][]int{}
	number := 0
	for line := range strings.Lines(text) {
		number++
		hasHint := func(hint string) bool { return strings.Contains(line, hint) }
		if !slices.ContainsFunc([]string{"ignore", "nolint", "NOLINT", "suppress", "codechecker_", "disable", "DO NOT EDIT"}, hasHint) {
			continue
		}
		if at := anySuppression().FindStringIndex(line); at != nil && strings.Count(line[:at[0]], `"`)%2 == 0 {
			comment := shorten(strings.Join(strings.Fields(line[at[0]:]), " "), 160)
			found[comment] = append(found[comment], number)
		}
	}
	return found, err
}

// nameSome joins the first few names and counts the rest.
func nameSome(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// placeOf gives the line only where there is no doubt which is the new one.
func placeOf(name string, lines []int) string {
	if len(lines) > 1 {
		return name
	}
	return position(name, lines[0], 0)
}
