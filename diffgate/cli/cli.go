// Package cli is the diffgate command: flags and configuration in, an exit
// status out. A team's own binary is a main that calls [Command.Main] with its
// analyzers or go/analysis passes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/action"
	"github.com/diffgate/diffgate/internal/version"
)

// A Command is the diffgate command. The zero value is the stock one, on the
// process's own streams.
type Command struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Analyzers run by default, beside the built-in ones.
	Analyzers []*diffgate.Analyzer

	// Passes become default rules of the analyzer "go".
	Passes []*analysis.Analyzer
}

// The exit statuses.
const (
	exitPass  = 0
	exitFail  = 1
	exitError = 2
)

// An exitStatus ends a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// An app is one run of the command.
type app struct {
	Command
	rawStderr io.Writer // Stderr without the guard against workflow commands
}

// Main runs the command on the process's arguments and exits.
func (c Command) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)                            // a second Ctrl-C ends the process at once
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe must not skip the clean-up
	tuneCollector()
	os.Exit(c.Run(ctx, os.Args[1:]))
}

// Run runs the command on args, which lack the program's name, and returns its
// exit status: 0 for a pass, 1 for new findings, 2 if it could not do its job.
func (c Command) Run(ctx context.Context, args []string) (status int) {
	c.Stdin, c.Stdout, c.Stderr = cmp.Or[io.Reader](c.Stdin, os.Stdin), cmp.Or[io.Writer](c.Stdout, os.Stdout), cmp.Or[io.Writer](c.Stderr, os.Stderr)
	a := &app{Command: c, rawStderr: c.Stderr}
	a.Stderr = action.Guard(a.Stderr)
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(a.Stderr, "diffgate: internal error: %v; please report it, with the output under DIFFGATE_DEBUG=1\n", cause)
			if os.Getenv("DIFFGATE_DEBUG") != "" {
				fmt.Fprintf(a.Stderr, "%s", debug.Stack())
			}
			status = exitError
		}
	}()
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintf(a.Stderr, "diffgate: %v\n", err)
	return exitError
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "diffgate",
		Short: "Fail a change only for the findings that it introduces",
		Long: `diffgate runs static analyzers on both sides of a change, pairs their findings
through the diff, and fails only for what is new. Start with "diffgate check"
in a repository, or see it work with "diffgate demo".`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.AddCommand(
		a.checkCommand(), a.fixCommand(), a.mergeCommand(), a.reportCommand(), a.uploadCommand(), a.demoCommand(), a.initCommand(),
		a.doctorCommand(), a.rulesCommand(), a.explainCommand(), a.cacheCommand(), a.versionCommand(),
	)
	root.AddCommand(a.actionCommands()...)
	return root
}

func statusOf(result *diffgate.Result) exitStatus {
	switch result.Verdict {
	case diffgate.VerdictFail:
		return exitFail
	case diffgate.VerdictError:
		return exitError
	}
	return exitPass
}
