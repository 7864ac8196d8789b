package sarif

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// A Report is what a SARIF file says.
type Report struct {
	// Findings are placed as the file has them: a path may be absolute, lie
	// outside the repository or be empty, and columns count characters.
	Findings []diffgate.Finding

	// Rules describes the rules of the findings, as far as the file does.
	Rules []diffgate.Rule
}

// Read parses SARIF 2.1.0. It leaves out results that are suppressed or that
// report no defect, and fails if the file says that its tool did.
func Read(data []byte) (*Report, error) {
	text := decode.Text(data)
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty")
	}
	var log inLog
	if err := json.Unmarshal([]byte(text), &log); err != nil {
		return nil, readError(text, err)
	}
	switch {
	case log.Version != "" && !strings.HasPrefix(log.Version, "2.1."):
		return nil, fmt.Errorf("it is SARIF %s, and only 2.1.0 is read", log.Version)
	case len(log.Runs) == 0:
		return nil, errors.New(`it is JSON without "runs", so it records no analysis`)
	}
	report := &Report{}
	described := map[string]bool{}
	for i := range log.Runs {
		run := &log.Runs[i]
		if err := run.failure(); err != nil {
			return nil, err
		}
		rules := run.rulesByID()
		for j := range run.Results {
			result := &run.Results[j]
			if !result.isDefect() {
				continue
			}
			rule := run.ruleOf(result, rules)
			finding := run.finding(result, rule)
			report.Findings = append(report.Findings, finding)
			if rule.ID != "" && !described[finding.Rule] {
				described[finding.Rule] = true
				report.Rules = append(report.Rules, rule.describe(finding.Rule))
			}
		}
	}
	return report, nil
}

func readError(text string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n")
		return fmt.Errorf("it is cut off or not JSON: line %d: %w", line, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it is not SARIF: %s cannot be a JSON %s", cmp.Or(mismatch.Field, "the document"), mismatch.Value)
	}
	return err
}

// failure returns why the run's results cannot be taken as complete.
func (r *inRun) failure() error {
	for _, invocation := range r.Invocations {
		if invocation.Successful == nil || *invocation.Successful {
			continue
		}
		for _, notes := range [][]inResult{invocation.Notifications, r.Results} {
			for _, note := range notes {
				if note.Level == "error" {
					return fmt.Errorf("it says that the tool failed: %s", note.Message.Text)
				}
			}
		}
		return errors.New("it says that the tool failed")
	}
	if r.Results == nil {
		return errors.New(`a run has no "results", which means that the tool did not finish`)
	}
	return nil
}

func (r *inResult) isDefect() bool {
	suppressed := len(r.Suppressions) > 0
	for _, suppression := range r.Suppressions {
		suppressed = suppressed && cmp.Or(suppression.Status, "accepted") == "accepted"
	}
	return !suppressed && r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent"
}

func (r *inRun) rulesByID() map[string]*inRule {
	rules := map[string]*inRule{}
	for _, component := range append(r.Tool.Extensions, r.Tool.Driver) {
		for i := range component.Rules {
			rules[component.Rules[i].ID] = &component.Rules[i]
		}
	}
	return rules
}

// ruleOf never returns nil. It trusts an id over an index, which tools get wrong.
func (r *inRun) ruleOf(result *inResult, byID map[string]*inRule) *inRule {
	if id := cmp.Or(result.RuleID, result.Rule.ID); id != "" {
		return cmp.Or(byID[id], &inRule{})
	}
	component := cmp.Or(readIndex(r.Tool.Extensions, result.Rule.Component.Index), &r.Tool.Driver)
	return cmp.Or(readIndex(component.Rules, cmp.Or(result.RuleIndex, result.Rule.Index)), &inRule{})
}

func readIndex[T any](list []T, index *int) *T {
	if index == nil || *index < 0 || *index >= len(list) {
		return nil
	}
	return &list[*index]
}

func (r *inRule) describe(id string) diffgate.Rule {
	rule := diffgate.Rule{
		ID:       id,
		Severity: readLevel(r.Default.Level),
		Summary:  strings.Join(strings.Fields(r.Short.Text), " "),
		Help:     cmp.Or(r.Full.Text, r.Help.Text),
		Tags:     r.Properties.Tags,
	}
	// Reports link to it.
	if strings.HasPrefix(r.HelpURI, "https://") || strings.HasPrefix(r.HelpURI, "http://") {
		rule.URL = r.HelpURI
	}
	return rule
}

