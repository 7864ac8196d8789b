package markdown

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/clip"
)

const (
	excerptRadius = 2
	maxTraceSteps = 12
	maxStepSize   = 2000 // as Markdown, so that a whole trace fits a comment

	// A cause's places are all named, as far as a comment has room for them.
	maxLinkedCauses = 5
	maxCauses       = 50
	maxCauseName    = 200
)

// Finding describes one new finding in full, for a review comment. A
// [Suggestion] may follow.
func Finding(result *diffgate.Result, f *diffgate.Finding) string {
	text := findingLine(result, f) + "\n"
	if excerpt := excerptBlock(result, f); excerpt != "" {
		text += "\n" + excerpt
	}
	if len(f.Trace) > 1 {
		first := max(len(f.Trace)-maxTraceSteps, 0)
		text += "\n<details><summary>How it comes about</summary>\n\n"
		for i, step := range f.Trace[first:] {
			line := place(result, f.Side(), step.Path, step.Line) + " " + Text(step.Message)
			if len(line) > maxStepSize {
				line = "(too long to show)"
			}
			text += fmt.Sprintf("%d. %s\n", first+i+1, line)
		}
		text += "\n</details>\n"
	}
	return text
}

// RuleHelp explains a rule, with its examples.
func RuleHelp(rule diffgate.Rule) string {
	var parts []string
	for paragraph := range strings.SplitSeq(cmp.Or(strings.TrimSpace(rule.Help), rule.Summary, rule.Qualified()), "\n\n") {
		if strings.Contains(paragraph, "\n  ") || strings.Contains(paragraph, "\t") {
			parts = append(parts, Block("", strings.Split(paragraph, "\n")))
		} else {
			parts = append(parts, Text(paragraph)+"\n")
		}
	}
	for _, example := range []struct{ title, code string }{{"Reported:", rule.Bad}, {"Repaired:", rule.Good}} {
		if example.code != "" {
			parts = append(parts, example.title+"\n", Block(rule.Language, strings.Split(strings.TrimRight(example.code, "\n"), "\n")))
		}
	}
	return strings.Join(parts, "\n")
}

func findingLine(result *diffgate.Result, f *diffgate.Finding) string {
	rule := Link(Code(f.QualifiedRule()), result.Rule(f).URL)
	if linter := LinterOf(f); linter != "" {
		rule += " of " + Code(linter)
	}
	line := fmt.Sprintf("**%s** %s %s (%s)", Text(string(f.Severity)), place(result, f.Side(), f.Path, f.Line), Text(f.Message), rule)
	if lead, places := CauseOf(f); len(places) > 0 {
		var links []string
		for i, p := range places {
			if i < maxLinkedCauses {
				links = append(links, place(result, diffgate.SideHead, p.Path, p.Line))
			} else if i < maxCauses {
				links = append(links, Code(clip.To(maxCauseName, p.String())))
			}
		}
		if len(places) > maxCauses {
			links = append(links, fmt.Sprintf("%d more", len(places)-maxCauses))
		}
		line += ", " + lead + " " + And(links)
	}
	if len(f.Variants) > 0 && len(f.Variants) < len(result.Variants) {
		line += ", only in " + Text(strings.Join(f.Variants, ", "))
	}
	if f.Triage != nil {
		line += ", " + Text(TriageOf(f))
	}
	if len(f.Fixes) > 0 && f.State == diffgate.StateNew {
		line += ". `diffgate fix` repairs it"
		if message := Text(f.Fixes[0].Message); message != "" {
			line += ": " + message
		}
	}
	return line
}

// excerptBlock shows the diff around a finding and points at its line.
func excerptBlock(result *diffgate.Result, f *diffgate.Finding) string {
	rows, at := result.Rows(f.Side(), f.Path, f.Line, excerptRadius)
	if rows == nil {
		return ""
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		sign, number, pointer := ' ', fmt.Sprint(row.New), '|'
		if row.New == 0 {
			sign, number = '-', ""
		} else if row.Old == 0 {
			sign = '+'
		}
		if i == at {
			pointer = '>'
		}
		lines[i] = fmt.Sprintf("%c%5s %c %s", sign, number, pointer, row.Text)
	}
	return Block("diff", lines)
}

// place returns "path:line", as a link if that line is in a commit.
func place(result *diffgate.Result, side diffgate.Side, path string, line int) string {
	return linkToLine(result, side, diffgate.Place{Path: path, Line: line}.String(), path, line)
}

func linkToLine(result *diffgate.Result, side diffgate.Side, text, path string, line int) string {
	label := Code(text)
	revision := result.Head
	if side == diffgate.SideBase {
		revision = result.Base
	}
	// A browser would resolve ".." and leave the repository's pages.
	if line <= 0 || revision.Dirty || revision.Commit == "" || strings.Contains("/"+revision.Commit+"/"+path, "/../") {
		return label
	}
	file := url.URL{Path: "/blob/" + revision.Commit + "/" + path, Fragment: fmt.Sprintf("L%d", line)}
	return Link(label, result.Repository+file.String())
}
