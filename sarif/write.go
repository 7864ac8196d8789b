// Package sarif writes a result as SARIF 2.1.0 and reads findings from the
// SARIF of other tools.
package sarif

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
)

const (
	toolName  = "diffgate"
	toolURL   = "https://github.com/diffgate/diffgate"
	schemaURL = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

	maxFlowSteps = 1000 // as many as GitHub keeps
)

// Write writes the head's findings, new and existing, with one run for each
// variant. Fixed findings are left out, and triaged ones are notifications: code
// scanning ignores baselineState and suppressions, and would open alerts for them.
//
// A run's category is "diffgate", or "diffgate/VARIANT". If the result is not
// complete it starts with "diffgate-partial", so that uploading the file cannot
// close the alerts of a full analysis.
func Write(w io.Writer, result *diffgate.Result) error { return WriteNamed(w, result, "") }

// WriteNamed is [Write] with a name after "diffgate" in each category, which
// keeps apart the alerts of several jobs that analyse one commit.
func WriteNamed(w io.Writer, result *diffgate.Result, name string) error {
	log := gosarif.Report{Version: string(gosarif.Version210), Schema: schemaURL}
	variants := result.Variants
	if len(variants) == 0 {
		variants = []string{""}
	}
	for _, variant := range variants {
		log.AddRun(runOf(result, name, variant))
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(&log)
}

func runOf(result *diffgate.Result, name, variant string) *gosarif.Run {
	complete := result.Complete && (result.Verdict == diffgate.VerdictPass || result.Verdict == diffgate.VerdictFail)
	driver := &gosarif.ToolComponent{Name: toolName, InformationURI: new(toolURL), Rules: []*gosarif.ReportingDescriptor{}}
	run := &gosarif.Run{
		Tool:              gosarif.Tool{Driver: driver},
		AutomationDetails: &gosarif.RunAutomationDetails{ID: new(categoryOf(complete, name, variant))},
		Invocations:       []*gosarif.Invocation{invocationOf(result, variant)},
		ColumnKind:        "utf16CodeUnits",
		Results:           []*gosarif.Result{},
	}
	run.Properties = gosarif.Properties{"complete": complete, "commit": result.Head.Commit, "dirty": result.Head.Dirty}
	if c := result.Coverage; c != nil {
		run.Properties["changedLines"], run.Properties["analyzedLines"] = c.Changed, c.Analyzed
	}

	ruleIndex := map[string]uint{}
	for i := range result.Findings {
		f := &result.Findings[i]
		inVariant := variant == "" || len(f.Variants) == 0 || slices.Contains(f.Variants, variant)
		if f.State == diffgate.StateFixed || f.Triage != nil || !inVariant {
			continue
		}
		index, known := ruleIndex[f.QualifiedRule()]
		if !known {
			index = uint(len(driver.Rules))
			ruleIndex[f.QualifiedRule()] = index
			driver.Rules = append(driver.Rules, descriptorOf(result.Rule(f), f.Severity))
		}
		run.Results = append(run.Results, resultOf(result, f, index))
	}
	return run
}

// categoryOf ends in a slash, since GitHub takes what precedes the last one.
func categoryOf(complete bool, names ...string) string {
	category := toolName + "/"
	if !complete {
		category = toolName + "-partial/"
	}
	for _, name := range names {
		if name != "" {
			category += name + "/"
		}
	}
	return category
}

func resultOf(result *diffgate.Result, f *diffgate.Finding, ruleIndex uint) *gosarif.Result {
	location := locationOf(f.Path, regionOf(result, f.Path, f.Line, f.Column, f.EndLine, f.EndColumn))
	if f.Function != "" {
		location.LogicalLocations = []*gosarif.LogicalLocation{{Name: &f.Function}}
	}
	out := &gosarif.Result{
		RuleID:              new(f.QualifiedRule()),
		RuleIndex:           &ruleIndex,
		Level:               new(string(f.Severity)),
		Message:             *messageOf(cmp.Or(f.Message, f.QualifiedRule())),
		Locations:           []*gosarif.Location{location},
		BaselineState:       new("unchanged"),
		PartialFingerprints: map[string]any{"diffgate/v1": f.Fingerprint},
		CodeFlows:           codeFlowsOf(result, f.Trace),
		RelatedLocations:    causeLocationsOf(result, f),
		Fixes:               fixesOf(result, f),
	}
	if f.LineHash != "" {
		out.PartialFingerprints["primaryLocationLineHash"] = f.LineHash
	}
	if f.State == diffgate.StateNew {
		out.BaselineState = new("new")
	}
	if f.Linter != "" {
		out.Properties = gosarif.Properties{"linter": f.Linter}
	}
	return out
}

func causeLocationsOf(result *diffgate.Result, f *diffgate.Finding) (locations []*gosarif.Location) {
	_, places := markdown.CauseOf(f)
	for i, place := range places {
		location := locationOf(place.Path, nil) // a deleted file has no lines
		if place.Line > 0 {
			location.PhysicalLocation.Region = regionOf(result, place.Path, place.Line, 0, 0, 0)
		}
		location.Id, location.Message = new(uint(i+1)), messageOf(markdown.CauseSentence(f)+".")
		locations = append(locations, location)
	}
	return locations
}

func codeFlowsOf(result *diffgate.Result, trace []diffgate.Step) []*gosarif.CodeFlow {
	var steps []*gosarif.ThreadFlowLocation
	// Of a trace that is too long, the end says most.
	for _, step := range trace[max(len(trace)-maxFlowSteps, 0):] {
		if step.Path == "" {
			continue
		}
		location := locationOf(step.Path, regionOf(result, step.Path, step.Line, step.Column, 0, 0))
		if step.Message != "" {
			location.Message = messageOf(step.Message)
		}
		steps = append(steps, &gosarif.ThreadFlowLocation{Location: location})
	}
	if steps == nil {
		return nil
	}
	return []*gosarif.CodeFlow{{ThreadFlows: []*gosarif.ThreadFlow{{Locations: steps}}}}
}

func locationOf(path string, region *gosarif.Region) *gosarif.Location {
	return &gosarif.Location{PhysicalLocation: &gosarif.PhysicalLocation{ArtifactLocation: artifactOf(path), Region: region}}
}

func artifactOf(path string) *gosarif.ArtifactLocation {
	// An unescaped colon would make the first folder a scheme.
	return &gosarif.ArtifactLocation{URI: new(strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A"))}
}

// regionOf leaves out the bounds that are unknown, which SARIF reads as the
// start and the end of the line.
func regionOf(result *diffgate.Result, path string, line, column, endLine, endColumn int) *gosarif.Region {
	line = max(line, 1)
	endLine = max(endLine, line)
	region := &gosarif.Region{StartLine: &line, EndLine: &endLine}
	if column <= 0 {
		return region
	}
	region.StartColumn = new(utf16Column(result, path, line, column))
	if endColumn > column || endColumn > 0 && endLine > line {
		region.EndColumn = new(utf16Column(result, path, endLine, endColumn))
	}
	return region
}

// utf16Column converts a column from bytes, if the result holds its line.
func utf16Column(result *diffgate.Result, path string, line, column int) int {
	rows, at := result.Rows(diffgate.SideHead, path, line, 0)
	if rows == nil {
		return column
	}
	before := rows[at].Text[:min(column-1, len(rows[at].Text))]
	return column - len(before) + len(utf16.Encode([]rune(before)))
}

var linkEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

// messageOf escapes text that SARIF would read as holding a link.
func messageOf(text string) *gosarif.Message {
	if strings.Contains(text, "](") {
		text = linkEscaper.Replace(text)
	}
	return &gosarif.Message{Text: &text}
}
