//go:build bench && unix

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// A replay is a clone in which commits are checked out one after another.
type replay struct {
	*bench
	source, span string
	verifyEvery  int

	repo     string
	commits  []string // the oldest first
	verified int
	blamed   map[blame]int
}

func newReplay(b *bench, flags *flag.FlagSet) *replay {
	r := &replay{bench: b, blamed: map[blame]int{}}
	flags.StringVar(&r.source, "repo", "", "the repository's `path`; it is only read")
	flags.StringVar(&r.span, "range", "HEAD~31..HEAD", "the commits to replay, along first parents")
	flags.IntVar(&r.verifyEvery, "verify", 10, "check every `n`th verdict against an uncached run of all units; 0 for none")
	return r
}

// open makes the clone and writes the gate's configuration.
func (r *replay) open(config string) error {
	if r.source == "" {
		return errors.New("name a repository with -repo")
	}
	list, err := r.output(r.source, "git", "rev-list", "--first-parent", "--reverse", "--end-of-options", r.span, "--")
	if err != nil {
		return err
	}
	if r.commits = strings.Fields(list); len(r.commits) == 0 {
		return fmt.Errorf("%s holds no commit", r.span)
	}
	r.repo = r.path("repo")
	if _, err := r.output("", "git", "clone", "-q", "--shared", "--no-checkout", "--", r.source, r.repo); err != nil {
		return err
	}
	return os.WriteFile(r.path("diffgate.yml"), []byte(config), 0o600)
}

func (r *replay) git(args ...string) error {
	_, err := r.output(r.repo, append([]string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com",
		"-c", "commit.gpgsign=false", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	return err
}

func (r *replay) checkOut(commit string) error {
	return r.git("checkout", "-q", "-f", "--detach", commit)
}

func (r *replay) checkOutAndRun(commit, shellCommand string) error {
	if err := r.checkOut(commit); err != nil {
		return err
	}
	_, err := r.output(r.repo, "sh", "-c", shellCommand)
	return err
}

// gate runs diffgate. A verdict of "error" is an error, but has a result too.
func (r *replay) gate(args ...string) (cost, *diffgate.Result, error) {
	took, out, err := r.measure(command{
		dir: r.repo, env: []string{"GOCACHE=" + r.path("gate-go")}, ok: []int{1},
		args: append([]string{r.diffgate, "check", "--format", "json", "--config", r.path("diffgate.yml")}, args...),
	})
	var result diffgate.Result
	if unread := json.Unmarshal([]byte(out), &result); unread != nil {
		return took, nil, cmp.Or(err, fmt.Errorf("cannot read the result: %w", unread))
	}
	return took, &result, err
}

func (r *replay) cachedGate(args ...string) (cost, *diffgate.Result, error) {
	return r.gate(append(args, "--cache-dir", r.path("gate-cache"))...)
}

// gateCommit judges the commit that is checked out, the nth of the replay.
func (r *replay) gateCommit(n int) (cost, error) {
	took, result, err := r.cachedGate("--base", "HEAD~1")
	if err != nil {
		return took, err
	}
	return took, r.review(n, result)
}

// review holds the nth commit's result against the filter and an uncached run.
func (r *replay) review(n int, result *diffgate.Result) error {
	return errors.Join(r.listBlames(r.commits[n], result), r.verify(n, result))
}

// verify holds the nth commit's result against a run without shortcuts, if it is its turn.
func (r *replay) verify(n int, result *diffgate.Result) error {
	if r.verifyEvery == 0 || (n+1)%r.verifyEvery != 0 {
		return nil
	}
	_, uncached, err := r.gate("--base", "HEAD~1", "--all", "--no-cache")
	if uncached == nil {
		return err
	}
	if got, want := answer(result), answer(uncached); got != want {
		return fmt.Errorf("at %s the cached answer is\n%s\nbut an uncached run of all units gives\n%s", r.commits[n], got, want)
	}
	r.verified++
	return nil
}

// answer is what no shortcut may change: the verdict, and the new and fixed findings.
func answer(result *diffgate.Result) string {
	lines := []string{string(result.Verdict)}
	for _, f := range result.Findings {
		if f.State != diffgate.StateExisting {
			lines = append(lines, fmt.Sprintf("%s %s %s: %s", f.State, f.QualifiedRule(), f.Position(), f.Message))
		}
	}
	return strings.Join(lines, "\n")
}

func (r *replay) finish(t table) {
	t.print()
	r.printCounts()
}

func (r *replay) printCounts() {
	fmt.Printf("\nFindings blamed by both diffgate and a changed-lines filter: %d; only by diffgate: %d; only by the filter: %d.\n",
		r.blamed[blame{true, true}], r.blamed[blame{true, false}], r.blamed[blame{false, true}])
	fmt.Printf("Verdicts checked against an uncached run of all units, and equal to it: %d.\n", r.verified)
}
