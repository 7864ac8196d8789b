package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
)

// checkFlags say what to compare and how.
type checkFlags struct {
	setup
	base, head, shard, cacheDir   string
	staged, all, noCache, verbose bool
	jobs                          int
	failOn                        choice
	cacheURL                      string
	triage                        triageFlags

	paths  []string // as they were given
	folder string   // the current one, as a path of the tree, once that is known
}

// take accepts the command's arguments.
func (f *checkFlags) take(command *cobra.Command, paths []string) error {
	f.paths = paths
	for name, value := range map[string]string{"base": f.base, "head": f.head} {
		// An unset variable must not turn into a comparison of a commit with itself.
		if command.Flags().Changed(name) && strings.TrimSpace(value) == "" {
			return fmt.Errorf("--%s is empty, perhaps from a variable that is not set: name a revision, or leave the flag out", name)
		}
	}
	return f.triage.validate()
}

func (f *checkFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.base, "base", "", "compare with the merge base of the head and `REV` (default: detected)")
	flags.StringVar(&f.head, "head", "", "judge the commit `REV`, not the work tree")
	flags.BoolVar(&f.staged, "staged", false, "judge what is about to be committed, against HEAD")
	flags.BoolVar(&f.all, "all", false, "analyse every unit of the head, and list the existing findings too")
	flags.StringVar(&f.shard, "shard", "", "do share `I/N` of the work and write it with --json, for diffgate merge")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "run `N` analyses at once (default: by processors and memory)")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "say why each unit is analysed and where the time goes")
	flags.StringVar(&f.cacheURL, "cache-url", "", "put the shared cache at `URL` behind the local one (default: $DIFFGATE_CACHE_URL)")
	f.triage.register(command)
	registerCacheDir(command, &f.cacheDir)
	registerFailOn(command, &f.failOn)
	f.setup.register(command)
}

func (a *app) checkCommand() *cobra.Command {
	var flags checkFlags
	var out outputs
	command := &cobra.Command{
		Use:   "check [PATH | PACKAGE/...]...",
		Short: "Judge a change",
		Long: `Check analyses both sides of a change and reports what the change introduced.
Given paths, it judges only the findings and changed lines there.

It exits 0 for a pass, 1 for new findings at or above --fail-on, and 2 if it
could not judge.`,
		Example: `  diffgate check                  # the work tree against the default branch
  diffgate check --staged         # what is about to be committed
  diffgate check ./pkg/... src/   # only what lies there
  diffgate check --base v1.2 --head main --html report.html`,
		RunE: func(command *cobra.Command, paths []string) error {
			if err := flags.take(command, paths); err != nil {
				return a.publishFailure(err, &out)
			}
			return a.check(command.Context(), &flags, &out)
		},
	}
	flags.register(command)
	out.register(command)
	return command
}

func (a *app) check(ctx context.Context, flags *checkFlags, out *outputs) error {
	flags.all = flags.all || out.wantsSARIF()
	out.existing = flags.all
	options, err := a.options(flags)
	if err != nil {
		return err
	}
	if flags.shard != "" && (out.json == "" && out.format.value != "json" || out.html != "" || out.wantsSARIF()) {
		return errors.New("a shard writes only its part: give it --json FILE (and --all for SARIF), and ask diffgate merge for other outputs")
	}
	if err := out.prepare(); err != nil {
		return err
	}
	bar := newProgress(a.rawStderr, !flags.verbose)
	options.Progress = bar.set
	options.Judged = func(result *diffgate.Result) {
		bar.clear()
		if !out.quiet && flags.triage.server == "" { // triage may yet change the verdict
			fmt.Fprintf(a.Stderr, "%s: %d new; proving causes and checking fixes\n", result.Verdict, result.Count(diffgate.StateNew))
		}
	}
	result, err := diffgate.Check(ctx, options)
	bar.clear()
	if err != nil {
		return a.publishFailure(err, out)
	}
	flags.triage.honour(ctx, result)
	out.folder = flags.folder
	return a.conclude(ctx, result, out)
}

// options turns the flags into the options of a check.
func (a *app) options(flags *checkFlags) (options diffgate.Options, err error) {
	options = diffgate.Options{
		Base: flags.base, Head: flags.head, Staged: flags.staged, All: flags.all,
		Mergeable: len(flags.variants) > 0, Jobs: cmp.Or(flags.jobs, defaultJobs()),
	}
	if flags.jobs < 0 {
		return options, fmt.Errorf("--jobs must be 1 or more, not %d", flags.jobs)
	}
	if options.Shard, err = parseShard(flags.shard); err != nil {
		return options, err
	}
	if !flags.noCache {
		options.CacheDir = cacheDir(flags.cacheDir)
		options.CacheURL = cmp.Or(flags.cacheURL, os.Getenv("DIFFGATE_CACHE_URL"))
		options.CacheToken = service.CacheToken(options.CacheURL, os.Getenv("DIFFGATE_CACHE_TOKEN"), os.Getenv("DIFFGATE_TOKEN"))
	}
	if flags.verbose {
		var mu sync.Mutex
		start := time.Now()
		options.Logf = func(format string, args ...any) {
			mu.Lock()
			defer mu.Unlock()
			fmt.Fprintf(a.Stderr, "%7.3fs %s\n", time.Since(start).Seconds(), fmt.Sprintf(format, args...))
		}
	}
	options.Configure = func(base, head *diffgate.Tree, options *diffgate.Options) (err error) {
		if err := a.configure(&flags.setup, base, head, options); err != nil {
			return err
		}
		options.Policy.FailOn = cmp.Or(diffgate.FailOn(flags.failOn.value), options.Policy.FailOn)
		flags.folder = currentFolder(head)
		options.Paths, err = treePaths(flags.paths, base, head)
		return err
	}
	return options, nil
}

func parseShard(text string) (diffgate.Shard, error) {
	if text == "" {
		return diffgate.Shard{}, nil
	}
	indexText, countText, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(indexText)
	count, _ := strconv.Atoi(countText)
	if index < 1 || index > count {
		return diffgate.Shard{}, fmt.Errorf("--shard must be I/N with I from 1 to N, such as 2/4, not %q", text)
	}
	return diffgate.Shard{Index: index, Count: count}, nil
}

func registerCacheDir(command *cobra.Command, dir *string) {
	command.PersistentFlags().StringVar(dir, "cache-dir", "", "keep the cache in `DIR` (default: $DIFFGATE_CACHE_DIR, else the user's cache folder)")
}

// cacheDir returns "" for a user with no home, who gets no cache.
func cacheDir(flag string) string {
	if dir := cmp.Or(flag, os.Getenv("DIFFGATE_CACHE_DIR")); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "diffgate")
	}
	return ""
}
