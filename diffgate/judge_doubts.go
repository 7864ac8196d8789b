package diffgate

import (
	"context"
	"slices"
)

// doubts name the further analysis that it takes to trust a pairing.
type doubts struct {
	// Files hold defects that the change may have touched. A unit that the
	// change does not affect may show that one of them is old.
	Files map[string]bool

	// Distant are the units with a new finding off the added lines, which an
	// unrepeatable analyzer may merely have missed at the base.
	Distant map[*unitReport]bool
}

// Doubts pairs the findings so far and returns what is in doubt.
func (c *comparison) Doubts(ctx context.Context, policy *Policy) (doubts, error) {
	p, err := c.pair(ctx, policy)
	if err != nil {
		return doubts{}, err
	}
	doubts := doubts{Files: map[string]bool{}, Distant: map[*unitReport]bool{}}
	for _, d := range slices.Concat(p.defects[SideBase], p.defects[SideHead]) {
		if !d.settled && !d.identical {
			doubts.Files[d.Path] = true
		}
		if d.State == StateNew && !d.isFailure && !p.files.Head(d.Path).Adds(d.Line) {
			for _, report := range d.reporters {
				doubts.Distant[report] = true
			}
		}
	}
	return doubts, nil
}
