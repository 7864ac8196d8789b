package cache

import (
	"sync"
	"time"
)

// What an answer is worth in waiting.
const (
	perEntry = 100 * time.Millisecond
	perMiss  = time.Millisecond
	perByte  = time.Second / (1 << 20)
)

// fullPatience is the longest wait with nothing to show for it. Tests shorten it.
var fullPatience = 4 * time.Second

// A patience is the time that a run will still wait for a shared cache. It
// runs down while any request is under way, and answers refund some of it. So
// a quick cache may serve any amount, and a slow or silent one costs seconds,
// which a timeout for each request could not promise.
type patience struct {
	timer *time.Timer

	mu      sync.Mutex
	left    time.Duration // as of since
	since   time.Time
	waiting int
}

func newPatience(exhausted func()) *patience {
	p := &patience{left: fullPatience, timer: time.AfterFunc(time.Hour, exhausted)}
	p.timer.Stop()
	return p
}

// wait counts the time until done is called.
func (p *patience) wait() (done func()) {
	p.update(func() { p.waiting++ })
	return func() {
		p.update(func() {
			if p.waiting--; p.waiting == 0 {
				p.left = min(p.left, fullPatience)
			}
		})
	}
}

// grantFor allows the time to carry some bytes.
func (p *patience) grantFor(size int64) {
	p.update(func() { p.left += time.Duration(max(size, 0)) * perByte })
}

func (p *patience) refund(worth time.Duration) {
	p.update(func() { p.left = max(p.left, min(p.left+worth, fullPatience)) })
}

func (p *patience) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.waiting > 0 {
		p.left -= now.Sub(p.since)
	}
	p.since = now
	change()
	if p.waiting > 0 {
		p.timer.Reset(p.left)
	} else {
		p.timer.Stop()
	}
}
