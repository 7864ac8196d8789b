package diffgate

import "context"

// An Analyzer cuts a tree into units and finds the defects in them.
//
// The gate calls Units on both sides, keeps the units whose keys differ, and
// passes those that the cache cannot answer to Analyze. Calls for the two
// sides run concurrently. To prove causes and fixes it then does the same with
// further trees, each of which is given as a base.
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
	// The added lines of one that is in no unit's Files are a gap.
	// If it is nil, the analyzer is not trusted to know which lines it read,
	// and its units count only for files that no other analyzer covers.
	Covers func(path string) bool

	// WhyUnread says why no unit of the head holds a file that Covers names,
	// and what would change that. It may be nil.
	WhyUnread func(ctx context.Context, pass *Pass, path string) (reason, remedy string)

	// Tolerant says that the analyzer accepts any text. That it has read a
	// line does not show that the line was understood, so it closes no gap.
	Tolerant bool

	// IsConfig reports whether a file sets the analyzer's rules. Every tree
	// that the analyzer is given has the head's version of such files, and a
	// change to one gets a notice. It may be nil.
	IsConfig func(path string) bool

	// Describe documents a rule, without running the tool. It may be nil.
	Describe func(id string) Rule

	// Rules lists the rules, for people to browse. It may be nil.
	Rules func(ctx context.Context) ([]Rule, error)

	// ReadyMade says that the findings were made beforehand for the two sides.
	// No other tree can be analysed, so causes stay guesses and no fix is offered.
	ReadyMade bool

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

	// Skips returns the lines of one of Files that the unit's configuration
	// leaves out, such as those under an #ifdef that it does not set. It is
	// asked at the head about changed files, until some unit has read all of
	// their added lines. It may be nil.
	Skips func(ctx context.Context, path string) []Gap

	// Speculative marks a configuration that the analyzer guessed in order to
	// reach changed lines. If it fails they stay a gap, but nothing blocks.
	Speculative bool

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

	// Gaps are lines of the unit's files that the tool passed over.
	Gaps []Gap `json:"gaps,omitempty"`

	// Notices go into the result if the unit is affected and of the head.
	Notices []string `json:"notices,omitempty"`

	// Reused says that the analyzer answered from a finer cache of its own.
	Reused bool `json:"-"`
}
