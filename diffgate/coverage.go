package diffgate

import "github.com/diffgate/diffgate/internal/judge/coverage"

// Coverage says how much of a change was really read: of the Changed lines of
// code so many were Analyzed, and the rest are its Gaps.
type Coverage = coverage.Coverage

// A Gap is a run of lines of the head that were not analysed, from Line to
// EndLine of Path, with a Reason and perhaps a Remedy.
type Gap = coverage.Gap

// OnGap says which gaps make the verdict an error.
type OnGap = coverage.OnGap

// The values of [Policy.OnGap].
const (
	OnGapAuto  = coverage.OnGapAuto // those in code that is built here, but that no analyzer could read
	OnGapAny   = coverage.OnGapAny
	OnGapNever = coverage.OnGapNever
)
