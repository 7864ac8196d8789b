package sarif_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	gosarif "github.com/owenrumney/go-sarif/v2/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/sarif"
)

// schemaPath is where "make test" unpacks the schema from Microsoft's package.
var schemaPath = filepath.FromSlash("../.tools/sarif-schema.json")

func resultToWrite() *diffgate.Result {
	leak := diffgate.Finding{
		Analyzer: "cppcheck", Rule: "memleak", Severity: diffgate.SeverityError, State: diffgate.StateNew,
		Path: "a:b/é #1.c", Line: 4, Column: 11, EndColumn: 15, Message: "leak of a[i](x)", Function: "f",
		Fingerprint: "f1", LineHash: "abc:1", Variants: []string{"debug"}, Cause: &diffgate.Cause{Path: "ring.h", Line: 2},
		Trace: []diffgate.Step{{Path: "ring.h", Line: 2, Message: "allocated"}, {Path: "ring.h"}, {Message: "no place"}},
	}
	leak.Fixes = []diffgate.Fix{{Message: "Free it", Edits: []diffgate.Edit{
		{Path: leak.Path, Line: 4, Column: 11, EndLine: 4, EndColumn: 15, Text: "free"},
		{Path: leak.Path, Line: 9, Column: 1, EndLine: 10, EndColumn: 1},
	}}}
	return &diffgate.Result{
		Verdict: diffgate.VerdictFail, Complete: true,
		Findings: []diffgate.Finding{
			leak,
			{Analyzer: "go", Rule: "gone", Severity: diffgate.SeverityWarning, State: diffgate.StateFixed, Path: "a.go", Line: 1},
			{Analyzer: "ci", Rule: "bare", Severity: diffgate.SeverityNote, State: diffgate.StateExisting, Path: "run.sh"},
		},
		Rules: []diffgate.Rule{{
			Analyzer: "cppcheck", ID: "memleak", Summary: strings.Repeat("é", 900), Help: "One.\n\nTwo.", URL: "https://example.com/a b",
			Tags: strings.Fields("security security a b c d e f g h i j k"), Bad: "malloc(1);", Language: "c",
		}},
		Excerpts: []diffgate.Excerpt{{Path: leak.Path, Rows: []diffgate.Row{{New: 4, Text: `"é😀"; leak();`}}}},
		Problems: []diffgate.Problem{{Analyzer: "cppcheck", Path: "odd.c", Message: "syntax error"}},
		Notices:  []string{"a notice"}, Unanalyzed: []string{"win.c"},
		Coverage: &diffgate.Coverage{Changed: 9, Analyzed: 6, Gaps: []diffgate.Gap{{Path: "io.c", Line: 2, EndLine: 4, Reason: "not built", Remedy: "add a variant"}}},
	}
}

func written(t *testing.T, result *diffgate.Result) ([]byte, *gosarif.Report) {
	t.Helper()
	var out bytes.Buffer
	if err := sarif.Write(&out, result); err != nil {
		t.Fatal(err)
	}
	log, err := gosarif.FromBytes(out.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), log
}

func TestWriteFollowsTheSchema(t *testing.T) {
	if _, err := os.Stat(schemaPath); err != nil {
		testkit.Missing(t, "the SARIF schema")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}
	for _, result := range []*diffgate.Result{{}, resultToWrite()} {
		text, _ := written(t, result)
		if err := validate(text); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
		if validate(bytes.Replace(text, []byte("utf16CodeUnits"), []byte("bytes"), 1)) == nil {
			t.Error("the schema accepts an unknown column kind")
		}
	}
}

