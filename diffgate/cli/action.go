package cli

import "github.com/spf13/cobra"

func (a *app) actionCommands() []*cobra.Command { return nil }
