package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
)

func (a *app) mergeCommand() *cobra.Command {
	var out outputs
	var failOn choice
	var triage triageFlags
	command := &cobra.Command{
		Use:   "merge PART.json...",
		Short: "Judge the parts that shards or variants wrote",
		Long: `Merge pairs findings across the parts that "check --shard" or "check --variant"
wrote with --json, and gives the verdict. It needs no repository.

It exits as check does, and 2 if a part is missing, repeated or from another change.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			if err := triage.validate(); err != nil {
				return err
			}
			var parts []*diffgate.Result
			for _, path := range paths {
				part, err := a.readResult(path)
				if err != nil {
					return err
				}
				parts = append(parts, part)
			}
			result, err := diffgate.Merge(command.Context(), parts, diffgate.FailOn(failOn.value))
			if err != nil {
				return a.publishFailure(err, &out)
			}
			triage.honour(command.Context(), result)
			return a.conclude(command.Context(), result, &out)
		},
	}
	out.register(command)
	triage.register(command)
	registerFailOn(command, &failOn)
	return command
}

func (a *app) reportCommand() *cobra.Command {
	var out outputs
	command := &cobra.Command{
		Use:   "report RESULT.json",
		Short: "Render a saved result in any format",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			result, err := a.readResult(paths[0])
			if err != nil {
				return err
			}
			if result.Verdict == "" {
				return fmt.Errorf("%s is a shard's part and has no verdict: give all the parts to diffgate merge", paths[0])
			}
			if err := out.writeFiles(result); err != nil {
				return err
			}
			return a.print(result, &out)
		},
	}
	out.register(command)
	return command
}

// readResult reads a saved result; "-" is standard input.
func (a *app) readResult(path string) (*diffgate.Result, error) {
	input := a.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the result: %w", err)
		}
		defer file.Close()
		input = file
	}
	result, err := diffgate.ReadResult(input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}
