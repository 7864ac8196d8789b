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
	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/revisions"
)

// A session is one run on one repository.
type session struct {
	*Options
	services
	repo   *git.Repo
	choice *revisions.Choice
	head   *Tree
	bases  []*base

	tools    sync.Map // by *Analyzer, the result of its Tool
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
}

func openSession(ctx context.Context, options *Options) (_ *session, err error) {
	s := &session{Options: options}
	s.logf = func(format string, args ...any) {
		if options.Logf != nil {
			options.Logf(format, args...)
		}
	}
	defer s.time("reading the trees")()
	if s.repo, err = git.Open(ctx, cmp.Or(options.Dir, ".")); err != nil {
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
	s.pool, s.tempDir = semaphore.NewWeighted(int64(s.Jobs)), s.repo.TempDir
	s.notice = func(text string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.notices = append(s.notices, text)
	}
	for _, name := range s.head.snapshot.Skipped {
		s.notice(fmt.Sprintf("%s is untracked and larger than %d MiB, so it was left out", name, git.MaxUntrackedSize>>20))
	}
	return nil
}

func (s *session) readTrees(ctx context.Context) error {
	var reading errgroup.Group
	read := func(tree **Tree, snapshot func() (*git.Snapshot, error)) {
		if s.repo.IsPartial() {
			_ = reading.Wait() // fetches must not overlap; the error is kept for below
		}
		reading.Go(func() error {
			files, err := snapshot()
			if err == nil {
				*tree = newTree(files, &s.Policy)
			}
			return err
		})
	}
	read(&s.head, func() (*git.Snapshot, error) {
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
		read(&b.tree, func() (*git.Snapshot, error) { return s.repo.Commit(ctx, commit) })
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	for _, b := range s.bases {
		var err error
		if b.changes, err = git.Changes(ctx, b.tree.snapshot, s.head.snapshot); err != nil {
			return err
		}
		for _, change := range b.changes {
			b.changed = append(b.changed, change.Path(), cmp.Or(change.Old, change.New))
		}
		b.changed = sortedSet(b.changed)
	}
	return nil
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
		return Revision{Commit: commit, Ref: ref, Time: info.Time}, tree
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
	if committed == s.head.snapshot.Tree {
		return false
	}
	added, isAll := s.repo.Additions(ctx, committed, s.head.snapshot.Tree)
	return !isAll || slices.ContainsFunc(added, func(name string) bool { return inSorted(sources, name) })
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

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

func inSorted(items []string, item string) bool {
	_, found := slices.BinarySearch(items, item)
	return found
}
