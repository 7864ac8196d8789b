package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/action"
)

// actionCommands are the steps of action.yml. They are hidden, and may change
// with that file.
func (a *app) actionCommands() []*cobra.Command {
	gate := action.Gate{Console: a.console(&outputs{}), Options: a.optionsOfArguments}
	prepare := &cobra.Command{Use: "prepare", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		if err := action.Prepare(gate); err != nil {
			return a.publishFailure(err, &outputs{})
		}
		return nil
	}}
	run := &cobra.Command{Use: "run OUT", Args: cobra.ExactArgs(1), RunE: func(command *cobra.Command, args []string) error {
		verdict, err := action.Run(command.Context(), gate, args[0])
		if err != nil {
			return a.publishFailure(err, &outputs{})
		}
		return statusOf(&diffgate.Result{Verdict: verdict})
	}}
	command := &cobra.Command{Use: "action", Short: "The steps of the GitHub Action", Hidden: true}
	command.AddCommand(prepare, run)
	return []*cobra.Command{command}
}

// optionsOfArguments reads arguments as diffgate check does.
func (a *app) optionsOfArguments(args []string) (diffgate.Options, error) {
	var flags checkFlags
	command := &cobra.Command{}
	flags.register(command)
	if err := command.ParseFlags(args); err != nil {
		return diffgate.Options{}, err
	}
	return a.options(&flags)
}

func (a *app) console(out *outputs) action.Console {
	return action.Console{Stdout: a.Stdout, Stderr: a.rawStderr, Format: out.format.value, Print: func(w io.Writer, result *diffgate.Result) error {
		redirected := *a
		redirected.Stdout = w
		return redirected.print(result, out)
	}}
}

// present prints the result of a check or a merge and, in a CI job that has
// places for it, publishes it.
func (a *app) present(ctx context.Context, result *diffgate.Result, out *outputs) error {
	out.quiet = out.quiet && !judgedInsteadOfIndex(result)
	return action.Present(ctx, result, a.console(out))
}

func (a *app) presentFailure(result *diffgate.Result) { action.PresentFailure(result, a.rawStderr) }