func readLevel(level string) diffgate.Severity {
	switch level {
	case "error":
		return diffgate.SeverityError
	case "note", "none":
		return diffgate.SeverityNote
	}
	return diffgate.SeverityWarning
}

func (r *inRun) finding(result *inResult, rule *inRule) diffgate.Finding {
	level := cmp.Or(result.Level, rule.Default.Level)
	if result.Level == "" && cmp.Or(result.Kind, "fail") != "fail" {
		level = "none"
	}
	finding := diffgate.Finding{
		Rule:     cmp.Or(result.RuleID, result.Rule.ID, rule.ID),
		Severity: readLevel(level),
		Message:  cmp.Or(result.Message.format(rule), rule.Short.Text),
	}
	if len(result.Locations) > 0 {
		at := &result.Locations[0].Physical
		finding.Path = r.path(at.Artifact)
		finding.Line, finding.Column = at.Region.StartLine, at.Region.StartColumn
		finding.EndLine, finding.EndColumn = at.Region.EndLine, at.Region.EndColumn
		if finding.EndColumn > 0 {
			finding.EndLine = cmp.Or(finding.EndLine, finding.Line)
		}
	}
	if len(result.CodeFlows) > 0 && len(result.CodeFlows[0].ThreadFlows) > 0 {
		for _, step := range result.CodeFlows[0].ThreadFlows[0].Locations {
			at := &step.Location.Physical
			finding.Trace = append(finding.Trace, diffgate.Step{
				Path: r.path(at.Artifact), Line: at.Region.StartLine, Column: at.Region.StartColumn,
				Message: step.Location.Message.format(rule),
			})
		}
	}
	return finding
}

// readLimit bounds what a message or path may grow to by references to shared
// text, which would otherwise let a small file fill the memory.
const readLimit = 16 << 10

// format fills in a message's "{0}" placeholders.
func (m *inMessage) format(rule *inRule) string {
	rest := cmp.Or(m.Text, m.Markdown, rule.Messages[m.ID].Text)
	if len(m.Arguments) == 0 {
		return rest
	}
	var text strings.Builder
	for text.Len() < readLimit {
		at := readPlaceholder.FindStringIndex(rest)
		if at == nil {
			return text.String() + rest
		}
		mark := rest[at[0]:at[1]]
		if n, err := strconv.Atoi(strings.Trim(mark, "{}")); err != nil {
			mark = mark[:1]
		} else if n < len(m.Arguments) {
			mark = m.Arguments[n]
		}
		text.WriteString(rest[:at[0]] + mark)
		rest = rest[at[1]:]
	}
	return text.String() + "…"
}

var readPlaceholder = regexp.MustCompile(`\{\{|\}\}|\{\d{1,4}\}`)

// path joins an artifact's URI to its bases. An undefined base, such as the
// usual %SRCROOT%, stands for the folder in which the tool ran.
func (r *inRun) path(artifact inArtifact) string {
	if listed := readIndex(r.Artifacts, artifact.Index); artifact.URI == "" && listed != nil {
		artifact = listed.Location
	}
	if artifact.URI == "" || len(artifact.URI) > readLimit {
		return ""
	}
	name, absolute := readURI(artifact.URI)
	const maxBases = 16 // bases may form a ring
	for range maxBases {
		artifact = r.Bases[artifact.Base]
		if absolute || artifact.URI == "" || len(name)+len(artifact.URI) > readLimit {
			break
		}
		var base string
		base, absolute = readURI(artifact.URI)
		name = path.Join(base, name)
	}
	return name
}

// readURI turns a URI into a path. Many tools write a plain path instead, with
// nothing escaped, so url.Parse would cut it at a "#" or refuse it.
func readURI(uri string) (name string, absolute bool) {
	name, isFile := strings.CutPrefix(uri, "file:")
	if isFile {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "//localhost"), "//")
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if drive := strings.TrimPrefix(name, "/"); len(drive) > 2 && drive[1:3] == ":/" {
		return drive, true
	}
	return name, strings.HasPrefix(name, "/")
}
