//go:build bench && unix

package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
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
}

func newReplay(b *bench, flags *flag.FlagSet) *replay {
	r := &replay{bench: b}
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

// gate runs diffgate with its caches, and returns its new and fixed findings.
func (r *replay) gate(args ...string) (cost, []string, error) {
	took, out, err := r.measure(command{
		dir: r.repo, env: []string{"GOCACHE=" + r.path("gate-go")}, ok: []int{1},
		args: append([]string{r.diffgate, "check", "--format", "json", "--config", r.path("diffgate.yml")}, args...),
	})
	if err != nil {
		return took, nil, err
	}
	var result diffgate.Result
	if err := json.Unmarshal([]byte(out), &result); err != nil {
		return took, nil, fmt.Errorf("cannot read the result: %w", err)
	}
	answer := []string{string(result.Verdict)}
	for _, f := range result.Findings {
		if f.State != diffgate.StateExisting {
			answer = append(answer, fmt.Sprintf("%s %s %s: %s", f.State, f.QualifiedRule(), f.Position(), f.Message))
		}
	}
	return took, answer, nil
}

func (r *replay) cachedGate(args ...string) (cost, []string, error) {
	return r.gate(append(args, "--cache-dir", r.path("gate-cache"))...)
}

// gateCommit judges the commit that is checked out, the nth of the replay.
func (r *replay) gateCommit(n int) (cost, error) {
	took, answer, err := r.cachedGate("--base", "HEAD~1")
	if err != nil || r.verifyEvery == 0 || (n+1)%r.verifyEvery != 0 {
		return took, err
	}
	_, want, err := r.gate("--base", "HEAD~1", "--all", "--no-cache")
	if err == nil && !slices.Equal(answer, want) {
		err = fmt.Errorf("at %s the cached answer is\n%s\nbut an uncached run of all units gives\n%s",
			r.commits[n], strings.Join(answer, "\n"), strings.Join(want, "\n"))
	}
	r.verified++
	return took, err
}

func (r *replay) finish(t table) {
	t.print()
	fmt.Printf("\nVerdicts checked against an uncached run of all units, and equal to it: %d.\n", r.verified)
}
