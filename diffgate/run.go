package diffgate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/diffgate/diffgate/internal/cache"
)

// Options say what [Check] compares and how.
type Options struct {
	Dir string // a folder in the repository; by default the current one

	// The head is the work tree, unless Head names a commit or Staged is set.
	// The base is the merge base with Base, which is detected if empty.
	Base, Head string
	Staged     bool

	// Configure, if set, is called as soon as the trees are known. It may read
	// settings from them and set the fields below.
	Configure func(base, head *Tree, options *Options) error

	Analyzers []*Analyzer
	Policy    Policy

	// ConfigFiles are files whose change deserves a notice, besides those
	// that the analyzers declare.
	ConfigFiles []string

	// Notices are added to the result's.
	Notices []string

	// Paths limit the verdict to the findings and lines in these files and
	// folders, which count from the repository's root. None means all.
	Paths []string

	// ProofTime bounds what a failing change spends on proving causes and
	// checking fixes: by default 30 seconds, and nothing if it is negative.
	ProofTime time.Duration

	// Judged, if set, is called before that work starts, with a result whose
	// verdict is final. It must not keep the result.
	Judged func(*Result)

	All       bool  // analyse every unit of the head, not only the affected ones
	Shard     Shard // do only a share of the work, and give no verdict
	Mergeable bool  // keep in the result what Merge needs, as a shard does

	CacheDir   string        // none means no cache
	CacheLimit int64         // in bytes; by default 1 GiB
	CacheURL   string        // of a shared cache behind the folder, in Bazel's HTTP protocol; it needs CacheDir
	CacheToken string        // is sent to it as a bearer token
	Jobs       int           // by default the number of processors
	Timeout    time.Duration // for one tool on one unit; by default 15 minutes

	Logf     func(format string, args ...any) // gets why and how long; may be nil
	Progress func(done, total int)            // counts units' results; may be nil
}

func (o *Options) complete() error {
	o.Policy.FailOn = cmp.Or(o.Policy.FailOn, FailOn(SeverityWarning))
	o.CacheLimit = cmp.Or(o.CacheLimit, cache.DefaultLimit)
	o.Jobs = cmp.Or(max(o.Jobs, 0), runtime.GOMAXPROCS(0))
	o.ProofTime = cmp.Or(o.ProofTime, defaultProofTime)
	o.Timeout = cmp.Or(o.Timeout, 15*time.Minute)
	if o.Policy.FailOn != FailNever && Severity(o.Policy.FailOn).Rank() == 0 {
		return fmt.Errorf("cannot fail on %q: use error, warning, note or never", o.Policy.FailOn)
	}
	if !slices.Contains([]OnGap{"", OnGapAuto, OnGapAny, OnGapNever}, o.Policy.OnGap) {
		return fmt.Errorf("on-gap cannot be %q: use auto, any or never", o.Policy.OnGap)
	}
	if o.Shard != (Shard{}) && (o.Shard.Index < 1 || o.Shard.Index > o.Shard.Count) {
		return fmt.Errorf("there is no shard %s: shards count from 1/N to N/N", o.Shard)
	}
	seen := map[[2]string]bool{}
	for _, a := range o.Analyzers {
		if a.Name == "" || a.Units == nil || a.Analyze == nil {
			return errors.New("an analyzer needs a Name, Units and Analyze")
		}
		if seen[[2]string{a.Name, a.Variant}] {
			return fmt.Errorf("two analyzers are named %q: rename one", a.Name)
		}
		seen[[2]string{a.Name, a.Variant}] = true
	}
	return nil
}

// Check judges a change. What an analyzer cannot do is a problem of the
// result; an error means that there is no result at all.
func Check(ctx context.Context, options Options) (*Result, error) {
	s, err := openSession(ctx, &options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	e, err := s.gather(ctx)
	if err != nil {
		return nil, err
	}
	result, err := s.judge(ctx, e)
	if err != nil {
		return nil, err
	}
	for pair := range e.Comparisons[0].Pairs() {
		s.logf("paired %s", pair)
	}
	// A run that could not judge has more pressing things to say.
	var cases []*trialCase
	if result.Verdict != VerdictError {
		cases, err = s.openCases(ctx, e)
	}
	if len(cases) > 0 && err == nil {
		if s.Judged != nil && result.Verdict != "" {
			s.Judged(result)
		}
		s.prove(ctx, e, cases)
		result, err = s.judge(ctx, e)
	}
	if notice := s.cache.Finish(); notice != "" && err == nil {
		result.Notices = append(result.Notices, notice)
	}
	if err == nil && (options.Mergeable || options.Shard != Shard{}) {
		result.Part, err = e.Pack()
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return result, nil
}

// judge returns the result of the evidence, which for a shard has no verdict.
func (s *session) judge(ctx context.Context, e *evidence) (_ *Result, err error) {
	result := s.describe(ctx, e.Comparisons[0].Sources)
	if s.Shard == (Shard{}) {
		defer s.time("pairing")()
		err = e.Judge(ctx, result)
	} else {
		result.FailOn, result.Units = e.Policy.FailOn, e.Counts()
	}
	fillLists(result)
	return result, err
}

// Work is what one analyzer would do in a check.
type Work struct {
	Analyzer *Analyzer
	Pass     *Pass   // of the head
	Units    []*Unit // of the head
	Affected int     // how many units of either side the change affects
	Err      error   // why the units cannot be listed
}

// Plan shows visit the work of each analyzer, without doing it. The work is
// valid only during the call.
func Plan(ctx context.Context, options Options, visit func(Work)) error {
	s, err := openSession(ctx, &options)
	if err != nil {
		return err
	}
	defer s.close()
	for _, a := range options.Analyzers {
		t := s.newTask(ctx, a, s.bases[0])
		t.list(ctx)
		visit(Work{Analyzer: a, Pass: t.head.pass, Units: t.head.units, Affected: t.tally.Affected, Err: t.head.err})
	}
	return ctx.Err()
}
