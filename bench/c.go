//go:build bench && unix

package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"strings"
)

type cBench struct {
	*replay
	prepare, database, args string
	ctu                     bool
}

func cCommand(b *bench, flags *flag.FlagSet) func() error {
	c := &cBench{replay: newReplay(b, flags)}
	flags.StringVar(&c.prepare, "prepare", "",
		"a shell `command`, run in the clone at each commit and not timed, that writes the compile database")
	flags.StringVar(&c.database, "database", "build/compile_commands.json", "the `path` of that database in the clone")
	flags.StringVar(&c.args, "args", "--analyzers clangsa", "`arguments` of CodeChecker analyze, for both tools")
	flags.BoolVar(&c.ctu, "ctu", false, "analyse across translation units")
	return c.run
}

// run charges the peer two full runs a commit, which is what a comparison of
// both sides costs with CodeChecker alone. The base's run is the one that was
// timed at the commit before.
func (c *cBench) run() error {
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
