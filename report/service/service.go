// Package service is the command line of diffgate-server, which stores the
// gate's results and shows how a repository's backlog develops.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/internal/version"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

// Main runs a command and returns its exit status, 0 or 2. The command serve
// runs until ctx ends or the process is interrupted.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt does not wait

	root := &cobra.Command{
		Use:           "diffgate-server",
		Short:         "Keep diffgate's results and show their history",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().String("data", "diffgate-data", "the `DIR` that holds the SQLite database")
	root.PersistentFlags().String("database", "", "use PostgreSQL at this `URL`, postgres://USER@HOST/DATABASE (default: $DIFFGATE_DATABASE)")
	root.AddCommand(serveCommand(), tokenCommand(), repoCommand(), runCommand(), branchCommand(), cacheCommand(),
		backupCommand(), restoreCommand(), copyCommand())
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(stderr, "diffgate-server:", err)
		return 2
	}
	return 0
}

func dataDir(cmd *cobra.Command) string { return cmd.Flag("data").Value.String() }

// databaseURL returns "" for SQLite.
func databaseURL(cmd *cobra.Command) string {
	return cmp.Or(cmd.Flag("database").Value.String(), os.Getenv("DIFFGATE_DATABASE"))
}

// withStore makes a command's action from one that needs the database. Open is for SQLite.
func withStore(open func(string) (*store.Store, error), run func(*cobra.Command, []string, *store.Store) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		var db *store.Store
		var err error
		if address := databaseURL(cmd); address != "" {
			db, err = store.Connect(cmd.Context(), address)
		} else {
			db, err = open(dataDir(cmd))
		}
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, args, db), db.Close())
	}
}
