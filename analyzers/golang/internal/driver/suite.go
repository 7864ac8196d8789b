package driver

import (
	"bytes"
	"flag"
	"reflect"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/analysis/passes/printf"
	"honnef.co/go/tools/analysis/facts/deprecated"
	"honnef.co/go/tools/analysis/facts/nilness"
	"honnef.co/go/tools/analysis/facts/purity"
	"honnef.co/go/tools/staticcheck/sa5012"

	"github.com/diffgate/diffgate/internal/cache"
)

// Needs is what a pass declares about itself. The zero value is right for any
// pass that reads only what its [analysis.Pass] holds.
type Needs struct {
	// Trimmable says that the pass exports the same facts when a dependency
	// has lost its comments, its tables and the function bodies that [trim]
	// drops. One producer of facts that does not say so keeps all of them whole.
	Trimmable bool

	// CommentsWith and WholeWith qualify Trimmable. A file that holds the
	// first text keeps its comments, and a package that holds the second stays whole.
	CommentsWith, WholeWith string

	// Settings stands for whatever decides the pass's facts besides its flags.
	Settings string

	// Disk says what the pass opens by name.
	Disk Disk

	// GoMod says that the pass reads the file that Pass.Module.GoMod names.
	GoMod bool
}

// A Disk says how much of the tree under analysis must lie on disk.
type Disk int

// Each includes the one before.
const (
	NoDisk        Disk = iota
	PackageOnDisk      // a copy of the pass's Files, OtherFiles and IgnoredFiles, which its key covers
	TreeOnDisk
)

// KnownNeeds returns the declarations of the producers that [trim] is written for.
func KnownNeeds(pass *analysis.Analyzer) Needs {
	switch pass {
	case ctrlflow.Analyzer, printf.Analyzer, purity.Analyzer, nilness.Analysis, sa5012.Analyzer:
		return Needs{Trimmable: true}
	case deprecated.Analyzer:
		return Needs{Trimmable: true, CommentsWith: "Deprecated:"}
	}
	return Needs{}
}

// A Suite is what some passes need in all. Its producers of facts run on every
// dependency, so summaries can be exchanged only under equal keys.
type Suite struct {
	Key       string
	Producers []*analysis.Analyzer
	Disk      Disk
	GoMod     bool

	producersUseDisk        bool
	factTypes               []reflect.Type
	needsBodies             bool
	commentsWith, wholeWith []string
}

// NewSuite is SuiteOf with the known needs.
func NewSuite(passes []*analysis.Analyzer) *Suite { return SuiteOf(passes, KnownNeeds) }

// SuiteOf sums up the needs of the passes and of those that they require.
func SuiteOf(passes []*analysis.Analyzer, needsOf func(*analysis.Analyzer) Needs) *Suite {
	s, key := &Suite{}, cache.NewKey("go suite")
	for _, pass := range withRequired(passes) {
		needs := needsOf(pass)
		s.Disk, s.GoMod = max(s.Disk, needs.Disk), s.GoMod || needs.GoMod
		if len(pass.FactTypes) == 0 {
			continue
		}
		s.Producers = append(s.Producers, pass)
		for _, fact := range pass.FactTypes {
			s.factTypes = append(s.factTypes, reflect.TypeOf(fact))
		}
		s.producersUseDisk = s.producersUseDisk || needs.Disk != NoDisk
		s.needsBodies = s.needsBodies || !needs.Trimmable
		s.commentsWith, s.wholeWith = append(s.commentsWith, needs.CommentsWith), append(s.wholeWith, needs.WholeWith)
		key.Add(pass.Name, pass.URL, needs.Settings, strconv.FormatBool(needs.Trimmable))
		pass.Flags.VisitAll(func(f *flag.Flag) { key.Add(f.Name, f.Value.String()) })
	}
	s.Key = key.String()
	return s
}

// DiskForSummary is Disk for a package of which only the summary is wanted.
func (s *Suite) DiskForSummary() Disk {
	if s.Disk == PackageOnDisk && !s.producersUseDisk {
		return NoDisk
	}
	return s.Disk
}

// mayTrim reports whether trimming leaves the summary of these files as it is.
func (s *Suite) mayTrim(files []Source) bool {
	return !s.needsBodies && !slices.ContainsFunc(files, func(file Source) bool { return file.holdsAny(s.wholeWith) })
}

func (s Source) holdsAny(texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return text != "" && bytes.Contains(s.Text, []byte(text)) })
}

// withRequired lists the passes, each after those that it requires.
func withRequired(passes []*analysis.Analyzer) (all []*analysis.Analyzer) {
	seen := map[*analysis.Analyzer]bool{}
	var visit func([]*analysis.Analyzer)
	visit = func(passes []*analysis.Analyzer) {
		for _, pass := range passes {
			if !seen[pass] {
				seen[pass] = true
				visit(pass.Requires)
				all = append(all, pass)
			}
		}
	}
	visit(passes)
	return all
}
