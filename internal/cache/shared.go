package cache

// A shared cache stands behind the folder. What the folder lacks is asked of
// it, and at the end of a run it is given what the run used.
//
// Round trips are the cost, since many callers load one small value after
// another. So whoever fills the cache also keeps an index there, which names
// the recent entries and holds the small ones themselves. With that one
// request a run knows most answers, hit or miss. The index is only a hint: two
// jobs may overwrite each other's, and a store may drop it or what it names.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// mostFruitless is how many times in a row Load asks in vain for entries
	// that the index does not name, before it believes the index.
	mostFruitless = 3

	// refreshAfter is when an entry that is still in use is sent again, in case
	// the store has dropped it.
	refreshAfter = 7 * 24 * time.Hour
)

type shared struct {
	remote    *remote
	salt      string
	index     func() index
	mayFill   func() bool
	fetches   Flights[name, []byte]
	fruitless atomic.Int32

	mu   sync.Mutex
	used map[string]bool // by key, whether this run computed the value
}

// Share puts the HTTP cache at an address behind the folder. Call it before
// the cache is used, and [Cache.Finish] afterwards. The token may be empty.
func (c *Cache) Share(ctx context.Context, address, token string) error {
	r, err := newRemote(ctx, address, token)
	if err != nil || c == nil {
		return err
	}
	s := &shared{remote: r, salt: releaseID(), used: map[string]bool{}}
	s.index = sync.OnceValue(s.fetchIndex)
	// Most tokens only read. One small request says so, while the run works.
	s.mayFill = sync.OnceValue(func() bool { return r.put(nameOf(s.salt, probeKey), nil) == nil })
	go s.mayFill()
	c.shared = s
	return nil
}

// Prefetch brings entries from the shared cache into the folder, many at a
// time, for a caller that is about to load them one by one.
func (c *Cache) Prefetch(keys []string) {
	if c == nil || c.shared == nil {
		return
	}
	var fetching errgroup.Group
	fetching.SetLimit(connections)
	for _, key := range keys {
		if c.has(key) {
			continue
		}
		fetching.Go(func() error {
			if value, ok := c.shared.load(key, true); ok {
				c.storeLocal(key, value)
			}
			return nil
		})
	}
	_ = fetching.Wait() // Finish reports a failure
}

// Finish fills the shared cache, if the token may. It returns a notice if that
// cache failed at any time, and "" otherwise.
func (c *Cache) Finish() (notice string) {
	if c == nil || c.shared == nil {
		return ""
	}
	s := c.shared
	s.fill(c)
	defer s.remote.close()
	if err := s.remote.failure(); err != nil {
		return fmt.Sprintf("the shared cache at %s %v; the verdict does not depend on it", s.remote.host(), err)
	}
	return ""
}

// use notes an entry for the end of the run.
func (s *shared) use(key string, computed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used[key] = s.used[key] || computed
}

// load asks for an entry that the index does not name only if told to insist,
// or while such questions bear fruit.
func (s *shared) load(key string, insist bool) ([]byte, bool) {
	n := nameOf(s.salt, key)
	listing, listed := s.index()[n]
	if listing.Inline {
		return listing.Value, true
	}
	if !listed && !insist && s.fruitless.Load() >= mostFruitless {
		return nil, false
	}
	value, err := s.fetches.Do(n, func() ([]byte, error) {
		value, err := s.remote.get(n)
		if err == nil && !listed {
			s.fruitless.Store(0)
		} else if !listed && !insist {
			s.fruitless.Add(1)
		}
		return value, err
	})
	if err == nil {
		s.fetches.calls.Delete(n) // the folder keeps it; only misses are remembered
	}
	return value, err == nil
}

func (s *shared) fill(c *Cache) {
	s.mu.Lock()
	used := maps.Clone(s.used)
	s.mu.Unlock()
	if !s.mayFill() {
		return
	}
	var (
		known, now = s.index(), time.Now()
		mu         sync.Mutex
		sent       = index{}
		sending    errgroup.Group
	)
	sending.SetLimit(connections)
	for _, key := range slices.Sorted(maps.Keys(used)) {
		n := nameOf(s.salt, key)
		if !used[key] && now.Sub(time.Unix(known[n].Sent, 0)) < refreshAfter {
			continue
		}
		sending.Go(func() error {
			if value, ok := c.loadLocal(key); ok && s.remote.put(n, value) == nil {
				mu.Lock()
				defer mu.Unlock()
				sent[n] = newListing(value, now)
			}
			return nil
		})
	}
	_ = sending.Wait() // the remote keeps the first failure
	s.extendIndex(sent)
}

// extendIndex adds to the index. A plain store has no conditional write, and
// shards end at the same moment, so it waits for as long as a rival's update
// could take and looks whether its own has lasted.
func (s *shared) extendIndex(sent index) {
	const attempts = 4
	for attempt := 0; len(sent) > 0 && attempt < attempts; attempt++ {
		start := time.Now()
		latest := s.fetchIndex()
		if attempt > 0 && latest.includes(sent) {
			return
		}
		maps.Copy(latest, sent)
		if s.remote.put(nameOf(s.salt, indexKey), latest.encode()) != nil {
			return
		}
		time.Sleep(min(2*time.Since(start), time.Second) + 20*time.Millisecond)
	}
}

func (s *shared) fetchIndex() index {
	data, err := s.remote.get(nameOf(s.salt, indexKey))
	if err != nil {
		return index{}
	}
	return decodeIndex(data)
}

var errAbsent = errors.New("no such entry")
