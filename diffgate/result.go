package diffgate

import (
	"encoding/json"
	"slices"
	"time"
)

// FormatVersion is the version of the JSON form of a [Result].
const FormatVersion = 1

// A Result is the gate's whole answer. Every output is a function of it alone.
type Result struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict,omitempty"` // empty in a shard's part
	FailOn  FailOn  `json:"fail_on"`

	// Complete says that every unit of the head was analysed, so that the new
	// and existing findings together are the whole backlog.
	Complete bool `json:"complete"`

	Base Revision `json:"base"`
	Head Revision `json:"head"`

	// Repository is the web address of the origin remote, if it has one.
	Repository string   `json:"repository,omitempty"`
	Analyzers  []string `json:"analyzers"`
	Variants   []string `json:"variants,omitempty"`

	Findings []Finding  `json:"findings"` // new, fixed, then existing; each by place
	Units    UnitCounts `json:"units"`
	Problems []Problem  `json:"problems"`

	// Coverage is nil in a shard's part, in a run that failed early, and in
	// the results of releases that did not measure it.
	Coverage *Coverage `json:"coverage,omitempty"`

	// Unanalyzed lists the changed source files that belong to no unit.
	Unanalyzed []string `json:"unanalyzed"`

	// Notices tell a reviewer what bears on the verdict without changing it.
	Notices []string `json:"notices"`

	Rules    []Rule    `json:"rules"`    // those that the findings name
	Excerpts []Excerpt `json:"excerpts"` // by path

	// Part is what [Merge] needs from a run of one shard or of chosen variants.
	// Its form is private to a release.
	Part json.RawMessage `json:"part,omitempty"`
}

// A Verdict is the outcome of a run.
type Verdict string

// The verdicts.
const (
	VerdictPass  Verdict = "pass"
	VerdictFail  Verdict = "fail"  // new findings at or above FailOn
	VerdictError Verdict = "error" // the change could not be judged
)

// FailOn is the lowest severity at which a new finding fails the gate, or
// [FailNever].
type FailOn string

// FailNever makes the gate report findings and pass.
const FailNever FailOn = "never"

// Blocks reports whether f is a finding that fails the gate.
func (t FailOn) Blocks(f *Finding) bool {
	return f.State == StateNew && f.Triage == nil && t != FailNever && f.Severity.Rank() >= Severity(t).Rank()
}

// A Revision is one side of the comparison.
type Revision struct {
	// Commit is HEAD for an index or work tree, and empty before the first commit.
	Commit string    `json:"commit"`
	Source Source    `json:"source,omitempty"` // of the head
	Ref    string    `json:"ref,omitempty"`    // the branch or revision, as a user would name it
	Reason string    `json:"reason,omitempty"` // why this base was chosen
	Time   time.Time `json:"time,omitzero"`    // when Commit was committed

	Parent string `json:"parent,omitempty"` // the first parent of Commit

	// Dirty says that an index or work tree differs from Commit, by more than
	// added files that no analyzer reads.
	Dirty bool `json:"dirty,omitempty"`
}

// A Source says where the head's files come from.
type Source string

// The sources of a head.
const (
	SourceCommit   Source = "commit"
	SourceIndex    Source = "index"
	SourceWorktree Source = "worktree"
)

// UnitCounts says how much work a run did. Total and Affected count the
// repository's units; Analyzed and Cached count their results on both sides.
type UnitCounts struct {
	Total    int `json:"total"`
	Affected int `json:"affected"`
	Analyzed int `json:"analyzed"`
	Cached   int `json:"cached"`
}

// A Problem is something that could not be analysed.
type Problem struct {
	Analyzer string   `json:"analyzer"`
	Variant  string   `json:"variant,omitempty"`
	Side     Side     `json:"side"`
	Units    []string `json:"units"` // all that failed this way; empty if the analyzer could not start
	Path     string   `json:"path,omitempty"`
	Line     int      `json:"line,omitempty"`
	Message  string   `json:"message"`
	Command  string   `json:"command,omitempty"` // reproduces it from the repository's root
	Remedy   string   `json:"remedy,omitempty"`

	Blocking    bool `json:"blocking"`              // it makes the verdict an error
	Preexisting bool `json:"preexisting,omitempty"` // the base fails the same way
}

// Position returns "path:line", as far as it is known.
func (p *Problem) Position() string { return position(p.Path, p.Line, 0) }

// A Side is the base or the head.
type Side string

// The two sides.
const (
	SideBase Side = "base"
	SideHead Side = "head"
)

// verdictOf returns the verdict that a result's problems and findings amount to.
func verdictOf(r *Result) Verdict {
	switch {
	case slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Blocking }):
		return VerdictError
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return r.FailOn.Blocks(&f) }):
		return VerdictFail
	}
	return VerdictPass
}

// Count returns the number of findings in a state.
func (r *Result) Count(state State) int {
	n := 0
	for i := range r.Findings {
		if r.Findings[i].State == state {
			n++
		}
	}
	return n
}

// Rule returns the description of f's rule, which may hold only its name.
func (r *Result) Rule(f *Finding) Rule {
	for i := range r.Rules {
		if r.Rules[i].ID == f.Rule && r.Rules[i].Analyzer == f.Analyzer {
			return r.Rules[i]
		}
	}
	return Rule{Analyzer: f.Analyzer, ID: f.Rule}
}
