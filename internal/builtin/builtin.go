// Package builtin wires the analyzers that come with diffgate. Each has a
// descriptor in a file of its own and a line in [All]. Nothing else in the gate
// knows an analyzer's name.
package builtin

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/config"
	"github.com/diffgate/diffgate/internal/cproject"
)

// All lists the built-in analyzers, of each language the quickest first.
var All = []*Descriptor{
	goAnalyzer,
	cAnalyzer,
	clangFormatAnalyzer,
	cppcheckAnalyzer,
	compilerAnalyzer,
	clangTidyAnalyzer,
	codeCheckerAnalyzer,
	ciAnalyzer,
}

// A Descriptor is all that the gate knows of a built-in analyzer.
type Descriptor struct {
	Name string

	// Settings are its sections of the configuration, the outermost first.
	// It runs once for each variant that names the first.
	Settings []config.Section

	// IsDefault reports whether it runs when no analyzers are named.
	IsDefault func(*Setup) bool

	// New makes the analyzer. It must be cheap.
	New func(*Setup) *diffgate.Analyzer

	// Programs lists what it runs, by Debian's names, for the Action to
	// install. LLVM's take the suffix, such as "-19". It is nil for an analyzer
	// that needs no installing.
	Programs func(llvmSuffix string) []string

	// Propose is its part of diffgate init. It may be nil.
	Propose func(*Proposal) error

	// Diagnose is its part of diffgate doctor, beyond whether its tool is
	// there, which toolErr tells. It may be nil.
	Diagnose func(ctx context.Context, setup *Setup, work diffgate.Work, toolErr error) []Check
}

// A Setup is what the analyzers of one variant are made from.
type Setup struct {
	Variant  string // empty for the file's own settings
	Sections config.Sections
	Rules    []config.Rule
	Passes   []*analysis.Analyzer // of a team's own binary

	// Head is nil, and Files empty, when analyzers are made only for their rules.
	Head  *diffgate.Tree
	Files []diffgate.File // those of the head that may hold units

	// Asked lists the analyzers that the user named. It is nil for the defaults.
	Asked []string

	// HasVariants says that the user has chosen the configurations to judge,
	// by variants or --variant, so that analyzers look for no others.
	HasVariants bool

	// Shared by the C analyzers.
	project     *cproject.Project
	buildChecks cache.Flights[string, []Check]
}

// A Proposal is the configuration that diffgate init is putting together.
type Proposal struct {
	config.Sections
	Head  *diffgate.Tree
	Files []diffgate.File // the project's own

	Context context.Context
	Notef   func(format string, args ...any) // tells the user at once
}

// A Check is one line of diffgate doctor.
type Check struct {
	Status  Status
	Subject string // by default the analyzer
	Text    string
}

// A Status says how a check came out.
type Status string

// The statuses. Only Missing makes doctor fail.
const (
	OK      Status = "ok"
	Idle    Status = "idle"
	Warning Status = "warning"
	Missing Status = "missing"
)

// Find returns the descriptor of a name, or nil.
func Find(name string) *Descriptor {
	if i := slices.IndexFunc(All, func(d *Descriptor) bool { return d.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}

// Schema returns the sections that the configuration may have.
func Schema() (schema config.Schema) {
	for _, d := range All {
		schema = append(schema, d.Settings...)
	}
	return append(schema, toolsSection)
}

// isVariedBy reports whether a variant with these sections of its own changes
// the analyzer's settings.
func (d *Descriptor) isVariedBy(own config.Sections) bool {
	if len(d.Settings) == 0 {
		return false
	}
	outermost, _, _ := strings.Cut(d.Settings[0].Key, ".")
	return own.Has(outermost)
}

func paths(files []diffgate.File) (names []string) {
	for _, file := range files {
		names = append(names, file.Path)
	}
	return names
}