func TestWriteFinding(t *testing.T) {
	_, log := written(t, resultToWrite())
	results := log.Runs[0].Results
	if len(results) != 2 || *results[0].BaselineState != "new" || *results[1].BaselineState != "unchanged" {
		t.Fatalf("got %d results, want the new and the existing one", len(results))
	}
	leak := results[0]
	place, _ := json.Marshal(leak.Locations[0].PhysicalLocation)
	got := []any{string(place), *leak.Message.Text, leak.PartialFingerprints["primaryLocationLineHash"],
		len(leak.CodeFlows[0].ThreadFlows[0].Locations), *leak.RelatedLocations[0].PhysicalLocation.ArtifactLocation.URI}
	want := []any{
		`{"artifactLocation":{"uri":"a%3Ab/%C3%A9%20%231.c"},"region":{"startLine":4,"startColumn":8,"endLine":4,"endColumn":12}}`,
		`leak of a\[i\](x)`, "abc:1", 2, "ring.h",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWriteRulesAsGitHubRequires(t *testing.T) {
	_, log := written(t, resultToWrite())
	for _, result := range log.Runs[0].Results {
		rule := log.Runs[0].Tool.Driver.Rules[*result.RuleIndex]
		if rule.ID != *result.RuleID || len(rule.Properties["tags"].([]any)) > 10 {
			t.Errorf("a result of %s has the rule %+v", *result.RuleID, rule)
		}
		for _, text := range []string{*rule.ShortDescription.Text, *rule.FullDescription.Text, *rule.Help.Text} {
			if text == "" || len(text) > 1024 {
				t.Errorf("%s has a text of %d bytes", rule.ID, len(text))
			}
		}
	}
}

func TestWriteCategories(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*diffgate.Result)
		want   map[string]int
	}{
		"plain":    {func(*diffgate.Result) {}, map[string]int{"diffgate/": 2}},
		"variants": {func(r *diffgate.Result) { r.Variants = []string{"debug", "small"} }, map[string]int{"diffgate/debug/": 2, "diffgate/small/": 1}},
		"partial":  {func(r *diffgate.Result) { r.Complete = false }, map[string]int{"diffgate-partial/": 2}},
		"error":    {func(r *diffgate.Result) { r.Verdict = diffgate.VerdictError }, map[string]int{"diffgate-partial/": 2}},
	} {
		result, got := resultToWrite(), map[string]int{}
		test.change(result)
		_, log := written(t, result)
		for _, run := range log.Runs {
			got[*run.AutomationDetails.ID] = len(run.Results)
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestWriteFixesInUTF16Columns(t *testing.T) {
	result := resultToWrite()
	_, log := written(t, result)
	changes := log.Runs[0].Results[0].Fixes[0].ArtifactChanges
	if len(changes) != 1 || len(changes[0].Replacements) != 2 {
		t.Fatalf("got the changes %+v, want one for the file", changes)
	}
	if r := changes[0].Replacements[0]; *r.DeletedRegion.StartColumn != 8 || *r.DeletedRegion.EndColumn != 12 || *r.InsertedContent.Text != "free" {
		t.Errorf("the columns are %d to %d", *r.DeletedRegion.StartColumn, *r.DeletedRegion.EndColumn)
	}
	result.Excerpts = nil
	if _, log := written(t, result); log.Runs[0].Results[0].Fixes != nil {
		t.Error("a fix was written whose columns cannot be known")
	}
}

func TestWriteCauses(t *testing.T) {
	result := resultToWrite()
	if text, _ := written(t, result); !bytes.Contains(text, []byte("a guess")) || bytes.Contains(text, []byte("Caused by")) {
		t.Errorf("a guess is written as:\n%s", text)
	}
	result.Findings[0].Cause = &diffgate.Cause{Path: "ring.h", Line: 2, Proven: true, Also: &[]diffgate.Place{{Path: "gone.h"}}}
	_, log := written(t, result)
	related := log.Runs[0].Results[0].RelatedLocations
	if len(related) != 2 || *related[1].Message.Text != "Caused by the changes at ring.h:2 and gone.h." {
		t.Errorf("got the related locations %+v", related)
	}
}

func TestWriteNotifications(t *testing.T) {
	result := resultToWrite()
	result.Findings[0].Message, result.Findings[0].Triage = "leak", &diffgate.Triage{Status: "accepted", By: "ops", Reason: "freed at exit"}
	_, log := written(t, result)
	var got []string
	for _, n := range log.Runs[0].Invocations[0].ToolExecutionNotifications {
		got = append(got, n.Level+": "+*n.Message.Text)
	}
	want := []string{
		"warning: cppcheck: syntax error",
		"warning: 3 of 9 changed lines were not analysed.",
		"warning: Not analysed: not built; add a variant",
		"warning: This changed file was not analysed.",
		"note: a notice",
		"note: leak (cppcheck/memleak) was triaged as accepted by ops: freed at exit",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(log.Runs[0].Results) != 1 {
		t.Errorf("got %d results, want the triaged one left out; notifications (-want +got):\n%s", len(log.Runs[0].Results), diff)
	}
}
