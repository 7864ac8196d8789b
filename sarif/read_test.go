package sarif_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/sarif"
)

const readSample = `{"version": "2.1.0", "runs": [{
  "tool": {
    "driver": {"rules": [
      {"id": "leak", "shortDescription": {"text": "A\nleak"}, "helpUri": "https://example.com/leak",
       "defaultConfiguration": {"level": "error"}, "messageStrings": {"lost": {"text": "{0} is {{lost}} in {1}"}}}]},
    "extensions": [{"rules": [{"id": "pack/style", "helpUri": "javascript:alert(1)"}]}]},
  "originalUriBaseIds": {"ROOT": {"uri": "file:///ci/my%20repo/"}, "SRC": {"uri": "src/", "uriBaseId": "ROOT"}},
  "artifacts": [{"location": {"uri": "é.c", "uriBaseId": "SRC"}}],
  "results": [
    {"ruleIndex": 0, "message": {"id": "lost", "arguments": ["p", "{0}"]},
     "locations": [{"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 4, "startColumn": 2, "endColumn": 5}}}],
     "codeFlows": [{"threadFlows": [{"locations": [{"location": {"message": {"text": "allocated"},
       "physicalLocation": {"artifactLocation": {"uri": "a#1.c", "uriBaseId": "%SRCROOT%"}, "region": {"startLine": 1}}}}]}]}]},
    {"rule": {"index": 0, "toolComponent": {"index": 0}}, "kind": "review", "message": {"text": "look"},
     "suppressions": [{"status": "rejected"}],
     "locations": [{"physicalLocation": {"artifactLocation": {"uri": "file:///C:/work/b.c"}}}]},
    {"ruleId": "leak", "message": {"text": "suppressed"}, "suppressions": [{"kind": "inSource"}]},
    {"ruleId": "leak", "message": {"text": "passed"}, "kind": "pass"},
    {"ruleId": "leak", "message": {"text": "gone"}, "baselineState": "absent"}]}]}`

func TestRead(t *testing.T) {
	want := &sarif.Report{
		Findings: []diffgate.Finding{
			{Rule: "leak", Severity: "error", Message: "p is {lost} in {0}", Path: "/ci/my repo/src/é.c", Line: 4, Column: 2, EndLine: 4, EndColumn: 5,
				Trace: []diffgate.Step{{Path: "a#1.c", Line: 1, Message: "allocated"}}},
			{Rule: "pack/style", Severity: "note", Message: "look", Path: "C:/work/b.c"},
		},
		Rules: []diffgate.Rule{
			{ID: "leak", Severity: "error", Summary: "A leak", URL: "https://example.com/leak"},
			{ID: "pack/style", Severity: "warning"},
		},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(readSample)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": readSample, "UTF-16": utf16, "Latin-1": strings.ReplaceAll(readSample, "é", "\xe9"),
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(readSample, "\n", "\r\n"),
	} {
		got, err := sarif.Read([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: error %v, diff (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestReadRefusesWhatProvesNothing(t *testing.T) {
	const failed = `{"runs": [{"results": [], "invocations": [{"executionSuccessful": false,
		"toolExecutionNotifications": [{"level": "error", "message": {"text": "out of memory"}}]}]}]}`
	for text, want := range map[string]string{
		" \n":                                "empty",
		`{}`:                                 `without "runs"`,
		`{"runs": []}`:                       `without "runs"`,
		`[]`:                                 "not SARIF",
		`{"runs": [{}]}`:                     "did not finish",
		`{"version": "1.0.0", "runs": [{}]}`: "only 2.1.0",
		failed:                               "out of memory",
		strings.Repeat("[", 1e6):             "not JSON",
	} {
		if _, err := sarif.Read([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: got %v, want an error with %q", text, err, want)
		}
	}
	for n := range len(readSample) {
		if _, err := sarif.Read([]byte(readSample[:n])); err == nil {
			t.Fatalf("a file cut off after %d bytes was accepted", n)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(readSample))
	f.Add([]byte(`{"runs": [{"originalUriBaseIds": {"A": {"uri": "a", "uriBaseId": "A"}}, "results": [
		{"ruleIndex": -1, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "%", "uriBaseId": "A", "index": 9}}}]}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		report, err := sarif.Read(data)
		if err != nil {
			return
		}
		for _, finding := range report.Findings {
			if finding.Severity.Rank() == 0 {
				t.Errorf("no severity in %+v", finding)
			}
		}
	})
}
