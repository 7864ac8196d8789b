//go:build bench && unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

// An accuracyBench is a replay without a peer or a clock.
type accuracyBench struct {
	*replay
	config, prepare string
}

func accuracyCommand(b *bench, flags *flag.FlagSet) func() error {
	a := &accuracyBench{replay: newReplay(b, flags)}
	flags.StringVar(&a.config, "config", "", "the gate's configuration `file` (default: no settings)")
	flags.StringVar(&a.prepare, "prepare", "true", "a shell `command`, run in the clone at each commit, that writes a compile database")
	return a.run
}

func (a *accuracyBench) run() (err error) {
	var config []byte
	if a.config != "" {
		config, err = os.ReadFile(a.config)
	}
	if err := errors.Join(err, a.open(string(config))); err != nil {
		return err
	}
	for n := range a.commits {
		if err := a.judge(n); err != nil {
			return err
		}
	}
	a.printCounts()
	return nil
}

// judge goes on past a commit that cannot be judged: real history has broken ones.
func (a *accuracyBench) judge(n int) error {
	if err := a.checkOutAndRun(a.commits[n], a.prepare); err != nil {
		return err
	}
	_, result, err := a.cachedGate("--base", "HEAD~1")
	if result == nil {
		return err
	}
	for _, p := range result.Problems {
		fmt.Printf("%.9s problem (%s, blocking: %t): %s: %s\n", a.commits[n], p.Side, p.Blocking, p.Position(), p.Message)
	}
	return a.review(n, result)
}
