//go:build bench && unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/diffgate/diffgate/diffgate"
)

// A causesBench replays commits and, for each new finding off the added lines,
// compares the guess with the proof. It checks a proof by other means than the
// gate's: git reverts the named hunks in the clone, which must fix the finding.
type causesBench struct {
	*replay
	config string

	distant, proven, confirmed, guessedRight int
	slowdowns                                []float64
}

func causesCommand(b *bench, flags *flag.FlagSet) func() error {
	c := &causesBench{replay: newReplay(b, flags)}
	flags.StringVar(&c.config, "config", "", "the gate's configuration `file`")
	return c.run
}

func (c *causesBench) run() error {
	config, err := os.ReadFile(c.config)
	if err := errors.Join(err, c.open(string(config))); err != nil {
		return err
	}
	for _, commit := range c.commits {
		if err := errors.Join(c.checkOut(commit), c.git("clean", "-qfd"), c.judge(commit)); err != nil {
			return err
		}
	}
	fmt.Printf("\nDistant findings: %d; proven: %d; of those, confirmed by git's revert: %d; guessed right beforehand: %d.\n", c.distant, c.proven, c.confirmed, c.guessedRight)
	if slices.Sort(c.slowdowns); len(c.slowdowns) > 0 {
		fmt.Printf("With proof, the median of %d failing runs takes %.2f times the CPU time.\n", len(c.slowdowns), c.slowdowns[len(c.slowdowns)/2])
	}
	return nil
}

func (c *causesBench) judge(commit string) error {
	withoutProof := []string{"--base", "HEAD~1", "--set", "proof-time=off"}
	plain, guessed, _ := c.cachedGate(withoutProof...) // real history has broken commits
	isDistant := func(f diffgate.Finding) bool { return f.Cause != nil && f.Cause.Kind != diffgate.CauseLine }
	if guessed == nil || guessed.Verdict != diffgate.VerdictFail || !slices.ContainsFunc(guessed.Findings, isDistant) {
		return c.ctx.Err()
	}
	// Both later runs find the check in the cache, so they differ by the proof.
	warm, _, err := c.cachedGate(withoutProof...)
	proving, result, proofErr := c.cachedGate("--base", "HEAD~1")
	if err := errors.Join(err, proofErr); err != nil {
		return err
	}
	c.slowdowns = append(c.slowdowns, float64(plain.cpu+proving.cpu-warm.cpu)/float64(plain.cpu))
	for i, f := range result.Findings {
		if !isDistant(f) {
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
	patch, err := c.patchOf(f.Cause.Places())
	if err := errors.Join(err, os.WriteFile(c.path("cause.patch"), patch, 0o600)); err != nil {
		return "", err
	}
	outcome = "UNCONFIRMED"
	if c.git("apply", "--reverse", "--unidiff-zero", c.path("cause.patch")) == nil {
		_, reverted, _ := c.cachedGate("--base", "HEAD", "--set", "proof-time=off")
		if reverted != nil && slices.ContainsFunc(reverted.Findings, func(was diffgate.Finding) bool {
			return was.State == diffgate.StateFixed && was.Fingerprint == f.Fingerprint
		}) {
			c.confirmed++
			outcome = "confirmed"
		}
	}
	return outcome, errors.Join(c.checkOut(commit), c.git("clean", "-qfd"))
}

// patchOf returns the hunks of the last commit that lie at some places.
func (c *causesBench) patchOf(places []diffgate.Place) ([]byte, error) {
	_, whole, err := c.measure(command{dir: c.repo, args: []string{"git", "diff", "--histogram", "--unified=0", "--find-renames", "HEAD~1", "HEAD"}})
	if err != nil {
		return nil, err
	}
	files, err := diff.ParseMultiFileDiff([]byte(whole))
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file *diff.FileDiff) bool {
		name, isDeleted := strings.TrimPrefix(file.NewName, "b/"), file.NewName == "/dev/null"
		if isDeleted {
			name = strings.TrimPrefix(file.OrigName, "a/")
		} else if file.OrigName != "/dev/null" {
			file.OrigName, file.Extended = file.NewName, nil // a renamed file stays where it is
		}
		file.Hunks = slices.DeleteFunc(file.Hunks, func(h *diff.Hunk) bool {
			// git places a deletion on the line before it, and the gate on the one after.
			first := int(h.NewStartLine)
			last := first + max(int(h.NewLines)-1, 1-int(h.NewLines))
			return !slices.ContainsFunc(places, func(p diffgate.Place) bool { return p.Path == name && (isDeleted || first <= p.Line && p.Line <= last) })
		})
		return len(file.Hunks) == 0
	})
	return diff.PrintMultiFileDiff(files)
}
