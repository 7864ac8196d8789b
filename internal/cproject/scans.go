package cproject

import (
	"maps"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/directive"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// scans remembers the directives of files by their contents' id. All of a
// repository's lie in one cache entry, so a warm run reads one file.
type scans struct {
	mu      sync.Mutex
	key     string
	earlier map[string]*directive.File // from the cache
	used    map[string]*directive.File
	dirty   bool
}

const storedScans = cache.Table[map[string]*directive.File]("c directives")

func (s *scans) load(pass *diffgate.Pass) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used != nil {
		return
	}
	s.used = map[string]*directive.File{}
	// Any name does that is stable and seldom another repository's.
	files := pass.Head.Files()
	if i := slices.IndexFunc(files, func(file diffgate.File) bool { return Covers(file.Path) }); i >= 0 {
		s.key = files[i].Path
	}
	s.earlier, _ = storedScans.Load(pass, s.key)
}

func (s *scans) store(pass *diffgate.Pass) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.dirty {
		return
	}
	// Other branches and variants keep theirs until those are the larger part.
	all := s.used
	if s.earlier != nil && len(s.earlier) < 2*len(s.used) {
		all = s.earlier
		maps.Copy(all, s.used)
	}
	storedScans.Store(pass, s.key, all)
	s.dirty = false
}

func (s *scans) of(id string, read func() ([]byte, error)) (*directive.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if scan := s.used[id]; scan != nil {
		return scan, nil
	}
	scan := s.earlier[id]
	if scan == nil {
		data, err := read()
		if err != nil {
			return nil, err
		}
		scan, s.dirty = directive.Scan(decode.Text(data)), true
	}
	s.used[id] = scan
	return scan, nil
}
