// Package tool runs other programs: under a time limit, without the job's
// secrets, and so that their children end with them.
package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// A Command is a program to run.
type Command struct {
	Args    []string // the program, then its arguments
	Dir     string
	Env     []string // added to [Environ]
	Stdin   []byte
	Timeout time.Duration // 0 for none
}

// Output is what a program that ran to its end left.
type Output struct {
	Stdout, Stderr []byte
	ExitCode       int
}

// ErrKilled is wrapped by the error of a program that a signal or its time
// limit ended.
var ErrKilled = errors.New("was killed")

// Run runs the command. An exit status other than 0 is not an error.
// A missing program gives an error that wraps [exec.ErrNotFound].
func (c Command) Run(ctx context.Context) (Output, error) { return c.run(ctx, MaxOutput) }

func (c Command) run(ctx context.Context, outputLimit int) (Output, error) {
	printing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	limited := printing
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(printing, c.Timeout)
		defer cancel()
	}
	stdout, stderr := &capture{limit: outputLimit, stop: stop}, &capture{limit: outputLimit, stop: stop}
	defer stdout.discard()
	defer stderr.discard()
	cmd := exec.CommandContext(limited, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, stdout, stderr
	cmd.Env = append(Environ(), c.Env...)
	if c.Dir != "" {
		cmd.Env = append(cmd.Env, "PWD="+c.Dir)
	}
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	// A child that outlives the program must not hold its pipes open for ever.
	cmd.WaitDelay = 5 * time.Second
	err := runInGroup(cmd)

	out := Output{ExitCode: cmd.ProcessState.ExitCode()}
	if ctx.Err() == nil && printing.Err() != nil {
		return out, fmt.Errorf("%s %w", c.Args[0], context.Cause(printing))
	}
	var stdoutErr, stderrErr error
	out.Stdout, stdoutErr = stdout.bytes()
	out.Stderr, stderrErr = stderr.bytes()
	switch {
	case ctx.Err() != nil:
		return out, ctx.Err()
	case err != nil && limited.Err() != nil:
		return out, fmt.Errorf("%s %w after its time limit of %s", c.Args[0], ErrKilled, c.Timeout)
	case cmd.ProcessState == nil:
		return out, err
	case !cmd.ProcessState.Exited():
		return out, fmt.Errorf("%s %w (%s)", c.Args[0], ErrKilled, cmd.ProcessState)
	}
	return out, errors.Join(stdoutErr, stderrErr)
}

// String returns the command as a POSIX shell would take it.
func (c Command) String() string { return Quote(c.Args...) }
