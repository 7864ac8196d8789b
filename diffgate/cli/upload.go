package cli

import "github.com/spf13/cobra"

func (a *app) uploadCommand() *cobra.Command { return &cobra.Command{Use: "upload"} }
