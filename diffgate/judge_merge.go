package diffgate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/coverage"
	"github.com/diffgate/diffgate/internal/text/sets"
)

// Merge judges the parts that shards and variants of one change wrote. It
// needs git, but no repository. An empty failOn keeps that of the parts.
func Merge(ctx context.Context, parts []*Result, failOn FailOn) (*Result, error) {
	if len(parts) == 0 {
		return nil, errors.New("there is nothing to merge")
	}
	var all []*evidence
	for i, p := range parts {
		e, err := unpack(p.Part)
		if err == nil && i > 0 {
			err = all[0].checkSameChange(e, parts[0], p)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot merge part %d: %w", i+1, err)
		}
		all = append(all, e)
	}
	if err := checkWhole(all); err != nil {
		return nil, err
	}
	merged := join(all)
	merged.Policy.FailOn = cmp.Or(failOn, merged.Policy.FailOn)
	result := &Result{Version: FormatVersion, Base: parts[0].Base, Head: parts[0].Head, Repository: parts[0].Repository}
	if err := merged.Judge(ctx, result); err != nil {
		return nil, err
	}
	fillLists(result)
	return result, nil
}

func (e *evidence) checkSameChange(other *evidence, ours, theirs *Result) error {
	same := func(a, b *comparison) bool { return a.BaseTree == b.BaseTree && a.hasSourcesOf(b) && b.hasSourcesOf(a) }
	if ours.Head.Commit != theirs.Head.Commit || !slices.EqualFunc(e.Comparisons, other.Comparisons, same) {
		return fmt.Errorf("it is from another change than part 1 (%.10s..%.10s, not %.10s..%.10s, or with other uncommitted files): run all jobs on one checkout",
			theirs.Base.Commit, theirs.Head.Commit, ours.Base.Commit, ours.Head.Commit)
	}
	if !reflect.DeepEqual(e.Policy, other.Policy) || !slices.Equal(e.Paths, other.Paths) {
		return errors.New("it was made with other settings than part 1: run all jobs with the same ones")
	}
	return nil
}

// hasSourcesOf reports whether the sources that another part saw changed are
// the same here. Other untracked files, such as earlier parts, may differ.
func (c *comparison) hasSourcesOf(other *comparison) bool {
	for _, name := range other.Sources {
		_, changed := c.files.Names(c.files.Either(name))
		text, kept := c.Texts[SideHead][name]
		if !changed || kept && !bytes.Equal(text, other.Texts[SideHead][name]) {
			return false
		}
	}
	return true
}

// variants names the variants that a part ran. The parts of one name are the
// shards of one run.
func (e *evidence) variants() string {
	var names []string
	for _, t := range e.Comparisons[0].Tallies {
		if t.Variant != "" {
			names = append(names, t.Variant)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " of " + strings.Join(sets.Sorted(names), ", ")
}

// checkWhole sorts the parts and checks that each run has each of its shards once.
func checkWhole(parts []*evidence) error {
	for _, e := range parts {
		e.Shard = cmp.Or(e.Shard, Shard{Index: 1, Count: 1})
	}
	slices.SortStableFunc(parts, func(a, b *evidence) int {
		return cmp.Or(strings.Compare(a.variants(), b.variants()), a.Shard.Index-b.Shard.Index)
	})
	for run := range runsOf(parts, (*evidence).variants) {
		first := run[0]
		for i := range max(first.Shard.Count, len(run)) {
			switch {
			case i < len(run) && run[i].Shard.Count != first.Shard.Count:
				return fmt.Errorf("shards %s and %s%s do not belong together: give all jobs the same N", first.Shard, run[i].Shard, first.variants())
			case i < len(run) && run[i].Shard.Index <= i:
				return fmt.Errorf("shard %s%s is repeated: give each part once", run[i].Shard, first.variants())
			case i >= len(run) || run[i].Shard.Index > i+1:
				return fmt.Errorf("shard %s%s is missing: see whether its job failed", Shard{Index: i + 1, Count: first.Shard.Count}, first.variants())
			case run[i].Comparisons[0].Division != first.Comparisons[0].Division && !run[i].hasError() && !first.hasError():
				return fmt.Errorf("shards %s and %s%s divided the work differently: give all jobs the same flags and build", first.Shard, run[i].Shard, first.variants())
			}
		}
	}
	return nil
}

func (e *evidence) hasError() bool {
	return slices.ContainsFunc(e.Comparisons[0].Tallies, func(t *tally) bool { return t.Error != "" })
}

func join(parts []*evidence) *evidence {
	whole := parts[0]
	proofs := map[string]proof{}
	for _, e := range parts {
		maps.Copy(proofs, e.Proofs)
	}
	whole.Proofs = proofs
	for _, e := range parts[1:] {
		whole.All = whole.All && e.All
		whole.Notices = append(whole.Notices, e.Notices...)
		for i, c := range e.Comparisons {
			whole.Comparisons[i].absorb(c)
		}
	}
	for _, c := range whole.Comparisons {
		c.sortReports()
	}
	return whole
}

func (c *comparison) absorb(other *comparison) {
	c.Sources = sets.Sorted(append(c.Sources, other.Sources...))
	// A file is analysed if any variant holds it.
	c.Unanalyzed = slices.DeleteFunc(c.Unanalyzed, func(name string) bool { return !sets.Has(other.Unanalyzed, name) })
	for _, file := range other.Code {
		if at, isKnown := slices.BinarySearchFunc(c.Code, file.Path, func(f coverage.File, path string) int { return strings.Compare(f.Path, path) }); !isKnown {
			c.Code = slices.Insert(c.Code, at, file)
		}
	}
	c.Reports = append(c.Reports, other.Reports...)
	maps.Copy(c.Rules, other.Rules)
	for _, side := range sides {
		maps.Copy(c.Texts[side], other.Texts[side])
	}
	for _, t := range other.Tallies {
		i := slices.IndexFunc(c.Tallies, func(known *tally) bool { return known.Analyzer == t.Analyzer && known.Variant == t.Variant })
		if i < 0 {
			c.Tallies = append(c.Tallies, t)
			continue
		}
		c.Tallies[i].Analyzed += t.Analyzed
		c.Tallies[i].Cached += t.Cached
		c.Tallies[i].Error = cmp.Or(c.Tallies[i].Error, t.Error)
	}
}

// sortReports gives the reports one order however they were gathered, and
// keeps one report of a unit that several parts analysed.
func (c *comparison) sortReports() {
	compare := func(a, b *unitReport) int {
		return cmp.Or(strings.Compare(a.Analyzer, b.Analyzer), strings.Compare(a.Variant, b.Variant), strings.Compare(a.Unit, b.Unit))
	}
	slices.SortStableFunc(c.Reports, compare)
	c.Reports = slices.CompactFunc(c.Reports, func(a, b *unitReport) bool { return compare(a, b) == 0 })
}
