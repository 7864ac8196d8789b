package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/clip"
)

const (
	maxExcerpts   = 10  // the findings after these take one line each
	maxNames      = 20  // files or units named in one line
	roomPerList   = 200 // for a list's heading and the count of what it leaves out
	maxErrorLines = 10
)

// A Summary is the page that reports a whole result.
type Summary struct {
	Title  string // "diffgate" if empty
	Footer string // Markdown

	// Limit is the greatest size in bytes, or 0. Lists are cut to fit, the
	// least important first, and say how much they leave out.
	Limit int
}

// A list is a section of the page.
type list struct {
	heading string
	folded  bool
	length  int
	item    func(i int) string
}

// Render returns the page.
func (s Summary) Render(result *diffgate.Result) string {
	var page strings.Builder
	fmt.Fprintf(&page, "### %s: %s\n\n%s\n", Text(cmp.Or(s.Title, "diffgate")), Headline(result), comparison(result))
	lists := listsOf(result)
	room := s.Limit - len(s.Footer) - len(lists)*roomPerList
	for _, l := range lists {
		if l.length == 0 {
			continue
		}
		if l.folded {
			fmt.Fprintf(&page, "\n<details><summary>%s (%d)</summary>\n\n", l.heading, l.length)
		} else {
			fmt.Fprintf(&page, "\n#### %s\n\n", l.heading)
		}
		for i := range l.length {
			item := "- " + strings.ReplaceAll(strings.TrimSuffix(l.item(i), "\n"), "\n", "\n  ") + "\n"
			if s.Limit > 0 && page.Len()+len(item) > room {
				fmt.Fprintf(&page, "- … and %d more, which the full report lists\n", l.length-i)
				break
			}
			page.WriteString(item)
		}
		if l.folded {
			page.WriteString("\n</details>\n")
		}
	}
	if s.Footer != "" {
		page.WriteString("\n" + s.Footer + "\n")
	}
	return page.String()
}

// Headline states the verdict and the counts in a line of plain words.
func Headline(result *diffgate.Result) string {
	counts := "no new findings"
	if n := result.Count(diffgate.StateNew); n == 1 {
		counts = "1 new finding"
	} else if n > 1 {
		counts = fmt.Sprintf("%d new findings", n)
	}
	if n := result.Count(diffgate.StateFixed); n > 0 {
		counts += fmt.Sprintf(", %d fixed", n)
	}
	switch result.Verdict {
	case diffgate.VerdictPass:
		return "passed, " + counts
	case diffgate.VerdictFail:
		return "failed, " + counts
	case diffgate.VerdictError:
		return "could not judge this change"
	}
	return "one shard, no verdict"
}

// NewFindings returns the new findings, the most severe first.
func NewFindings(result *diffgate.Result) []*diffgate.Finding {
	return bySeverity(result, diffgate.StateNew)
}

func bySeverity(result *diffgate.Result, state diffgate.State) []*diffgate.Finding {
	var findings []*diffgate.Finding
	for i := range result.Findings {
		if result.Findings[i].State == state {
			findings = append(findings, &result.Findings[i])
		}
	}
	slices.SortStableFunc(findings, func(a, b *diffgate.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	return findings
}

func comparison(result *diffgate.Result) string {
	head := Commit(result.Head.Commit)
	if result.Head.Dirty && result.Head.Source == diffgate.SourceIndex {
		head = "the staged files"
	} else if result.Head.Dirty {
		head = "the work tree"
	}
	text := "Compared " + head + " with " + Commit(result.Base.Commit)
	if result.Base.Reason != "" {
		text += " (" + Text(clip.To(300, result.Base.Reason)) + ")"
	}
	text += fmt.Sprintf(". Units affected: %d of %d.", result.Units.Affected, result.Units.Total)
	if n := result.Count(diffgate.StateExisting); n > 0 {
		text += fmt.Sprintf(" Findings that were there before: %d.", n)
	}
	return text
}

// Commit names a commit briefly.
func Commit(id string) string {
	if id == "" {
		return "the empty tree"
	}
	return Code(id[:min(len(id), 10)])
}

// listsOf returns the sections in the order of their importance.
func listsOf(result *diffgate.Result) []list {
	var blocking, tolerated []diffgate.Problem
	for _, p := range result.Problems {
		if p.Blocking {
			blocking = append(blocking, p)
		} else {
			tolerated = append(tolerated, p)
		}
	}
	var notices []string
	for _, notice := range result.Notices {
		notices = append(notices, Text(notice))
	}
	if len(result.Unanalyzed) > 0 {
		notices = append(notices, "Changed but not analysed: "+names(result.Unanalyzed))
	}
	added, fixed := NewFindings(result), bySeverity(result, diffgate.StateFixed)
	return []list{
		{heading: "What stopped the analysis", length: len(blocking), item: func(i int) string { return problem(&blocking[i]) }},
		{heading: "Notices", length: len(notices), item: func(i int) string { return notices[i] }},
		{heading: "New", length: len(added), item: func(i int) string {
			if i < maxExcerpts {
				return findingLine(result, added[i]) + "\n" + excerptBlock(result, added[i])
			}
			return findingLine(result, added[i])
		}},
		{heading: "Not analysed", length: len(tolerated), item: func(i int) string { return problem(&tolerated[i]) }},
		{heading: "Fixed", folded: true, length: len(fixed), item: func(i int) string { return findingLine(result, fixed[i]) }},
	}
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
