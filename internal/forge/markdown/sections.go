package markdown

import (
	"fmt"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

const (
	maxExcerpts   = 10 // the findings after these take one line each
	maxNames      = 20 // files, places or units named in one line
	maxErrorLines = 10
)

// listsOf returns the sections in the order of their importance.
func listsOf(result *diffgate.Result) []list {
	var blocking, tolerated, notices []string
	add := func(blocks bool, item string) {
		if blocks {
			blocking = append(blocking, item)
		} else {
			tolerated = append(tolerated, item)
		}
	}
	for i := range result.Problems {
		add(result.Problems[i].Blocking, problem(&result.Problems[i]))
	}
	for _, gaps := range byReason(GapsOf(result)) {
		add(gaps[0].Blocking, gapLine(result, gaps))
	}
	for _, notice := range result.Notices {
		notices = append(notices, Text(notice))
	}
	if paths := UnanalyzedOf(result); len(paths) > 0 {
		notices = append(notices, "Changed but not analysed: "+names(paths))
	}
	var backlog []*diffgate.Finding
	if isBacklog(result) {
		backlog = bySeverity(result, diffgate.StateExisting)
	}
	texts := func(heading string, items []string) list {
		return list{heading: heading, length: len(items), item: func(i int) string { return items[i] }}
	}
	findings := func(heading string, folded bool, items []*diffgate.Finding) list {
		return list{heading: heading, folded: folded, length: len(items), item: func(i int) string { return findingLine(result, items[i]) }}
	}
	added := NewFindings(result)
	return []list{
		texts("What stopped the analysis", blocking),
		texts("Notices", notices),
		{heading: "New", length: len(added), item: func(i int) string {
			if i < maxExcerpts {
				return findingLine(result, added[i]) + "\n" + excerptBlock(result, added[i])
			}
			return findingLine(result, added[i])
		}},
		texts("Not analysed", tolerated),
		findings("Triaged", false, TriagedFindings(result)),
		findings("Existing", false, backlog),
		findings("Fixed", true, bySeverity(result, diffgate.StateFixed)),
	}
}

// byReason groups the gaps that differ only in their place.
func byReason(gaps []diffgate.Gap) (groups [][]diffgate.Gap) {
	index := map[diffgate.Gap]int{}
	for _, gap := range gaps {
		key := diffgate.Gap{Reason: gap.Reason, Remedy: gap.Remedy, Blocking: gap.Blocking}
		i, known := index[key]
		if !known {
			i, index[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], gap)
	}
	return groups
}

func gapLine(result *diffgate.Result, gaps []diffgate.Gap) string {
	var places []string
	for _, gap := range gaps[:min(len(gaps), maxNames)] {
		places = append(places, linkToLine(result, diffgate.SideHead, gap.Position(), gap.Path, gap.Line))
	}
	if len(gaps) > maxNames {
		places = append(places, fmt.Sprintf("and %d more", len(gaps)-maxNames))
	}
	text := strings.Join(places, ", ") + ": " + Text(gaps[0].Reason)
	if gaps[0].Remedy != "" {
		text += "; " + Text(gaps[0].Remedy)
	}
	return text
}

func problem(p *diffgate.Problem) string {
	text := Code(strings.TrimSpace(p.Analyzer+" "+p.Variant)) + " failed"
	if len(p.Units) > 0 {
		text += " on " + names(p.Units)
	}
	if p.Side == diffgate.SideBase {
		text += " in the base"
	} else if p.Preexisting {
		text += " (not caused by this change)"
	}
	message := p.Message
	if p.Path != "" {
		message = p.Position() + ": " + message
	}
	lines := strings.Split(strings.TrimSpace(message), "\n")
	lines = lines[:min(len(lines), maxErrorLines)]
	if p.Command != "" {
		lines = append(lines, "reproduce with: "+p.Command)
	}
	return text + "\n" + Block("", lines) + Text(p.Remedy)
}

func names(all []string) string {
	var shown []string
	for _, name := range all[:min(len(all), maxNames)] {
		shown = append(shown, Code(name))
	}
	if len(all) > maxNames {
		shown = append(shown, fmt.Sprintf("and %d more", len(all)-maxNames))
	}
	return strings.Join(shown, ", ")
}
