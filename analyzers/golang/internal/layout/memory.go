package layout

import (
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/cache"
)

// A Memory is what the trees of one repository share, so that a warm run reads
// no source to find its units, and a further tree costs little more than its
// differences. It is safe for concurrent use.
type Memory struct {
	store cache.Store
	name  string

	mu      sync.Mutex
	headers map[string]*header // by object id, all in one cache entry
	used    int                // how many of them
	unsaved int
	folders map[folderID]*Folder // the first of each
}

type folderID struct {
	dir    string
	choice Choice
}

const storedHeaders = cache.Table[map[string]*header]("go headers")

// Recall returns what is kept for the repository that name stands for.
func Recall(store cache.Store, name string) *Memory {
	m := &Memory{store: store, name: name, folders: map[folderID]*Folder{}}
	if m.headers, _ = storedHeaders.Load(store, name); m.headers == nil {
		m.headers = map[string]*header{}
	}
	return m
}

func (m *Memory) header(file File, read func(File) ([]byte, error)) (*header, error) {
	id, parse := file.ID, parseGo
	if !strings.HasSuffix(file.Name, ".go") {
		id, parse = "other "+id, parseOther
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	found := m.headers[id]
	if found == nil {
		text, err := read(file)
		if err != nil {
			return nil, err
		}
		found = parse(text)
		m.headers[id] = found
		m.unsaved++
	}
	if !found.isUsed {
		found.isUsed = true
		m.used++
	}
	return found, nil
}

// Save stores the headers in use, and as many again for other branches.
func (m *Memory) Save() {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Reading a file again costs about as much as storing a hundred headers.
	if m.unsaved*100 <= m.used {
		return
	}
	m.unsaved = 0
	kept, spare := make(map[string]*header, len(m.headers)), m.used+100
	for id, h := range m.headers {
		if !h.isUsed {
			spare--
		}
		if h.isUsed || spare >= 0 {
			kept[id] = h
		}
	}
	storedHeaders.Store(m.store, m.name, kept)
}

// folder returns a folder that another tree made from the same files, or nil.
func (m *Memory) folder(id folderID, files []File) *Folder {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f := m.folders[id]; f != nil && slices.Equal(f.listed, files) {
		return f
	}
	return nil
}

// keep offers a complete folder to other trees, unless it depends on files elsewhere.
func (m *Memory) keep(id folderID, f *Folder) {
	if f.Cgo || f.Failure != nil || f.TestFailure != nil || len(f.Embedded)+len(f.TestEmbedded) > 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.folders[id] == nil {
		m.folders[id] = f
	}
}
