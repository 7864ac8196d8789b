package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

func TestCacheMovesBetweenFolders(t *testing.T) {
	dir := t.TempDir()
	Open(filepath.Join(dir, "here")).Store("key", []byte("value"))
	if err := os.Rename(filepath.Join(dir, "here"), filepath.Join(dir, "there")); err != nil {
		t.Fatal(err)
	}
	if value, ok := Open(filepath.Join(dir, "there")).Load("key"); !ok || string(value) != "value" {
		t.Errorf("got %q, %t", value, ok)
	}
}

func TestDamagedEntryIsAMiss(t *testing.T) {
	c := Open(t.TempDir())
	c.Store("key", []byte("value"))
	c.Store("other", []byte("value"))
	whole, _ := os.ReadFile(c.path("key"))
	misplaced, _ := os.ReadFile(c.path("other"))
	for _, damaged := range [][]byte{nil, whole[:4], whole[:len(whole)-1], bytes.ReplaceAll(whole, []byte("val"), []byte("vel")), misplaced, make([]byte, len(whole))} {
		if err := os.WriteFile(c.path("key"), damaged, 0o644); err != nil {
			t.Fatal(err)
		}
		if value, ok := c.Load("key"); ok {
			t.Errorf("%q was read as %q", damaged, value)
		}
	}
}

func TestUnwritableCacheKeepsNothing(t *testing.T) {
	c := Open(filepath.Join(os.DevNull, "cache"))
	c.Store("key", []byte("value"))
	if _, ok := c.Load("key"); ok || c.WriteError() == nil {
		t.Errorf("found: %t, error: %v", ok, c.WriteError())
	}
}

func TestConcurrentWritersNeverShowHalfAValue(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for writer := range byte(8) {
		runs.Go(func() {
			c := Open(dir)
			for range 20 {
				c.Store("key", bytes.Repeat([]byte{writer}, 50_000))
				if value, ok := c.Load("key"); !ok || bytes.Count(value, value[:1]) != 50_000 {
					t.Errorf("a torn or missing value of %d bytes", len(value))
				}
			}
		})
	}
	runs.Wait()
}

func TestTrimKeepsTheRecentlyUsedAndWhatIsNotOurs(t *testing.T) {
	dir := t.TempDir()
	c := Open(dir)
	for i := range 50 {
		c.Store(strconv.Itoa(i), []byte("value"))
		long := time.Now().Add(time.Duration(i-100) * time.Hour)
		if err := os.Chtimes(c.path(strconv.Itoa(i)), long, long); err != nil {
			t.Fatal(err)
		}
	}
	notes := filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(notes, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	c.Load("0")
	const limit = 20 * 4096
	c.Trim(limit)
	_, hasUsed := c.Load("0")
	_, hasOld := c.Load("1")
	if _, size := c.Usage(); size > limit || !hasUsed || hasOld {
		t.Errorf("%d bytes are left; the used entry: %t, the oldest: %t", size, hasUsed, hasOld)
	}
	if err := c.Clear(); err != nil {
		t.Fatal(err)
	}
	if count, _ := c.Usage(); count != 0 {
		t.Errorf("%d entries after Clear", count)
	}
	if _, err := os.Stat(notes); err != nil {
		t.Error(err)
	}
}

func TestKeysTellInputsApart(t *testing.T) {
	seen := map[string]bool{}
	for _, key := range []*Key{
		NewKey("k").Add("a", "b", "c"), NewKey("k").Add("a", "bc"), NewKey("k").Add("ab", "c"),
		NewKey("k").Add("a", "b").Add("c"), NewKey("k").Add("a", "b", "c", ""),
	} {
		seen[key.String()] = true
	}
	if len(seen) != 5 {
		t.Errorf("only %d keys differ", len(seen))
	}
}
