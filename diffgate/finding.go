package diffgate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/diffgate/diffgate/internal/judge/cause"
)

// A Finding is one defect that an analyzer reports.
//
// An analyzer fills in the fields down to Trace; the gate adds the rest.
type Finding struct {
	Analyzer string   `json:"analyzer"` // set by the gate
	Rule     string   `json:"rule"`     // the tool's own name for the check
	Severity Severity `json:"severity"`

	// Path is relative to the repository's root, with forward slashes.
	// A fixed finding is placed in the base, any other in the head.
	Path      string `json:"path"`
	Line      int    `json:"line"`                 // from 1
	Column    int    `json:"column"`               // in bytes, from 1; 0 if unknown
	EndLine   int    `json:"end_line,omitempty"`   // 0 if unknown
	EndColumn int    `json:"end_column,omitempty"` // exclusive; 0 if unknown
	Message   string `json:"message"`

	// Function names the enclosing function, job or step. Left empty, it is
	// read from the source.
	Function string `json:"function,omitempty"`

	// Linter is golangci-lint's name for the source of a Go finding.
	Linter string `json:"linter,omitempty"`

	// Subject is what the finding is about, such as the variable that leaks
	// or the function whose error is dropped, if the tool says so.
	Subject string `json:"subject,omitempty"`

	// Possible says that the tool only suspects the defect. One that a change
	// makes certain is new.
	Possible bool `json:"possible,omitempty"`

	// Generated asks that the finding count even in a generated file, because
	// the analyzer's own configuration says so.
	Generated bool `json:"generated,omitempty"`

	// Fixes are alternative repairs, the best first.
	Fixes []Fix `json:"fixes,omitempty"`

	// Trace is the analyzer's path to the defect, first step first.
	Trace []Step `json:"trace"`

	State State `json:"state"`

	// Suppressed says of a fixed finding that the change only silences it.
	Suppressed bool `json:"suppressed,omitempty"`

	// Fingerprint is unique in one tree and survives edits to other lines.
	Fingerprint string `json:"fingerprint"`

	// LineHash is the primaryLocationLineHash by which GitHub tracks an alert.
	LineHash string `json:"line_hash,omitempty"`

	Cause    *Cause    `json:"cause,omitempty"`    // of a new finding
	Previous *Previous `json:"previous,omitempty"` // of an existing finding that moved or changed its fingerprint
	Variants []string  `json:"variants,omitempty"` // the named configurations that have it
	Also     []string  `json:"also,omitempty"`     // other rules that report it, as analyzer/rule
	Triage   *Triage   `json:"triage,omitempty"`   // of a new finding that the service excuses
}

// A Triage is a person's decision that a finding does not fail the gate.
type Triage struct {
	Status string    `json:"status"` // "false-positive" or "accepted"
	Reason string    `json:"reason"`
	By     string    `json:"by,omitempty"`
	Time   time.Time `json:"time,omitzero"`
}

// A Step is one event on the path to a defect.
type Step struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

// A Cause is the changed place that is to blame for a new finding.
type Cause struct {
	Path string `json:"path"`

	// Line is a line of the head: an added one, or the one after a deletion.
	// It is 0 when the file was deleted or has no lines to show.
	Line int       `json:"line"`
	Kind CauseKind `json:"kind,omitempty"`

	// Proven says that the finding lies on an added line, or goes when the
	// hunks here and at Also are taken back. Any other cause is a guess.
	Proven bool `json:"proven"`

	// Also lists the further places of a cause that has several. It is a
	// pointer so that causes stay comparable: read it through Places.
	Also *[]Place `json:"also,omitempty"`
}

// A Place is a further place of a [Cause], with a Path and a Line as there.
type Place = cause.Place

// Places returns all the places of the cause, its own first.
func (c *Cause) Places() []Place {
	places := []Place{{Path: c.Path, Line: c.Line}}
	if c.Also != nil {
		places = append(places, *c.Also...)
	}
	return places
}

// A CauseKind says how a cause relates to its finding.
type CauseKind string

// The kinds of cause, from the closest to the most distant.
const (
	CauseLine       CauseKind = "line"       // the finding lies on a changed line
	CauseTrace      CauseKind = "trace"      // a step of its trace changed
	CauseFunction   CauseKind = "function"   // its function changed
	CauseFile       CauseKind = "file"       // its file changed
	CauseDependency CauseKind = "dependency" // another input of its unit changed
)

// Previous is what an existing finding was in the base.
type Previous struct {
	Path        string `json:"path"`
	Line        int    `json:"line"`
	Fingerprint string `json:"fingerprint"`
}

// A State says what the change did to a finding.
type State string

// The states of a finding.
const (
	StateNew      State = "new"
	StateExisting State = "existing"
	StateFixed    State = "fixed"
)

// A Severity says how much a finding matters.
type Severity string

// The severities, from the highest to the lowest.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// Rank orders severities: the more severe, the higher. An unknown one is 0.
func (s Severity) Rank() int {
	switch s {
	case SeverityError:
		return 3
	case SeverityWarning:
		return 2
	case SeverityNote:
		return 1
	}
	return 0
}

// QualifiedRule returns the finding's rule as "analyzer/rule".
func (f *Finding) QualifiedRule() string { return f.Analyzer + "/" + f.Rule }

// Position returns "path:line:column", without the parts that are unknown.
func (f *Finding) Position() string { return position(f.Path, f.Line, f.Column) }

// String returns "path:line", or the path alone if no line is known.
func (c *Cause) String() string { return position(c.Path, c.Line, 0) }

// position returns "path:line:column", without the parts that are 0.
func position(path string, line, column int) string {
	switch {
	case line <= 0:
		return path
	case column <= 0:
		return fmt.Sprintf("%s:%d", path, line)
	}
	return fmt.Sprintf("%s:%d:%d", path, line, column)
}

// compareFindings is the one order in which findings are paired and shown.
func compareFindings(a, b *Finding) int {
	return cmp.Or(
		cmp.Compare(a.Path, b.Path),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Analyzer, b.Analyzer),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Message, b.Message),
	)
}
