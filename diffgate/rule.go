package diffgate

// A Rule describes one check of an analyzer.
type Rule struct {
	Analyzer string   `json:"analyzer"` // set by the gate
	ID       string   `json:"id"`
	Severity Severity `json:"severity,omitempty"` // by default
	Summary  string   `json:"summary,omitempty"`  // one line
	Help     string   `json:"help,omitempty"`     // plain text; a blank line parts paragraphs
	URL      string   `json:"url,omitempty"`
	Tags     []string `json:"tags,omitempty"` // such as "security" or "external/cwe/cwe-401"

	// Bad is code that the rule reports and Good is its repair, both in
	// Language ("go", "c", "sh", "yaml").
	Bad      string `json:"bad,omitempty"`
	Good     string `json:"good,omitempty"`
	Language string `json:"language,omitempty"`

	// Optional marks a rule that is off until the configuration enables it.
	Optional bool `json:"optional,omitempty"`

	// PathEnd marks a rule that reports where a path ends, such as a leak at
	// some return, so that its findings drift within their function.
	PathEnd bool `json:"path_end,omitempty"`

	// Measures marks a rule whose message holds a measurement, such as a
	// function's complexity. A finding is old while it was over the limit.
	Measures bool `json:"measures,omitempty"`

	// Unanimous marks a rule that holds only if it fires in every unit and
	// variant that holds the file, as code is unused only if none uses it.
	Unanimous bool `json:"unanimous,omitempty"`

	// WhenCertain names the rule, as analyzer/rule, that reports this defect
	// once the tool is sure of it. Findings of the two pair with each other.
	WhenCertain string `json:"when_certain,omitempty"`

	// YieldsTo lists rules, as analyzer/rule, that report the same defects.
	// Where one of them fires on the same line, its name is the one kept.
	YieldsTo []string `json:"yields_to,omitempty"`
}

// Qualified returns the rule's name as "analyzer/rule".
func (r *Rule) Qualified() string { return r.Analyzer + "/" + r.ID }
