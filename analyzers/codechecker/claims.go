package codechecker

import (
	"context"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
)

// claims record which sources a side is working on, by their own keys.
type claims struct {
	mu   sync.Mutex
	done map[string]chan struct{}
}

// take claims the units that nobody else has. Release them before awaiting the others.
func (c *claims) take(units []*diffgate.Unit) (mine, others []*diffgate.Unit, release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.done == nil {
		c.done = map[string]chan struct{}{}
	}
	done := make(chan struct{})
	for _, unit := range units {
		if key := jobOf(unit).key; c.done[key] != nil {
			others = append(others, unit)
		} else {
			c.done[key], mine = done, append(mine, unit)
		}
	}
	return mine, others, func() { close(done) }
}

func (c *claims) await(ctx context.Context, units []*diffgate.Unit) error {
	for _, unit := range units {
		c.mu.Lock()
		done := c.done[jobOf(unit).key]
		c.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
