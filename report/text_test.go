package report_test

import (
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report"
)

func textOf(t *testing.T, result *diffgate.Result, wants ...string) string {
	t.Helper()
	var text strings.Builder
	if err := report.Text(&text, result, report.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	for _, want := range wants {
		if !strings.Contains(text.String(), want) {
			t.Errorf("the text lacks %q:\n%s", want, &text)
		}
	}
	return text.String()
}

func TestTextPutsGapsBesideTheVerdict(t *testing.T) {
	gap := func(line, end int) diffgate.Gap {
		return diffgate.Gap{Path: "a.c", Line: line, EndLine: end, Reason: "under #if 0", Remedy: "remove it"}
	}
	result := &diffgate.Result{Verdict: diffgate.VerdictPass, Coverage: &diffgate.Coverage{Changed: 40, Analyzed: 28, Gaps: []diffgate.Gap{gap(3, 13), gap(20, 20)}}}
	textOf(t, result, "not analysed: a.c:3-13, 20: under #if 0\n  remedy: remove it\n", "pass, but 12 of 40 changed lines were not analysed: ")
	result.Verdict = diffgate.VerdictFail
	textOf(t, result, "existing; 12 of 40 changed lines were not analysed; ")
}

func TestTextStatesOnlyAProvenCause(t *testing.T) {
	cause := &diffgate.Cause{Path: "a.h", Line: 1, Kind: diffgate.CauseDependency}
	result := &diffgate.Result{Verdict: diffgate.VerdictFail, Findings: []diffgate.Finding{{Path: "a.c", Line: 2, State: diffgate.StateNew, Message: "red\x1b[31m", Cause: cause}}}
	if text := textOf(t, result, "a.h:1", "a guess", `red\x1b[31m`); strings.Contains(text, "caused by") {
		t.Errorf("a guess is stated as fact:\n%s", text)
	}
	cause.Proven, cause.Also = true, &[]diffgate.Place{{Path: "b.h", Line: 7}}
	textOf(t, result, "caused by a.h:1", "and: b.h:7")
}
