package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/clip"
)

// roomPerList is kept for a list's heading and the count of what it leaves out.
const roomPerList = 200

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

// Headline states the verdict, the counts and the gaps in a line of plain words.
func Headline(result *diffgate.Result) string {
	counts := "no new findings"
	if n := result.Count(diffgate.StateNew); n == 1 {
		counts = "1 new finding"
	} else if n > 1 {
		counts = fmt.Sprintf("%d new findings", n)
	}
	if n := len(TriagedFindings(result)); n > 0 {
		counts += fmt.Sprintf(" (%d triaged)", n)
	}
	if n := result.Count(diffgate.StateFixed); n > 0 {
		counts += fmt.Sprintf(", %d fixed", n)
	}
	if isBacklog(result) {
		counts += fmt.Sprintf(", %d existing", result.Count(diffgate.StateExisting))
	}
	verdict, link := "one shard, no verdict", ""
	switch result.Verdict {
	case diffgate.VerdictPass:
		verdict, link = "passed, "+counts, ", but "
	case diffgate.VerdictFail:
		verdict, link = "failed, "+counts, ", and "
	case diffgate.VerdictError:
		verdict, link = "could not judge this change", ": "
	}
	if shortfall := result.Coverage.Shortfall(); shortfall != "" {
		return verdict + link + shortfall
	}
	return verdict
}

// isBacklog reports whether a run had no change to judge, and looked at everything.
func isBacklog(result *diffgate.Result) bool {
	return result.Complete && result.Head.Commit != "" && result.Head.Commit == result.Base.Commit && !result.Head.Dirty
}

// NewFindings returns the new findings that nobody has triaged, the most severe first.
func NewFindings(result *diffgate.Result) []*diffgate.Finding {
	return slices.DeleteFunc(bySeverity(result, diffgate.StateNew), func(f *diffgate.Finding) bool { return f.Triage != nil })
}

// TriagedFindings returns the other new findings.
func TriagedFindings(result *diffgate.Result) []*diffgate.Finding {
	return slices.DeleteFunc(bySeverity(result, diffgate.StateNew), func(f *diffgate.Finding) bool { return f.Triage == nil })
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
