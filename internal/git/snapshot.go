package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/internal/tool"
)

const (
	modeRegular    = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"

	maxLinkHops = 40
)

// An Entry is a file of a snapshot.
type Entry struct {
	Path      string
	ID        string
	Size      int64
	Submodule bool
	Ignored   bool

	mode string
	repo *Repo   // whose objects hold it
	data *string // the contents, if git has no object of them
}

// IsLink reports whether the entry is a symbolic link.
func (e *Entry) IsLink() bool { return e.mode == modeLink }

// A Snapshot is the files of a commit, the index or the work tree, with those
// of its submodules. Its methods may be called concurrently.
type Snapshot struct {
	Tree    string  // the id of its tree object
	Entries []Entry // sorted by path

	// Skipped lists untracked files that were too large to take in.
	Skipped []string

	repo       *Repo
	submodules map[string]*Snapshot // by path; nil for one that is not checked out
	links      map[string]*Entry
	inWorktree bool // it was taken from a complete work tree
	isDerived  bool // Tree is only what it was made from
	layout     layout
}

// Commit returns the snapshot of a commit, or an empty one for "".
func (r *Repo) Commit(ctx context.Context, commit string) (*Snapshot, error) {
	if commit == "" {
		return &Snapshot{Tree: r.emptyTree(), repo: r}, nil
	}
	tree, err := r.TreeOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	return r.snapshot(ctx, tree, (*Repo).submoduleCommit)
}

// TreeOf returns the id of a commit's tree, or of the empty tree for "".
func (r *Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return r.emptyTree(), nil
	}
	info, err := r.Describe(commit)
	return info.Tree, cmp.Or(err, ctx.Err())
}

