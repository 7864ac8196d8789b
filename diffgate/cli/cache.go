package cli

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/internal/cache"
)

func (a *app) cacheCommand() *cobra.Command {
	var flag string
	run := func(clearFirst bool) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			dir := cacheDir(flag)
			if dir == "" {
				return errors.New("this user has no cache folder: name one with --cache-dir")
			}
			c := cache.Open(dir)
			if clearFirst {
				if err := c.Clear(); err != nil {
					return fmt.Errorf("cannot clear the cache: %w", err)
				}
			}
			count, size := c.Usage()
			_, err := fmt.Fprintf(a.Stdout, "%s: %d entries, %s\n", dir, count, humanize.IBytes(uint64(size)))
			return err
		}
	}
	command := &cobra.Command{Use: "cache", Short: "Show or clear the cache", Args: cobra.NoArgs, RunE: run(false)}
	registerCacheDir(command, &flag)
	command.AddCommand(
		&cobra.Command{Use: "show", Short: "Print the cache's folder and size", Args: cobra.NoArgs, RunE: run(false)},
		&cobra.Command{Use: "clear", Aliases: []string{"clean"}, Short: "Remove every entry", Args: cobra.NoArgs, RunE: run(true)},
	)
	return command
}
