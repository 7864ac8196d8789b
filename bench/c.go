//go:build bench && unix

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

type cBench struct {
	*replay
	prepare, database, args string
	ctu, defaults           bool
	limit                   time.Duration
}

func cCommand(b *bench, flags *flag.FlagSet) func() error {
	c := &cBench{replay: newReplay(b, flags)}
	flags.StringVar(&c.prepare, "prepare", "",
		"a shell `command`, run in the clone at each commit and not timed, that writes the compile database")
	flags.StringVar(&c.database, "database", "build/compile_commands.json", "the `path` of that database in the clone")
	flags.StringVar(&c.args, "args", "--analyzers clangsa", "`arguments` of CodeChecker analyze, for both tools")
	flags.BoolVar(&c.ctu, "ctu", false, "analyse across translation units")
	flags.BoolVar(&c.defaults, "defaults", false, "measure the cost and coverage of the default analyzers, with no peer; -prepare may then be left out")
	flags.DurationVar(&c.limit, "limit", time.Hour, "with -defaults, stop a commit after this `time`, and count it as that")
	return c.run
}

// run charges the peer two full runs a commit, which is what a comparison of
// both sides costs with CodeChecker alone. The base's run is the one that was
// timed at the commit before.
func (c *cBench) run() error {
	if c.defaults {
		return c.runDefaults()
	}
	if c.prepare == "" {
		return errors.New("say with -prepare how to make the compile database")
	}
	args, err := json.Marshal(strings.Fields(c.args))
	if err != nil {
		return err
	}
	config := fmt.Sprintf("analyzers: [codechecker]\nc:\n  compile-commands: %q\n  codechecker: {ctu: %t, args: %s}\n",
		c.database, c.ctu, args)
	if err := c.open(config); err != nil {
		return err
	}
	base, err := c.fullRun(c.commits[0] + "~1")
	if err != nil {
		return err
	}
	s := &series{name: "CodeChecker"}
	if c.ctu {
		s.name += " CTU"
	}
	for n, commit := range c.commits {
		head, err := c.fullRun(commit)
		if err != nil {
			return err
		}
		took, err := c.gateCommit(n)
		if err != nil {
			return err
		}
		s.add(commit, took, base.plus(head))
		base = head
	}
	var t table
	t.add(s, "sum", sum)
	t.add(s, "median", median)
	c.finish(t)
	return nil
}

// runDefaults judges each commit with no configuration.
func (c *cBench) runDefaults() error {
	if err := c.open("fail-on: warning\n"); err != nil {
		return err
	}
	var costs []cost
	var changed, analyzed, unjudged, stopped int
	for _, commit := range c.commits {
		if err := c.checkOutAndRun(commit, c.prepare); err != nil {
			return err
		}
		took, result, err := c.gateWithinLimit()
		if errors.Is(err, context.DeadlineExceeded) {
			costs, stopped = append(costs, cost{wall: c.limit, cpu: c.limit}), stopped+1
			fmt.Printf("%.8s stopped after %s\n", commit, c.limit)
			continue
		}
		if result == nil {
			return err
		}
		if result.Verdict == diffgate.VerdictError {
			unjudged++
		}
		costs, changed, analyzed = append(costs, took), changed+result.Coverage.Changed, analyzed+result.Coverage.Analyzed
		fmt.Printf("%.8s %s in %s %s\n", commit, result.Verdict, took, result.Coverage.Shortfall())
	}
	fmt.Printf("\nMedian %s; sum %s.\nAnalysed %d of %d changed lines; of %d commits, could not judge %d and stopped %d.\n",
		median(costs), sum(costs), analyzed, changed, len(c.commits), unjudged, stopped)
	return nil
}

func (c *cBench) gateWithinLimit() (cost, *diffgate.Result, error) {
	outer := c.ctx
	ctx, cancel := context.WithTimeout(outer, c.limit)
	defer cancel()
	c.ctx = ctx
	took, result, err := c.cachedGate("--base", "HEAD~1")
	c.ctx = outer
	return took, result, cmp.Or(ctx.Err(), err)
}

// fullRun prepares a commit and analyses all of it with plain CodeChecker.
func (c *cBench) fullRun(commit string) (cost, error) {
	if err := c.checkOutAndRun(commit, c.prepare); err != nil {
		return cost{}, err
	}
	args := []string{"CodeChecker", "analyze", c.database, "--clean", "--output", c.path("reports"),
		"--jobs", strconv.Itoa(runtime.NumCPU())}
	args = append(args, strings.Fields(c.args)...)
	if c.ctu {
		args = append(args, "--ctu")
	}
	took, _, err := c.measure(command{dir: c.repo, args: args})
	return took, err
}
