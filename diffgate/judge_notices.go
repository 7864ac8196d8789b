package diffgate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/text/clip"
)

var anySuppression = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(//|/\*|#|--)\s*(diffgate:ignore|lint:(file-)?ignore|nolint\b|NOLINT|cppcheck-suppress|` +
		`codechecker_(suppress|false_positive|intentional)|shellcheck disable|pragma (GCC|clang) diagnostic ignored|Code generated .* DO NOT EDIT).*`)
})

// AddedSuppressions returns notices of the suppressions that the change adds.
func (c *comparison) AddedSuppressions() ([]string, error) {
	// Counted over the whole change, so that moving code adds none.
	surplus, places := map[string]int{}, map[string][]string{}
	for _, name := range c.Sources {
		texts, err := c.files.Texts(name)
		if err != nil {
			return nil, err
		}
		before, after := suppressions(texts.Old), suppressions(texts.New)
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
	return added, nil
}

// suppressions returns the lines of each suppression comment in a file.
func suppressions(text string) map[string][]int {
	found := map[string][]int{}
	number := 0
	for line := range strings.Lines(text) {
		number++
		hasHint := func(hint string) bool { return strings.Contains(line, hint) }
		if !slices.ContainsFunc([]string{"ignore", "nolint", "NOLINT", "suppress", "codechecker_", "disable", "DO NOT EDIT"}, hasHint) {
			continue
		}
		if at := anySuppression().FindStringIndex(line); at != nil && strings.Count(line[:at[0]], `"`)%2 == 0 {
			comment := clip.To(160, strings.Join(strings.Fields(line[at[0]:]), " "))
			found[comment] = append(found[comment], number)
		}
	}
	return found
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

// addsSuppression reports whether the change keeps a line of the base and adds
// a suppression for it: on it, just above it, or as the file's only edit.
func addsSuppression(f *diff.File, line int) bool {
	kept, _ := f.Lines.Map(line)
	isAbove, isOnlyEdit := false, true
	for _, hunk := range f.Lines {
		isOnlyEdit = isOnlyEdit && hunk.Old.Len() == 0
		for added := hunk.New.Start; added < hunk.New.End; added++ {
			text := f.Head.Line(added)
			at := anySuppression().FindStringIndex(text)
			if at == nil || strings.Contains(f.Base.Line(line), text[at[0]:]) {
				isOnlyEdit = isOnlyEdit && strings.TrimSpace(text) == ""
				continue
			}
			isSameCode := strings.TrimSpace(text[:at[0]]) == strings.TrimSpace(f.Base.Line(line))
			if kept == added+1 || isSameCode && hunk.Old.Start <= line && line < hunk.Old.End {
				return true
			}
			isAbove = isAbove || added < kept
		}
	}
	return isAbove && isOnlyEdit
}
