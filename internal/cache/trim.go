package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DefaultLimit is the size past which the least recently used entries go.
const DefaultLimit = 1 << 30

// sizeFile holds an estimate of the cache's size, which spares most runs a
// walk through it. Concurrent runs may lose each other's additions, so it is
// trusted only for a day after the walk that it started from.
const (
	sizeFile     = "size"
	sizeLifetime = 24 * time.Hour
)

var entryName = regexp.MustCompile(`^([0-9a-f]{40}|[0-9]+\.tmp)$`)

type entry struct {
	path string
	size int64
	used time.Time
}

// Usage returns the number of entries and the bytes that they take.
func (c *Cache) Usage() (count int, size int64) {
	entries, size := c.list()
	return len(entries), size
}

// Clear removes every entry.
func (c *Cache) Clear() error {
	entries, _ := c.list()
	for _, e := range entries {
		if err := os.Remove(e.path); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	_ = os.Remove(filepath.Join(c.dir, sizeFile)) // too high an estimate only costs a walk
	return nil
}

// Trim brings the cache under limit bytes, if this run added to it.
func (c *Cache) Trim(limit int64) {
	if c == nil || c.written.Load() == 0 {
		return
	}
	size, walked := c.estimate()
	if size += c.written.Swap(0); size > limit || time.Since(walked) > sizeLifetime {
		size, walked = c.evict(limit), time.Now()
	}
	record := strconv.FormatInt(size, 10) + " " + strconv.FormatInt(walked.Unix(), 10)
	_ = c.write(filepath.Join(c.dir, sizeFile), strings.NewReader(record)) // else the next run walks
}

func (c *Cache) estimate() (size int64, walked time.Time) {
	record, _ := os.ReadFile(filepath.Join(c.dir, sizeFile))
	sizeText, timeText, _ := strings.Cut(string(record), " ")
	size, _ = strconv.ParseInt(sizeText, 10, 64)
	seconds, _ := strconv.ParseInt(timeText, 10, 64)
	return size, time.Unix(seconds, 0)
}

// evict leaves some room below the limit, so that the next run need not walk.
func (c *Cache) evict(limit int64) (size int64) {
	entries, size := c.list()
	if size <= limit {
		return size
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.used.Compare(b.used) })
	for _, e := range entries {
		if size <= limit-limit/5 {
			break
		}
		if os.Remove(e.path) == nil {
			size -= e.size
		}
	}
	return size
}

func (c *Cache) list() (entries []entry, size int64) {
	_ = filepath.WalkDir(c.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || !entryName.MatchString(d.Name()) {
			return nil // an entry that vanished or cannot be read takes no part
		}
		if info, err := d.Info(); err == nil {
			entries = append(entries, entry{path, onDisk(info.Size()), info.ModTime()})
			size += onDisk(info.Size())
		}
		return nil
	})
	return entries, size
}

// onDisk rounds a size up to whole blocks.
func onDisk(size int64) int64 {
	const block = 4096
	return (size/block + 1) * block
}
