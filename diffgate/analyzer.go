package diffgate

import "context"

// An Analyzer cuts a tree into units and finds the defects in them.
//
// The gate calls Units on both sides, keeps the units whose keys differ, and
// passes those that the cache cannot answer to Analyze. Calls for the two
// sides run concurrently.
type Analyzer struct {
	Name string

	// Variant names the configuration, where one analyzer runs in several.
	Variant string

	// Units lists the units of pass.Tree. It runs on every check, so it must
	// be cheap, and it should not need the tool or a folder on disk.
	Units func(ctx context.Context, pass *Pass) ([]*Unit, error)

	// Tool identifies whatever outside the repository decides the findings,
	// such as a program's version, without absolute paths. It is called at
	// most once, and only if a unit is needed. It may be nil.
	Tool func(ctx context.Context, pass *Pass) (string, error)

	// Analyze calls pass.Report once for each unit. It may be called again
	// with the same pass and other units. An error fails all that it has not
	// reported.
	Analyze func(ctx context.Context, pass *Pass, units []*Unit) error

	// Covers reports whether a file is source code that some unit should hold.
	// A changed one that is in no unit's Files is named as not analysed.
	// It may be nil.
	Covers func(path string) bool

	// Describe documents a rule, without running the tool. It may be nil.
	Describe func(id string) Rule

	// Rules lists the rules, for people to browse. It may be nil.
	Rules func(ctx context.Context) ([]Rule, error)

	// Unrepeatable says that two runs on the same input may differ. The base
	// is then analysed again before a change is blamed for a distant finding.
	Unrepeatable bool
}

// A Unit is a piece of work: a package, a translation unit, a script.
type Unit struct {
	// ID names the unit on both sides, usually by its path.
	ID string

	// Key is a hash of every source and setting that could change the unit's
	// findings, its own path included. It holds no absolute path, time or
	// commit.
	Key string

	// Files are the repository's files in which the unit may report findings.
	Files []string

	// Inputs lists other files that the key covers, the closest first, so
	// that a change to one can be named as a cause. It may be nil.
	Inputs func() []string

	// Cost estimates the work, in bytes of source. It is the same on every
	// machine, since shards are cut by it.
	Cost int64

	// Data is the analyzer's own.
	Data any
}

// An Outcome is what the analysis of one unit yields. It holds no absolute
// path of a tree: see [Tree.Rel] and [Tree.Scrub].
type Outcome struct {
	Findings []Finding `json:"findings,omitempty"`

	// Failure is set if the unit was not analysed, or not all of it.
	Failure *Failure `json:"failure,omitempty"`

	// Reused says that the analyzer answered from a finer cache of its own.
	Reused bool `json:"-"`
}

// A Failure is the reason why a unit could not be analysed.
type Failure struct {
	Kind    FailureKind `json:"kind"`
	Path    string      `json:"path,omitempty"`
	Line    int         `json:"line,omitempty"`
	Message string      `json:"message"`           // the tool's first real error, without its place
	Command string      `json:"command,omitempty"` // reproduces it from the repository's root
	Remedy  string      `json:"remedy,omitempty"`
}

// A FailureKind decides what a failure does to the verdict.
type FailureKind string

// The kinds of failure.
const (
	// FailureBroken is code that does not compile, a missing header or a
	// fault of the tool. At the head it always blocks. It is not cached.
	FailureBroken FailureKind = "broken"

	// FailureParser is a limit of the analyzer's own parser. It does not
	// block if the base has the same error.
	FailureParser FailureKind = "parser"

	// FailureKilled is a signal or the time limit. The unit is tried once more.
	FailureKilled FailureKind = "killed"

	// FailureSkipped is a file of a kind that the analyzer cannot read, such
	// as a template. It is named as not analysed and does not block.
	FailureSkipped FailureKind = "skipped"
)
