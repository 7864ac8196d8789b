package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/runner"
	"github.com/diffgate/diffgate/report"
)

const markupPath = `<b>&"a"##[b].go`

func resultForOtherCIs() *diffgate.Result {
	finding := func(state diffgate.State, line int) diffgate.Finding {
		return diffgate.Finding{
			Analyzer: "go", Rule: "SA1", Severity: diffgate.SeverityWarning, State: state, Path: markupPath, Line: line, Message: "bad", Fingerprint: fmt.Sprint(line),
		}
	}
	return &diffgate.Result{
		Verdict:  diffgate.VerdictError,
		Findings: []diffgate.Finding{finding(diffgate.StateNew, 3), finding(diffgate.StateFixed, 4), finding(diffgate.StateExisting, 5)},
		Problems: []diffgate.Problem{{Analyzer: "go", Side: diffgate.SideHead, Path: "b.go", Line: 2, Message: "broken", Blocking: true}},
		Coverage: &diffgate.Coverage{Changed: 5, Analyzed: 3, Gaps: []diffgate.Gap{
			{Path: "b.go", Line: 7, EndLine: 7, Reason: "not built"}, {Path: "b.go", Line: 9, EndLine: 9, Reason: "not built"},
		}},
		Notices: []string{"the configuration changed"},
	}
}

func TestCheckstyle(t *testing.T) {
	var out bytes.Buffer
	if err := report.Checkstyle(runner.DefuseXML(&out), resultForOtherCIs()); err != nil || strings.Contains(out.String(), "##[") {
		t.Fatalf("got %v and:\n%s", err, &out)
	}
	var parsed struct {
		Files []struct {
			Name   string `xml:"name,attr"`
			Errors []struct {
				Line     int    `xml:"line,attr"`
				Severity string `xml:"severity,attr"`
				Message  string `xml:"message,attr"`
				Source   string `xml:"source,attr"`
			} `xml:"error"`
		} `xml:"file"`
	}
	if err := xml.Unmarshal(out.Bytes(), &parsed); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, file := range parsed.Files {
		got = append(got, fmt.Sprint(file))
	}
	want := []string{
		"{. [{1 warning 2 of 5 changed lines were not analysed diffgate/notice} {1 info the configuration changed diffgate/notice}]}",
		"{" + markupPath + " [{3 warning bad go/SA1}]}",
		"{b.go [{2 error broken diffgate/go-failed} {7 warning Not analysed: not built diffgate/not-analysed} {9 warning Not analysed: not built diffgate/not-analysed}]}",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestGitLab(t *testing.T) {
	fingerprints := func(result *diffgate.Result) (all []string) {
		var out bytes.Buffer
		var issues []struct{ Fingerprint string }
		if err := report.GitLab(&out, result); err != nil || json.Unmarshal(out.Bytes(), &issues) != nil || issues == nil {
			t.Fatalf("got %v and:\n%s", err, &out)
		}
		for _, issue := range issues {
			all = append(all, issue.Fingerprint)
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	result := resultForOtherCIs()
	before := fingerprints(result)
	result.Findings[0].Line += 10
	if after := fingerprints(result); len(before) != 6 || !slices.Equal(before, after) {
		t.Errorf("got %s, and after a move %s; want six that stay", before, after)
	}
	result.Complete = true
	if n := len(fingerprints(result)); n != 7 {
		t.Errorf("a complete result has %d issues, want the existing finding too", n)
	}
	if clean := fingerprints(&diffgate.Result{Verdict: diffgate.VerdictPass}); len(clean) > 0 {
		t.Errorf("a clean result has the issues %s", clean)
	}
}

func TestNoFormatLosesANoticeOrAGap(t *testing.T) {
	for name, write := range map[string]func(io.Writer, *diffgate.Result) error{
		"markdown": report.Markdown, "github": report.Annotations, "checkstyle": report.Checkstyle, "gitlab": report.GitLab,
	} {
		result := resultForOtherCIs()
		for range 30 { // more notes than GitHub shows
			result.Findings = append(result.Findings, diffgate.Finding{State: diffgate.StateNew, Severity: diffgate.SeverityNote, Path: "c.go"})
		}
		var out strings.Builder
		if err := write(&out, result); err != nil {
			t.Fatal(err)
		}
		wanted := []string{"the configuration changed", "2 of 5 changed lines were not analysed", "not built"}
		if name == "github" {
			wanted = append(wanted, "::notice title=diffgate::the configuration changed")
		}
		for _, want := range wanted {
			if !strings.Contains(out.String(), want) {
				t.Errorf("%s lacks %q:\n%s", name, want, &out)
			}
		}
	}
}
