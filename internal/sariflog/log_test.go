package sariflog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/sariflog"
)

func parseRun(t *testing.T, properties string) *sariflog.Log {
	t.Helper()
	log, err := sariflog.Parse(`{"version": "2.1.0", "runs": [{` + properties + `}]}`)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestLevelsAndMessages(t *testing.T) {
	log := parseRun(t, `"tool": {
	  "driver": {"globalMessageStrings": {"shared": {"text": "{{{0}}} everywhere"}}, "rules": [
	    {"id": "A", "guid": "g-a", "defaultConfiguration": {"level": "note"}, "messageStrings": {"own": {"text": "of A"}}},
	    {"id": "B", "defaultConfiguration": {"level": "error"}}]},
	  "extensions": [{"name": "pack", "globalMessageStrings": {"shared": {"text": "of the pack"}}, "rules": [{"id": "P"}]}]},
	"invocations": [
	  {"ruleConfigurationOverrides": [{"descriptor": {"index": 0}, "configuration": {"level": "error"}}]},
	  {"ruleConfigurationOverrides": [{"descriptor": {"id": "B"}, "configuration": {"level": "note"}}]}],
	"results": [
	  {"ruleId": "A", "message": {"id": "shared", "arguments": ["x"]}},
	  {"ruleId": "A", "provenance": {"invocationIndex": 0}, "message": {"id": "own"}},
	  {"ruleId": "A", "provenance": {"invocationIndex": 0}, "level": "warning", "message": {"text": "a {{b}}"}},
	  {"ruleId": "B", "provenance": {"invocationIndex": 1}, "message": {"text": "from [user input](1), to calls[i](0)"}},
	  {"ruleId": "A/md5", "message": {"id": "own"}},
	  {"rule": {"guid": "g-a"}, "message": {"id": "own"}},
	  {"rule": {"index": 0, "toolComponent": {"name": "pack"}}, "message": {"id": "shared"}}]`)
	var got []string
	for _, r := range log.Results {
		got = append(got, fmt.Sprintf("%s %s %s", r.Rule, r.Severity, r.Message))
	}
	want := []string{
		"A note {x} everywhere", "A error of A", "A warning a {{b}}", "B note from user input, to calls[i](0)",
		"A/md5 note of A", "A note of A", "P warning of the pack",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPlacesAndFixes(t *testing.T) {
	log := parseRun(t, `"columnKind": "utf16CodeUnits",
	"threadFlowLocations": [{"location": {"message": {"text": "shared"}, "physicalLocation": {"artifactLocation": {"uri": "s.c"}}}}],
	"results": [
	  {"locations": [{"logicalLocations": [{"name": "f"}]}, {"physicalLocation": {"artifactLocation": {"uri": "a.c"}, "region": {"charOffset": 0, "charLength": 3}}}],
	   "codeFlows": [{"threadFlows": [{"locations": [{"index": 0}]}]}],
	   "fixes": [
	     {"description": {"text": "drop it"}, "artifactChanges": [{"artifactLocation": {"uri": "a.c"},
	       "replacements": [{"deletedRegion": {"byteOffset": 4, "byteLength": 1, "charOffset": -1}, "insertedContent": {"text": "x"}}]}]},
	     {"artifactChanges": [{"artifactLocation": {"uri": "a.c"},
	       "replacements": [{"deletedRegion": {"byteOffset": 4}, "insertedContent": {"binary": "AA=="}}]}]}]},
	  {"analysisTarget": {"uri": "b.c"}, "relatedLocations": [{"message": {"text": "declared"}}]}]`)
	want := []sariflog.Result{{
		Severity: "warning",
		Location: sariflog.Location{Path: "a.c", Region: sariflog.Region{ByOffset: true, Length: 3, Unit: sariflog.UTF16Units}},
		Trace:    []sariflog.Location{{Path: "s.c", Message: "shared"}},
		Fixes: []sariflog.Fix{{Message: "drop it", Replacements: []sariflog.Replacement{
			{Path: "a.c", Region: sariflog.Region{ByOffset: true, Offset: 4, Length: 1, Unit: sariflog.Bytes}, Text: "x"},
		}}},
	}, {
		Severity: "warning", Location: sariflog.Location{Path: "b.c"}, Trace: []sariflog.Location{{Message: "declared"}},
	}}
	if diff := cmp.Diff(want, log.Results); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTroubles(t *testing.T) {
	log := parseRun(t, `"results": [],
	"tool": {"driver": {"notifications": [{"id": "extracted", "defaultConfiguration": {"level": "none"}}]}},
	"invocations": [{"executionSuccessful": true,
	  "toolExecutionNotifications": [
	    {"descriptor": {"id": "extracted"}, "message": {"text": "all is well"}},
	    {"message": {"text": "timed out"}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.c"}}}]}],
	  "toolConfigurationNotifications": [{"level": "error", "message": {"text": "no such rule"}}]}]`)
	want := []sariflog.Trouble{{Message: "timed out", Paths: []string{"a.c"}}, {Message: "no such rule", IsError: true}}
	if diff := cmp.Diff(want, log.Troubles); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSeveralDocuments(t *testing.T) {
	const one = `{"version": "2.2", "runs": [{"results": [{"message": {"text": "m"}}]}]}` + "\n"
	if log, err := sariflog.Parse(one + one); err != nil || len(log.Results) != 2 {
		t.Errorf("got %+v and %v, want two results", log, err)
	}
	for text, want := range map[string]string{
		one + one[:20]: "cut off",
		`{"runs": [{"results": [], "externalPropertyFileReferences": {"results": [{}]}}]}`: "external",
	} {
		if _, err := sariflog.Parse(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestSemgrepCountsBytes(t *testing.T) {
	log := parseRun(t, `"tool": {"driver": {"name": "Semgrep OSS"}}, "results": [{"locations": [{"physicalLocation": {"region": {"startLine": 1}}}]}]`)
	if unit := log.Results[0].Region.Unit; unit != sariflog.Bytes {
		t.Errorf("its columns are in unit %d", unit)
	}
}
