//go:build bench && unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/diffgate/diffgate/diffgate"
)

// A causesBench replays commits and, for each new finding off the added lines,
// compares the guess with the proof. It checks a proof by other means than the
// gate's: it reverts those hunks of git's diff in the clone, and the gate must
// then call the finding fixed.
type causesBench struct {
	*replay
	config, prepare string
	step            int

	base string // of the change at hand

	distant, proven, confirmed, guessedRight int
	slowdowns                                map[string][]float64 // by the kind of run
}

// mostOfACommit keeps one hunk with hundreds of findings from being the sample.
const mostOfACommit = 10

func causesCommand(b *bench, flags *flag.FlagSet) func() error {
	c := &causesBench{replay: newReplay(b, flags), slowdowns: map[string][]float64{}}
	flags.StringVar(&c.config, "config", "", "the gate's configuration `file`")
	flags.StringVar(&c.prepare, "prepare", "true", "a shell `command`, run in the clone at each commit, that writes a compile database")
	flags.IntVar(&c.step, "step", 1, "take `n` commits as one change")
	return c.run
}

func (c *causesBench) run() error {
	config, err := os.ReadFile(c.config)
	if err := errors.Join(err, c.open(string(config))); err != nil {
		return err
	}
	for commits := range slices.Chunk(c.commits, max(c.step, 1)) {
		commit := commits[len(commits)-1]
		c.base = commits[0] + "~1"
		if err := errors.Join(c.reset(commit), c.judge(commit)); err != nil {
			return err
		}
	}
	fmt.Printf("\nDistant findings: %d; proven: %d; of those, confirmed by a revert: %d; guessed right beforehand: %d.\n", c.distant, c.proven, c.confirmed, c.guessedRight)
	for kind, times := range c.slowdowns {
		slices.Sort(times)
		fmt.Printf("With proof, %d %s take a median of %.2f times the CPU time: %.2f\n", len(times), kind, times[len(times)/2], times)
	}
	return nil
}

func (c *causesBench) reset(commit string) error {
	return errors.Join(c.git("clean", "-qfd"), c.checkOutAndRun(commit, c.prepare))
}

func (c *causesBench) judge(commit string) error {
	withoutProof := []string{"--base", c.base, "--set", "proof-time=off"}
	plain, guessed, _ := c.cachedGate(withoutProof...) // real history has broken commits
	isDistant := func(f diffgate.Finding) bool { return f.Cause != nil && f.Cause.Kind != diffgate.CauseLine }
	if guessed == nil || guessed.Verdict != diffgate.VerdictFail {
		return c.ctx.Err()
	}
	// Both later runs find the check in the cache, so they differ by the proof.
	warm, _, err := c.cachedGate(withoutProof...)
	proving, result, proofErr := c.cachedGate("--base", c.base)
	if err := errors.Join(err, proofErr); err != nil {
		return err
	}
	kinds := []string{"failing runs"}
	if slices.ContainsFunc(result.Findings, isDistant) {
		kinds = append(kinds, "runs with a distant finding")
	}
	for _, kind := range kinds {
		c.slowdowns[kind] = append(c.slowdowns[kind], float64(plain.cpu+proving.cpu-warm.cpu)/float64(plain.cpu))
	}
	before := c.distant
	for i, f := range result.Findings {
		if !isDistant(f) || c.distant == before+mostOfACommit {
			continue
		}
		c.distant++
		outcome, guess := "GUESS", guessed.Findings[i].Cause
		if f.Cause.Proven {
			c.proven++
			if slices.Contains(f.Cause.Places(), guess.Places()[0]) {
				c.guessedRight++
			}
			if outcome, err = c.confirm(commit, &f); err != nil {
				return err
			}
		}
		fmt.Printf("%.9s %s %s %s: %.80s; cause %v, guess %s\n", commit, outcome, f.Position(), f.QualifiedRule(), f.Message, f.Cause.Places(), guess)
	}
	return nil
}

func (c *causesBench) confirm(commit string, f *diffgate.Finding) (outcome string, err error) {
	if err := c.revert(f.Cause.Places()); err != nil {
		return "", err
	}
	outcome = "UNCONFIRMED"
	_, reverted, _ := c.cachedGate("--base", "HEAD", "--set", "proof-time=off")
	if reverted != nil && slices.ContainsFunc(reverted.Findings, func(was diffgate.Finding) bool {
		return was.State == diffgate.StateFixed && was.Fingerprint == f.Fingerprint
	}) {
		c.confirmed++
		outcome = "confirmed"
	}
	return outcome, c.reset(commit)
}

// revert undoes, in the clone, those hunks of git's own diff that lie at some places.
func (c *causesBench) revert(places []diffgate.Place) error {
	_, patch, err := c.measure(command{dir: c.repo, args: []string{"git", "diff", "--histogram", "--unified=0", "--no-prefix", c.base, "HEAD"}})
	files, parseErr := diff.ParseMultiFileDiff([]byte(patch))
	for _, file := range files {
		name := strings.TrimSpace(file.NewName)
		if name == os.DevNull {
			name = strings.TrimSpace(file.OrigName)
		}
		switch {
		case !slices.ContainsFunc(places, func(p diffgate.Place) bool { return p.Path == name }):
		case file.NewName == os.DevNull:
			err = errors.Join(err, c.git("checkout", c.base, "--", name))
		case file.OrigName == os.DevNull:
			err = errors.Join(err, os.Remove(filepath.Join(c.repo, name)))
		default:
			err = errors.Join(err, revertHunks(filepath.Join(c.repo, name), file.Hunks, func(line int) bool {
				return slices.Contains(places, diffgate.Place{Path: name, Line: line})
			}))
		}
	}
	return errors.Join(err, parseErr)
}

func revertHunks(path string, hunks []*diff.Hunk, isNamed func(line int) bool) error {
	data, err := os.ReadFile(path)
	lines := slices.Collect(strings.Lines(string(data)))
	count := len(lines)
	for _, h := range slices.Backward(hunks) {
		start, length := int(h.NewStartLine), int(h.NewLines)
		if length == 0 {
			start++ // git places a deletion on the line before it
		}
		isChosen := isNamed(min(start, count))
		for line := start; line < start+length; line++ {
			isChosen = isChosen || isNamed(line)
		}
		var old []string
		for line := range strings.Lines(string(h.Body)) {
			if line[0] == '-' {
				old = append(old, line[1:])
			}
		}
		if isChosen {
			lines = slices.Replace(lines, start-1, start-1+length, old...)
		}
	}
	return errors.Join(err, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o644))
}
