package diffgate

import "github.com/diffgate/diffgate/internal/model"

// The values of [Policy.OnGap].
const (
	OnGapAuto  = model.OnGapAuto
	OnGapAny   = model.OnGapAny
	OnGapNever = model.OnGapNever
)

// The kinds of failure.
const (
	FailureBroken      = model.FailureBroken
	FailureParser      = model.FailureParser
	FailureMissingTool = model.FailureMissingTool
	FailureCrashed     = model.FailureCrashed
	FailureKilled      = model.FailureKilled
	FailureSkipped     = model.FailureSkipped
)

// The kinds of cause, from the closest to the most distant.
const (
	CauseLine       = model.CauseLine
	CauseTrace      = model.CauseTrace
	CauseFunction   = model.CauseFunction
	CauseFile       = model.CauseFile
	CauseDependency = model.CauseDependency
)

// The states of a finding.
const (
	StateNew      = model.StateNew
	StateExisting = model.StateExisting
	StateFixed    = model.StateFixed
)

// The severities, from the highest to the lowest.
const (
	SeverityError   = model.SeverityError
	SeverityWarning = model.SeverityWarning
	SeverityNote    = model.SeverityNote
)

// SeverityOff, in an [Override], drops the findings.
const SeverityOff = model.SeverityOff

// FormatVersion is the version of the JSON form of a [Result].
const FormatVersion = model.FormatVersion

// The verdicts.
const (
	VerdictPass  = model.VerdictPass
	VerdictFail  = model.VerdictFail
	VerdictError = model.VerdictError
)

// FailNever makes the gate report findings and pass.
const FailNever = model.FailNever

// The sources of a head.
const (
	SourceCommit   = model.SourceCommit
	SourceIndex    = model.SourceIndex
	SourceWorktree = model.SourceWorktree
)

// The two sides.
const (
	SideBase = model.SideBase
	SideHead = model.SideHead
)
