package markdown

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/diffgate/diffgate/diffgate"
)

var (
	tag  = regexp.MustCompile(`<[^>]*>`)
	code = regexp.MustCompile(`(?s)<code.*?</code>`)
)

func render(t *testing.T, markdown string) string {
	t.Helper()
	var out strings.Builder
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := parser.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// resultSaying has text wherever a change or an analyzer can put some.
func resultSaying(text string) *diffgate.Result {
	f := diffgate.Finding{
		Analyzer: text, Rule: text, Severity: diffgate.SeverityError, State: diffgate.StateNew, Path: text, Line: 1, Message: text,
		Cause: &diffgate.Cause{Path: text, Line: 2, Proven: true}, Trace: []diffgate.Step{{Path: text, Line: 1, Message: text}, {Path: text, Message: text}},
	}
	f.Linter, f.Fixes, f.Cause.Also = text+"x", []diffgate.Fix{{Message: text}}, &[]diffgate.Place{{Path: text}}
	fixed, triaged := f, f
	fixed.State, triaged.Triage = diffgate.StateFixed, &diffgate.Triage{Status: text, Reason: text, By: text}
	return &diffgate.Result{
		Verdict: diffgate.VerdictFail, Findings: []diffgate.Finding{f, fixed, triaged}, Base: diffgate.Revision{Commit: text, Reason: text},
		Notices: []string{text}, Unanalyzed: []string{text + "x"},
		Coverage: &diffgate.Coverage{Changed: 2, Gaps: []diffgate.Gap{{Path: text, Line: 1, EndLine: 2, Reason: text, Remedy: text}}},
		Problems: []diffgate.Problem{{Analyzer: text, Units: []string{text}, Message: text, Command: text, Remedy: text}},
		Excerpts: []diffgate.Excerpt{{Path: text, Rows: []diffgate.Row{{New: 1, Text: text}}}},
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"@octocat see #12 and GH-3", "<img src=x onerror=y> &commat;a", "[a](https://evil.example) www.evil.example", "a | b\n---\n# c",
		"``` `\n```\n<b>", "*p = q_1 * _r_ ~~s~~", `\`, "1. x", "- x", "===", "+", ":tada: $x$", "</details>", "a`b `@c", "![x][y]", "[ ] x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > maxText || strings.TrimSpace(text) == "" {
			return
		}
		shown := strings.Fields(html.UnescapeString(tag.ReplaceAllString(render(t, Text(text)), "")))
		if want := strings.Fields(printable(text)); !slices.Equal(shown, want) {
			t.Errorf("%q is shown as %q", want, shown)
		}

		structure := func(text string) (tags []string, prose string) {
			result := resultSaying(text)
			page := render(t, Summary{Title: text}.Render(result)+"\n"+Finding(result, &result.Findings[0]))
			prose = code.ReplaceAllString(page, "")
			return tag.FindAllString(prose, -1), prose
		}
		plain, _ := structure("plain")
		if tags, prose := structure(text); !slices.Equal(tags, plain) || strings.ContainsAny(prose, "@#$") {
			t.Errorf("%q became markup or a mention:\n%s", text, prose)
		}
	})
}

// A suggestion must hold exactly its text, and be all that the text adds to a comment.
func FuzzSuggestionHoldsItsText(f *testing.F) {
	for _, seed := range []string{"\tx := 1\n", "```\n@octocat\n```suggestion\nevil\n", "   ````\n<b>\n", "~~~\n", "", "a\rb\n", "a\u202eb\n", "\n\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		block, ok := Suggestion(text)
		if !ok {
			return
		}
		page := render(t, "before\n\n"+block+"after")
		body, opens := strings.CutPrefix(page, "<p>before</p>\n<pre><code class=\"language-suggestion\">")
		body, closes := strings.CutSuffix(body, "</code></pre>\n<p>after</p>\n")
		if !opens || !closes || html.UnescapeString(body) != text || strings.ContainsAny(text, "\r\u202e") {
			t.Errorf("%q is shown as:\n%s", text, page)
		}
		if strings.Contains(render(t, WithoutSuggestion(block)), `<code class="language-suggestion">`) {
			t.Errorf("%q stays a suggestion", text)
		}
	})
}

func TestOnlyAProvenCauseIsAFact(t *testing.T) {
	also := &[]diffgate.Place{{Path: "b.h", Line: 2}, {Path: "gone.h"}}
	for want, cause := range map[string]*diffgate.Cause{
		"Caused by the change at a.h:1":                    {Path: "a.h", Line: 1, Proven: true},
		"Caused by the changes at a.c:9, b.h:2 and gone.h": {Path: "a.c", Line: 9, Proven: true, Also: also},
		"Perhaps (a guess) from the change at a.h:1":       {Path: "a.h", Line: 1},
		"": {Path: "a.c", Line: 9, Proven: true},
	} {
		f := &diffgate.Finding{Path: "a.c", Line: 9, Cause: cause}
		if got := CauseSentence(f); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		line := findingLine(&diffgate.Result{}, f)
		if strings.Contains(line, "caused by") != strings.HasPrefix(want, "Caused") || strings.Contains(line, "`gone.h`") != (cause.Also != nil) {
			t.Errorf("for %q the Markdown is %s", want, line)
		}
	}
}

func TestBacklogIsListed(t *testing.T) {
	result := &diffgate.Result{
		Verdict: diffgate.VerdictPass, Complete: true, Head: diffgate.Revision{Commit: "c1"}, Base: diffgate.Revision{Commit: "c1"},
		Findings: []diffgate.Finding{{State: diffgate.StateExisting, Path: "old.c", Line: 3}},
	}
	if page := (Summary{}).Render(result); !strings.Contains(page, "passed, no new findings, 1 existing") || !strings.Contains(page, "`old.c:3`") {
		t.Errorf("without a change:\n%s", page)
	}
	result.Base.Commit = "c0"
	if page := (Summary{}).Render(result); strings.Contains(page, "old.c") {
		t.Errorf("with a change:\n%s", page)
	}
}

func TestSummaryFitsItsLimit(t *testing.T) {
	result := resultSaying(strings.Repeat("<&", 3000))
	for i := range 300 {
		result.Findings = append(result.Findings, diffgate.Finding{State: diffgate.StateNew, Severity: diffgate.SeverityNote, Path: "a.c", Line: i + 1})
	}
	whole := Summary{}.Render(result)
	if !strings.Contains(whole, "`a.c:300`") {
		t.Error("without a limit, a finding is left out")
	}
	for limit := 2400; limit < len(whole); limit += 997 {
		page := Summary{Limit: limit, Footer: "footer"}.Render(result)
		if len(page) > limit || !strings.Contains(page, "more, which") || !strings.HasSuffix(page, "footer\n") {
			t.Fatalf("limit %d gives %d bytes:\n%s", limit, len(page), page)
		}
	}
}

func ExampleSummary() {
	fmt.Print(Summary{}.Render(&diffgate.Result{
		Verdict: diffgate.VerdictFail, Repository: "https://github.com/example/shop",
		Base: diffgate.Revision{Commit: "b1", Reason: "merge base with main"}, Head: diffgate.Revision{Commit: "c2"},
		Units: diffgate.UnitCounts{Total: 9, Affected: 1},
		Findings: []diffgate.Finding{{
			Analyzer: "cppcheck", Rule: "memleak", Severity: diffgate.SeverityError, State: diffgate.StateNew,
			Path: "a (1).c", Line: 4, Message: "Memory leak: ring_buffer", Cause: &diffgate.Cause{Path: "gone.h", Proven: true},
		}},
		Excerpts: []diffgate.Excerpt{{Path: "a (1).c", Rows: []diffgate.Row{{Old: 4, Text: "free(p);"}, {Old: 5, New: 4, Text: "return;"}}}},
	}))
	// Output:
	// ### diffgate: failed, 1 new finding
	//
	// Compared `c2` with `b1` (merge base with main). Units affected: 1 of 9.
	//
	// #### New
	//
	// - **error** [`a (1).c:4`](https://github.com/example/shop/blob/c2/a%20%281%29.c#L4) Memory leak: ring\_buffer (`cppcheck/memleak`), caused by `gone.h`
	//   ```diff
	//   -      | free(p);
	//        4 > return;
	//   ```
}
