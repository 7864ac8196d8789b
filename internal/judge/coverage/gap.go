package coverage

import "fmt"

// Coverage says how much of a change was really read. It counts the added
// lines of code, which are neither blank nor only a comment, in the files that
// belong to an analyzer of the run.
type Coverage struct {
	Changed  int   `json:"changed"`
	Analyzed int   `json:"analyzed"`
	Gaps     []Gap `json:"gaps"` // by place
}

// A Gap is a run of lines of the head that were not analysed.
type Gap struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"` // inclusive
	Reason  string `json:"reason"`
	Remedy  string `json:"remedy,omitempty"`

	// Blocking says that the gap makes the verdict an error. An analyzer sets
	// it for lines that are built here but that it gave up on; the policy has
	// the last word.
	Blocking bool `json:"blocking,omitempty"`
}

// Position returns "path:line" or "path:line-end".
func (g *Gap) Position() string {
	if g.EndLine > g.Line {
		return fmt.Sprintf("%s:%d-%d", g.Path, g.Line, g.EndLine)
	}
	return fmt.Sprintf("%s:%d", g.Path, g.Line)
}

// Shortfall returns the words that stand beside a verdict, as in "12 of 40
// changed lines were not analysed". They are empty if there is no gap, also
// for the nil coverage of a result that an earlier release wrote.
func (c *Coverage) Shortfall() string {
	switch {
	case c == nil || c.Changed == c.Analyzed:
		return ""
	case c.Changed == 1:
		return "1 of 1 changed line was not analysed"
	case c.Changed-c.Analyzed == 1:
		return fmt.Sprintf("1 of %d changed lines was not analysed", c.Changed)
	}
	return fmt.Sprintf("%d of %d changed lines were not analysed", c.Changed-c.Analyzed, c.Changed)
}

// OnGap says which gaps make the verdict an error.
type OnGap string

// The values of on-gap.
const (
	OnGapAuto  OnGap = "auto" // those in code that is built here, but that no analyzer could read
	OnGapAny   OnGap = "any"
	OnGapNever OnGap = "never"
)
