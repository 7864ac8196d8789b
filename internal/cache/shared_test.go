package cache

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A plainStore answers GET and PUT from memory, as any file server would.
type plainStore struct {
	*httptest.Server
	entries    sync.Map
	gets, puts atomic.Int32
}

func newPlainStore(t *testing.T) *plainStore {
	s := &plainStore{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			s.puts.Add(1)
			value, _ := io.ReadAll(r.Body)
			s.entries.Store(r.URL.Path, value)
			return
		}
		s.gets.Add(1)
		if value, ok := s.entries.Load(r.URL.Path); ok {
			_, _ = w.Write(value.([]byte))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func pathOf(key string) string { return "/ac/" + string(nameOf(releaseID(), key)) }

// machine returns a cache in a folder, with a shared one behind it.
func machine(t *testing.T, dir, address string) *Cache {
	c := Open(dir)
	if err := c.Share(t.Context(), address, ""); err != nil {
		t.Fatal(err)
	}
	return c
}

func finish(t *testing.T, c *Cache) {
	t.Helper()
	if notice := c.Finish(); notice != "" {
		t.Error(notice)
	}
}

var large = bytes.Repeat([]byte("large"), largestInline)

func TestFreshMachineNeedsFewRequests(t *testing.T) {
	store := newPlainStore(t)
	main := machine(t, t.TempDir(), store.URL)
	for i := range 100 {
		main.Store(fmt.Sprint(i), fmt.Append(nil, i))
	}
	main.Store("empty", nil)
	main.Store("large", large)
	finish(t, main)

	store.gets.Store(0)
	store.puts.Store(0)
	dir := t.TempDir()
	fresh := machine(t, dir, store.URL)
	for i := range 200 {
		if value, ok := fresh.Load(fmt.Sprint(i)); ok != (i < 100) || ok && string(value) != fmt.Sprint(i) {
			t.Errorf("entry %d is %q, %t", i, value, ok)
		}
	}
	_, hasEmpty := fresh.Load("empty")
	if value, _ := fresh.Load("large"); !hasEmpty || !bytes.Equal(value, large) || store.gets.Load() != 2+mostFruitless {
		t.Errorf("the empty entry: %t; the large one has %d bytes; %d requests", hasEmpty, len(value), store.gets.Load())
	}
	if finish(t, fresh); store.puts.Load() != 1 {
		t.Errorf("%d entries were sent, want only the probe", store.puts.Load())
	}
	if _, ok := Open(dir).Load("large"); !ok {
		t.Error("the folder did not keep what was fetched")
	}
}

func TestWarmFolderFillsTheSharedCache(t *testing.T) {
	store, dir := newPlainStore(t), t.TempDir()
	Open(dir).Store("key", []byte("value"))
	main := machine(t, dir, store.URL)
	main.Load("key")
	finish(t, main)
	store.entries.Delete(pathOf(indexKey)) // the index is only a hint
	if value, _ := machine(t, t.TempDir(), store.URL).Load("key"); string(value) != "value" {
		t.Errorf("got %q", value)
	}
}

func TestPrefetchDoesNotBelieveTheIndex(t *testing.T) {
	store := newPlainStore(t)
	store.entries.Store(pathOf("unlisted"), seal(nameOf(releaseID(), "unlisted"), large))
	c := machine(t, t.TempDir(), store.URL)
	for i := range mostFruitless {
		c.Load(fmt.Sprint(i))
	}
	c.Prefetch([]string{"absent", "unlisted"})
	if _, ok := c.Load("unlisted"); !ok {
		t.Error("the entry was not found")
	}
}

func TestDamagedSharedEntryIsAMiss(t *testing.T) {
	store := newPlainStore(t)
	whole := seal(nameOf(releaseID(), "key"), large)
	flipped := bytes.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{{}, whole[:len(whole)-1], flipped, seal(nameOf(releaseID(), "other"), large), []byte("<html>")} {
		store.entries.Store(pathOf("key"), damaged)
		c := machine(t, t.TempDir(), store.URL)
		if _, ok := c.Load("key"); ok || !strings.Contains(c.Finish(), "damaged") {
			t.Errorf("%.40q was read, or there is no notice", damaged)
		}
	}
}

func TestFailingSharedCacheCostsANotice(t *testing.T) {
	defer func(was time.Duration) { fullPatience = was }(fullPatience)
	for want, handler := range map[string]http.HandlerFunc{
		"too slow":             func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"answered 502":         func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"answered 302":         func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
		"could not be reached": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		if fullPatience = time.Minute; want == "too slow" {
			fullPatience = 50 * time.Millisecond
		}
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			_, _ = io.Copy(io.Discard, r.Body) // until then the server does not notice a client that leaves
			handler(w, r)
		}))
		c := machine(t, t.TempDir(), strings.Replace(server.URL, "//", "//me:hunter2@", 1))
		c.Load("a")
		c.Store("b", large)
		_, kept := c.Load("b")
		if notice := c.Finish(); !kept || !strings.Contains(notice, want) || strings.Contains(notice, "hunter2") || requests.Load() > 2 {
			t.Errorf("%s: the folder works: %t; %d requests; %s", want, kept, requests.Load(), notice)
		}
		server.Close()
	}
}

func TestIndexKeepsTheNewestInline(t *testing.T) {
	x := index{}
	for i := range mostInline/largestInline + 1 {
		x[name(fmt.Sprint(i))] = newListing(make([]byte, largestInline), time.Unix(int64(i+1), 0))
	}
	read := decodeIndex(x.encode())
	if !read.includes(x) || read["0"].Inline || !read["1"].Inline {
		t.Errorf("%d of %d listings; the oldest is inline: %t", len(read), len(x), read["0"].Inline)
	}
}

func TestSourceIDNeedsExactSource(t *testing.T) {
	release := func(edit func(*debug.BuildInfo)) string {
		info := &debug.BuildInfo{Path: "cmd", Main: debug.Module{Version: "v1.2.3"}, Deps: []*debug.Module{{Path: "dep", Sum: "h1:a"}}}
		edit(info)
		id, _ := sourceID(info)
		return id
	}
	plain := release(func(*debug.BuildInfo) {})
	if stripped := release(func(i *debug.BuildInfo) { i.Settings = []debug.BuildSetting{{Key: "-trimpath", Value: "true"}} }); plain == "" || stripped != plain {
		t.Errorf("two builds of a release are %q and %q", plain, stripped)
	}
	for name, edit := range map[string]func(*debug.BuildInfo){
		"edited":          func(i *debug.BuildInfo) { i.Main.Version += "+dirty" },
		"unstamped":       func(i *debug.BuildInfo) { i.Main.Version = "(devel)" },
		"replaced module": func(i *debug.BuildInfo) { i.Deps[0].Replace = &debug.Module{} },
	} {
		if id := release(edit); id != "" {
			t.Errorf("%s: the source counts as known", name)
		}
	}
}

func FuzzUnseal(f *testing.F) {
	f.Add(seal("name", []byte("value")))
	f.Add([]byte{stdoutRaw, 0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		if value, err := unseal("name", data); err == nil && string(value) != "value" {
			t.Errorf("a forged entry was read as %q", value)
		}
		// A store may add fields of its own.
		if value, err := unseal("name", append(seal("name", data), data...)); err != nil || !bytes.Equal(value, data) {
			t.Errorf("got %q, %v", value, err)
		}
	})
}
