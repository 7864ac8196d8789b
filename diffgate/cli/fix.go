package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/action"
	"github.com/diffgate/diffgate/report"
)

func (a *app) fixCommand() *cobra.Command {
	var flags checkFlags
	var onlyPrint bool
	command := &cobra.Command{
		Use:   "fix [PATH | PACKAGE/...]...",
		Short: "Apply the verified fixes of new findings",
		Long: `Fix repairs, in the work tree, those new findings that have a suggested fix with
which the code compiles, loses the finding and gains none. With --all it repairs
existing findings too. It never touches the index.

It exits as check would after the fixes: 0 for a pass, 1 if new findings remain,
and 2 if it could not judge or write.`,
		Example: `  diffgate fix                    # repair what the change introduced
  diffgate fix --diff | git apply # the same, by way of a patch
  diffgate fix --all ./pkg/...`,
		RunE: func(command *cobra.Command, paths []string) error {
			if err := flags.take(command, paths); err != nil {
				return err
			}
			return a.fix(command.Context(), &flags, onlyPrint)
		},
	}
	flags.register(command)
	command.Flags().BoolVar(&onlyPrint, "diff", false, "print the fixes as a patch for git apply, and write nothing")
	return command
}

func (a *app) fix(ctx context.Context, flags *checkFlags, onlyPrint bool) error {
	options, err := a.options(flags)
	if err != nil {
		return err
	}
	bar := newProgress(a.rawStderr, !flags.verbose)
	options.Progress = bar.set
	repair, err := diffgate.FindFixes(ctx, options)
	bar.clear()
	if err != nil {
		return err
	}
	flags.triage.honour(ctx, repair.Rest)
	summary, verb := action.Guard(a.Stdout), "fixed"
	if onlyPrint {
		summary, verb = a.Stderr, "would fix" // standard output is the patch alone
		err = report.Patch(a.Stdout, repair.Files)
	} else {
		err = repair.Write()
	}
	if err != nil {
		return err
	}
	if err := report.Fixed(summary, verb, repair, textOptions(summary, flags.folder)); err != nil {
		return err
	}
	return statusOf(repair.Rest)
}
