package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A choice is a flag with a few possible values.
type choice struct {
	value  string
	values []string
}

func (c *choice) register(command *cobra.Command, name, usage string, values ...string) {
	c.values = values
	command.Flags().Var(c, name, usage)
	// This fails only for a flag that is not there.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.values, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.values, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.values, ", "))
	}
	c.value = value
	return nil
}

func registerFailOn(command *cobra.Command, failOn *choice) {
	failOn.register(command, "fail-on", "the lowest severity of a new finding that fails (default: warning)", "error", "warning", "note", "never")
}
