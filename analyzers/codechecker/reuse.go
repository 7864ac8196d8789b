package codechecker

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/tool"
)

// Under CTU an outcome holds as long as the source, the sources that it really
// imported, and the answers to "who defines this name?" stay the same. The
// imports are known only after a run, so the cache has two steps: the source's
// own key leads to the lists of imports that runs have seen, and each list,
// taken with today's contents, makes the key of an outcome.

const importListsKept = 8

func (r *runner) importsKey(j *job) string {
	return cache.NewKey("codechecker imports").Add("tools", r.tools.identity).Add("own", j.key).String()
}

func (r *runner) importLists(j *job) (lists [][]string) {
	if data, ok := r.pass.Load(r.importsKey(j)); !ok || json.Unmarshal(data, &lists) != nil {
		return nil
	}
	return lists
}

// outcomeKey reports false if the unit can no longer import all of paths.
func (r *runner) outcomeKey(ctx context.Context, j *job, paths []string) (string, bool) {
	key := cache.NewKey("codechecker outcome").Add("unit", r.importsKey(j))
	var imports []*cproject.Source
	for _, path := range paths {
		i := slices.IndexFunc(j.reach, func(s *cproject.Source) bool { return s.Path == path })
		if i < 0 {
			return "", false
		}
		imports = append(imports, j.reach[i])
		key.Add("import", j.reach[i].Key)
	}
	if j.graph.opaque {
		return key.Add("all definitions", r.digest(ctx, j.graph)).String(), true
	}
	return key.Add("definitions", j.graph.frontier(j.source, imports)...).String(), true
}

// reuse reports the units whose outcome is known, and returns the others.
func (r *runner) reuse(ctx context.Context, units []*diffgate.Unit) (rest []*diffgate.Unit) {
	for _, unit := range units {
		reused := slices.ContainsFunc(r.importLists(jobOf(unit)), func(imports []string) bool {
			key, ok := r.outcomeKey(ctx, jobOf(unit), imports)
			if !ok {
				return false
			}
			outcome, ok := r.loadOutcome(key)
			if ok {
				r.pass.Logf("codechecker: %s (%s): nothing that it imported has changed", unit.ID, r.pass.Side)
				outcome.Reused = true
				r.report(unit, outcome)
			}
			return ok
		})
		if !reused {
			rest = append(rest, unit)
		}
	}
	return rest
}

func (r *runner) loadOutcome(key string) (outcome diffgate.Outcome, ok bool) {
	data, ok := r.pass.Load(key)
	ok = ok && json.Unmarshal(data, &outcome) == nil
	return outcome, ok
}

func (r *runner) remember(ctx context.Context, j *job, imports []string, outcome diffgate.Outcome) {
	key, ok := r.outcomeKey(ctx, j, imports)
	if !ok {
		r.pass.Logf("codechecker: %s imported from beyond its reach: %s", j.source.ID, strings.Join(imports, " "))
		return
	}
	// Clang does not always find the same; what any run found is kept.
	if earlier, ok := r.loadOutcome(key); ok {
		outcome.Findings = slices.Concat(outcome.Findings, slices.DeleteFunc(earlier.Findings, func(old diffgate.Finding) bool {
			return slices.ContainsFunc(outcome.Findings, func(f diffgate.Finding) bool { return compareFindings(f, old) == 0 })
		}))
	}
	others := slices.DeleteFunc(r.importLists(j), func(list []string) bool { return slices.Equal(list, imports) })
	r.store(key, outcome)
	r.store(r.importsKey(j), append([][]string{imports}, others[:min(len(others), importListsKept-1)]...))
}

// editedSince reports whether a tool may have read other contents than keys
// stand for, which can happen only in the work tree.
func editedSince(start time.Time, pass *diffgate.Pass, layout *cproject.Layout, files []string) bool {
	return layout.Dir == pass.Tree.Root() && slices.ContainsFunc(files, func(name string) bool {
		if file, _ := pass.Tree.Lookup(name); file.Ignored {
			return false // the run's own build may have written it
		}
		info, err := os.Stat(filepath.Join(layout.Dir, name))
		return err != nil || info.ModTime().After(start)
	})
}

func (r *runner) store(key string, value any) {
	if data, err := json.Marshal(value); err == nil {
		r.pass.Store(key, data)
	}
}

// digest stands for the definitions of all of a graph's sources.
func (r *runner) digest(ctx context.Context, g *linkGraph) string {
	digest, _ := g.definitions.get("", func() (string, error) {
		each := make([]string, len(g.offered))
		var listing sync.WaitGroup
		for i, source := range g.offered {
			listing.Go(func() { each[i] = r.definitionsOf(ctx, source) })
		}
		listing.Wait()
		return cache.NewKey("all").Add("sources", each...).String(), nil
	})
	return digest
}

// definitionsOf hashes what clang itself lists as a source's definitions.
// Failing that, the source's key is as safe.
func (r *runner) definitionsOf(ctx context.Context, source *cproject.Source) string {
	key := cache.NewKey("codechecker definitions").Add("tools", r.tools.identity).Add("source", source.Key).String()
	if data, ok := r.pass.Load(key); ok {
		return string(data)
	}
	layout, err := r.side.Layout(ctx)
	if err != nil {
		return source.Key
	}
	release, err := r.pass.Acquire(ctx, 1)
	if err != nil {
		return source.Key
	}
	defer release()
	args := append([]string{r.tools.definitionLister, sourcePath(layout, source), "--"}, analysisFlags(source)...)
	out, err := tool.Command{Args: args, Dir: layout.Dir, Timeout: r.pass.Timeout}.Run(ctx)
	if err != nil || out.ExitCode != 0 || editedSince(r.started, r.pass, layout, source.Files) {
		return source.Key
	}
	lines := slices.Sorted(strings.Lines(layout.Scrub(string(out.Stdout))))
	hash := cache.NewKey("source").Add(source.Path, lines...).String()
	r.pass.Store(key, []byte(hash))
	return hash
}

// claims record which sources a side is working on, by their own keys.
type claims struct {
	mu   sync.Mutex
	done map[string]chan struct{}
}

// take claims the units that nobody else has. Release them before awaiting the others.
func (c *claims) take(units []*diffgate.Unit) (mine, others []*diffgate.Unit, release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.done == nil {
		c.done = map[string]chan struct{}{}
	}
	done := make(chan struct{})
	for _, unit := range units {
		if key := jobOf(unit).key; c.done[key] != nil {
			others = append(others, unit)
		} else {
			c.done[key], mine = done, append(mine, unit)
		}
	}
	return mine, others, func() { close(done) }
}

func (c *claims) await(ctx context.Context, units []*diffgate.Unit) error {
	for _, unit := range units {
		c.mu.Lock()
		done := c.done[jobOf(unit).key]
		c.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