func (r *Repo) emptyTree() string {
	if r.sha256 {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// snapshot lists a tree, and each submodule as ofSubmodule sees it.
func (r *Repo) snapshot(ctx context.Context, tree string, ofSubmodule func(*Repo, context.Context, string) (*Snapshot, error)) (*Snapshot, error) {
	r.fetchPromised(ctx, tree)
	out, err := run(r.command(ctx, nil, "ls-tree", "-r", "-z", "-l", "--full-tree", tree), nil)
	if err != nil {
		return nil, err
	}
	lines := records(out)
	s := &Snapshot{Tree: tree, Entries: make([]Entry, 0, len(lines)), repo: r, submodules: map[string]*Snapshot{}, links: map[string]*Entry{}}
	for _, line := range lines {
		entry, err := r.parseEntry(line)
		if err != nil {
			return nil, err
		}
		if entry.mode != modeSubmodule {
			s.Entries = append(s.Entries, entry)
			continue
		}
		s.submodules[entry.Path] = nil
		if sub := r.submodule(ctx, entry.Path); sub != nil {
			inner, err := ofSubmodule(sub, ctx, entry.ID)
			if err != nil {
				return nil, fmt.Errorf("submodule %s: %w", entry.Path, err)
			}
			s.addSubmodule(entry.Path, inner)
		}
	}
	slices.SortFunc(s.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	s.indexLinks()
	return s, nil
}

func (s *Snapshot) indexLinks() {
	for i := range s.Entries {
		if s.Entries[i].IsLink() {
			s.links[s.Entries[i].Path] = &s.Entries[i]
		}
	}
}

// parseEntry reads "mode type id size\tpath".
func (r *Repo) parseEntry(line string) (Entry, error) {
	meta, name, _ := strings.Cut(line, "\t")
	mode, meta, _ := strings.Cut(meta, " ")
	_, meta, _ = strings.Cut(meta, " ")
	id, sizeText, _ := strings.Cut(meta, " ")
	size, err := strconv.ParseInt(strings.TrimSpace(sizeText), 10, 64)
	if err != nil && mode != modeSubmodule {
		return Entry{}, fmt.Errorf("git lacks the contents of %q: fetch them, or check the repository with git fsck", name)
	}
	return Entry{Path: name, ID: id, Size: size, mode: mode, repo: r}, nil
}

func (s *Snapshot) addSubmodule(dir string, inner *Snapshot) {
	s.submodules[dir] = inner
	for _, entry := range inner.Entries {
		entry.Path, entry.Submodule = dir+"/"+entry.Path, true
		s.Entries = append(s.Entries, entry)
	}
}

// submodule opens the submodule at dir, or returns nil if it is not checked out.
func (r *Repo) submodule(ctx context.Context, dir string) *Repo {
	r.mu.Lock()
	defer r.mu.Unlock()
	sub, known := r.submodules[dir]
	if !known {
		root := filepath.Join(r.Root, dir)
		gitDir := filepath.Join(root, ".git")
		if _, err := os.Lstat(gitDir); err != nil {
			// A submodule that the change removed leaves its objects here.
			root, gitDir = r.Root, filepath.Join(r.gitDir, "modules", dir)
		}
		if _, err := os.Lstat(gitDir); err == nil && filepath.IsLocal(dir) {
			sub, _ = r.access.open(ctx, root, append(tool.Environ(), "GIT_DIR="+gitDir, "GIT_WORK_TREE="+root))
		}
		r.submodules[dir] = sub
	}
	return sub
}

func (r *Repo) submoduleCommit(ctx context.Context, commit string) (*Snapshot, error) {
	if err := r.Obtain(ctx, commit); err != nil {
		return nil, err
	}
	return r.Commit(ctx, commit)
}

// Root returns the work tree of the snapshot's repository.
func (s *Snapshot) Root() string { return s.repo.Root }

// TempDir makes a folder that is removed when the repository is closed.
func (s *Snapshot) TempDir() (string, error) { return s.repo.TempDir() }

// InSubmodule reports whether a path lies in a submodule.
func (s *Snapshot) InSubmodule(name string) bool {
	for dir := name; len(s.submodules) > 0 && dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, ok := s.submodules[dir]; ok {
			return true
		}
	}
	return false
}

// Entry returns the entry at exactly this path, or nil.
func (s *Snapshot) Entry(name string) *Entry {
	i, found := slices.BinarySearchFunc(s.Entries, name, func(e Entry, name string) int { return strings.Compare(e.Path, name) })
	if !found {
		return nil
	}
	return &s.Entries[i]
}

// A lookup is a question that Lookup has answered.
type lookup struct {
	in   *Snapshot
	name string
}

// Lookup returns the regular file that a path leads to, or nil.
// It sees ignored files, and nothing outside the repository.
func (s *Snapshot) Lookup(name string) *Entry {
	if entry := s.Entry(name); entry != nil && !entry.IsLink() {
		return entry
	}
	if known, ok := s.repo.lookups.Load(lookup{s, name}); ok {
		return known.(*Entry)
	}
	var entry *Entry
	if resolved, ok := s.resolve(name); ok {
		if entry = s.Entry(resolved); entry == nil {
			entry = s.ignoredEntry(resolved)
		}
	}
	s.repo.lookups.Store(lookup{s, name}, entry)
	return entry
}

// resolve follows the snapshot's links, unless they leave it or form a loop.
func (s *Snapshot) resolve(name string) (string, bool) {
	done, rest := ".", name
	for hops := 0; rest != ""; {
		if path.IsAbs(rest) || hops > maxLinkHops {
			return "", false
		}
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		rest = strings.TrimLeft(rest, "/")
		next := path.Join(done, part)
		if next == ".." {
			return "", false
		}
		link := s.links[next]
		if link == nil {
			done = next
			continue
		}
		target, err := s.Read(link)
		if err != nil {
			return "", false
		}
		rest = string(target) + "/" + rest
		hops++
	}
	return done, true
}

// Read returns the contents of one of the snapshot's entries.
func (s *Snapshot) Read(entry *Entry) ([]byte, error) {
	if entry.data != nil {
		return []byte(*entry.data), nil
	}
	if entry.Ignored {
		return os.ReadFile(filepath.Join(s.repo.Root, entry.Path))
	}
	data, err := entry.repo.readBlob(entry.ID)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", entry.Path, err)
	}
	return data, nil
}
