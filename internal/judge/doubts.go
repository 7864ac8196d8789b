package judge

import (
	"context"
	"slices"

	"github.com/diffgate/diffgate/internal/model"
)

// Doubts name the further analysis that it takes to trust a pairing.
type Doubts struct {
	// Files hold defects that the change may have touched. A unit that the
	// change does not affect may show that one of them is old.
	Files map[string]bool

	// Distant are the units with a new finding off the added lines, which an
	// unrepeatable analyzer may merely have missed at the base.
	Distant map[*UnitReport]bool
}

// Doubts pairs the findings so far and returns what is in doubt.
func (c *Comparison) Doubts(ctx context.Context, policy *model.Policy) (Doubts, error) {
	p, err := c.pair(ctx, policy)
	if err != nil {
		return Doubts{}, err
	}
	doubts := Doubts{Files: map[string]bool{}, Distant: map[*UnitReport]bool{}}
	for _, d := range slices.Concat(p.defects[model.SideBase], p.defects[model.SideHead]) {
		if !d.settled && !d.identical {
			doubts.Files[d.Path] = true
		}
		if d.State == model.StateNew && !d.isFailure && !p.files.Head(d.Path).Adds(d.Line) {
			for _, report := range d.reporters {
				doubts.Distant[report] = true
			}
		}
	}
	return doubts, nil
}
