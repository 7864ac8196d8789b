package diffgate

import (
	"slices"

	"github.com/diffgate/diffgate/internal/text/glob"
)

// A Policy says which findings count and what fails the gate. It is the same
// for both sides. The zero value is the default.
type Policy struct {
	FailOn FailOn `json:"fail_on,omitempty"` // by default a warning

	// FailOnAnyFailure makes a limit of an analyzer's parser block even when
	// the base has it too.
	FailOnAnyFailure bool `json:"fail_on_any_failure,omitempty"`

	OnGap OnGap `json:"on_gap,omitempty"` // by default auto

	// Exclude holds patterns of files that hold no units and no findings.
	// In them "**" matches any folders, and a folder stands for its contents.
	Exclude []string `json:"exclude,omitempty"`

	Overrides []Override `json:"overrides,omitempty"` // later ones win

	ReportGenerated bool `json:"report_generated,omitempty"` // findings in generated and ignored files
	ReportVendored  bool `json:"report_vendored,omitempty"`  // findings in vendor/ and submodules
}

// An Override sets the severity of some rules in some files.
type Override struct {
	Match    string   `json:"match"`           // "analyzer/rule" or "rule"; "*" matches any text
	Paths    []string `json:"paths,omitempty"` // patterns as in Exclude; none means everywhere
	Severity Severity `json:"severity"`        // or SeverityOff
}

// SeverityOff, in an [Override], drops the findings.
const SeverityOff Severity = "off"

// severityUnder returns the severity that a policy gives a finding.
func severityUnder(p *Policy, f *Finding) Severity {
	for _, o := range slices.Backward(p.Overrides) {
		if glob.MatchRule(o.Match, f.Analyzer, f.Rule) && (len(o.Paths) == 0 || matchesPath(o.Paths, f.Path)) {
			return o.Severity
		}
	}
	if f.Severity.Rank() == 0 {
		return SeverityWarning
	}
	return f.Severity
}

func matchesPath(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.MatchPath(pattern, path) })
}
