package sarif

import (
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/sariflog"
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
// report no defect, and fails if the file says that its tool did. It lacks the
// sources, so a finding that is placed by an offset has line 0.
func Read(data []byte) (*Report, error) {
	log, err := sariflog.Parse(decode.Text(data))
	if err != nil {
		return nil, err
	}
	report := &Report{Rules: log.Rules}
	for _, result := range log.Results {
		at := result.Region
		finding := diffgate.Finding{
			Rule: result.Rule, Severity: result.Severity, Message: result.Message,
			Path: result.Path, Line: at.Line, Column: at.Column, EndLine: at.EndLine, EndColumn: at.EndColumn,
		}
		for _, step := range result.Trace {
			finding.Trace = append(finding.Trace, diffgate.Step{Path: step.Path, Line: step.Region.Line, Column: step.Region.Column, Message: step.Message})
		}
		report.Findings = append(report.Findings, finding)
	}
	return report, nil
}
