package diffgate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/revisions"
	"github.com/diffgate/diffgate/internal/text/sets"
	"github.com/diffgate/diffgate/internal/workspace"
)

// A session is one run on one repository.
type session struct {
	*Options
	cache  *cache.Cache
	pool   *semaphore.Weighted
	scope  func() workspace.Scope
	repo   *git.Repo
	choice *revisions.Choice
	head   *Tree
	bases  []*base

	tools    cache.Flights[*Analyzer, string]
	outcomes sync.Map // by cache key, what this run has found

	mu          sync.Mutex
	notices     []string
	done, total int
}

// A base is a tree that the head is compared with.
type base struct {
	tree    *Tree
	changes []git.Change
	changed []string // under both names, sorted
	files   *diff.Files
	added   *addedLines
	tasks   []*task // once they have run
}

func openSession(ctx context.Context, options *Options) (_ *session, err error) {
	s := &session{Options: options}
	s.scope = func() workspace.Scope {
		return workspace.Scope{Exclude: options.Policy.Exclude, Vendored: options.Policy.ReportVendored}
	}
	defer s.time("reading the trees")()
	if s.repo, err = cienv.GitAccess().Open(ctx, cmp.Or(options.Dir, ".")); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) prepare(ctx context.Context) (err error) {
	if s.choice, err = revisions.Choose(ctx, s.repo, revisions.Request{Base: s.Base, Head: s.Head, Staged: s.Staged}); err != nil {
		return err
	}
	if err := s.readTrees(ctx); err != nil {
		return err
	}
	if s.Configure != nil {
		if err := s.Configure(s.bases[0].tree, s.head, s.Options); err != nil {
			return err
		}
	}
	if err := s.complete(); err != nil {
		return err
	}
	if s.CacheDir != "" {
		s.cache = cache.Open(s.CacheDir)
	}
	if s.CacheDir != "" && s.CacheURL != "" {
		if err := s.cache.Share(ctx, s.CacheURL, s.CacheToken); err != nil {
			return err
		}
	}
	s.pool = semaphore.NewWeighted(int64(s.Jobs))
	s.All = s.All || s.choice.Backlog
	notice := s.choice.Notice
	if !s.All && len(s.bases[0].changes) == 0 {
		notice = s.choice.NoticeIfEmpty()
	}
	if notice != "" {
		s.notice(notice)
	}
	for _, name := range workspace.SnapshotOf(s.head).Skipped {
		s.notice(fmt.Sprintf("%s is untracked and larger than %d MiB, so it was left out", name, git.MaxUntrackedSize>>20))
	}
	return nil
}

func (s *session) readTrees(ctx context.Context) error {
	var reading errgroup.Group
	read := func(tree **Tree, commit string, snapshot func() (*git.Snapshot, error)) {
		if s.repo.IsPartial() {
			_ = reading.Wait() // fetches must not overlap; the error is kept for below
		}
		reading.Go(func() error {
			files, err := snapshot()
			if err == nil {
				*tree = newTree(workspace.NewTree(files, commit, s.scope))
			}
			return err
		})
	}
	read(&s.head, s.choice.Head, func() (*git.Snapshot, error) {
		switch s.choice.Kind {
		case revisions.Worktree:
			return s.repo.Worktree(ctx)
		case revisions.Index:
			return s.repo.Index(ctx)
		}
		return s.repo.Commit(ctx, s.choice.Head)
	})
	for _, commit := range s.choice.Commits {
		b := &base{}
		s.bases = append(s.bases, b)
		read(&b.tree, commit, func() (*git.Snapshot, error) { return s.repo.Commit(ctx, commit) })
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	return s.findChanges(ctx)
}

func (s *session) findChanges(ctx context.Context) error {
	for _, b := range s.bases {
		*b = base{tree: b.tree}
		var err error
		if b.changes, err = git.Changes(ctx, workspace.SnapshotOf(b.tree), workspace.SnapshotOf(s.head)); err != nil {
			return err
		}
		for _, change := range b.changes {
			b.changed = append(b.changed, change.Path(), cmp.Or(change.Old, change.New))
		}
		b.changed = sets.Sorted(b.changed)
		b.files = diff.New(b.changes, s.reader(b.tree))
		b.added = &addedLines{files: b.files, known: map[string][]int{}}
	}
	return nil
}

// reader reads the files of the head and of a tree that it is compared with.
func (s *session) reader(base *Tree) func(diff.Name) ([]byte, error) {
	return func(at diff.Name) ([]byte, error) {
		tree := s.head
		if at.IsBase {
			tree = base
		}
		if _, ok := tree.Lookup(at.Path); !ok {
			return nil, nil
		}
		return tree.Read(at.Path)
	}
}

func (s *session) logf(format string, args ...any) {
	if s.Logf != nil {
		s.Logf(format, args...)
	}
}

func (s *session) notice(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notices = append(s.notices, text)
}

func (s *session) close() {
	s.cache.Trim(s.CacheLimit)
	if err := s.cache.WriteError(); err != nil {
		s.logf("the cache was not written: %v", err)
	}
	s.repo.Close()
}

// describe starts the result with what was compared.
func (s *session) describe(ctx context.Context, sources []string) *Result {
	revision := func(commit, ref string) (Revision, string) {
		tree, _ := s.repo.TreeOf(ctx, commit) // the snapshots have read it before
		info, _ := s.repo.Describe(commit)
		described := Revision{Commit: commit, Ref: ref, Time: info.Time}
		if len(info.Parents) > 0 {
			described.Parent = info.Parents[0]
		}
		return described, tree
	}
	r := &Result{Version: FormatVersion, Repository: s.repo.WebURL(ctx)}
	r.Base, _ = revision(s.choice.Commits[0], s.choice.Ref)
	r.Base.Reason = s.choice.Reason
	var committed string
	r.Head, committed = revision(s.choice.Head, s.choice.HeadRef)
	r.Head.Dirty = s.isDirty(ctx, committed, sources)
	r.Head.Source = map[revisions.Kind]Source{
		revisions.Worktree: SourceWorktree, revisions.Index: SourceIndex, revisions.Commit: SourceCommit,
	}[s.choice.Kind]
	return r
}

// isDirty overlooks added files that no analyzer reads, such as a job's outputs.
func (s *session) isDirty(ctx context.Context, committed string, sources []string) bool {
	if committed == workspace.SnapshotOf(s.head).Tree {
		return false
	}
	added, isAll := s.repo.Additions(ctx, committed, workspace.SnapshotOf(s.head).Tree)
	return !isAll || slices.ContainsFunc(added, func(name string) bool { return sets.Has(sources, name) })
}

// advance moves the progress count and its total.
func (s *session) advance(done, total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done, s.total = s.done+done, s.total+total
	if s.Progress != nil {
		s.Progress(s.done, s.total)
	}
}

// time logs how long a stage took when the returned function is called.
func (s *session) time(stage string) func() {
	start := time.Now()
	return func() { s.logf("%s took %s", stage, time.Since(start).Round(time.Millisecond)) }
}
