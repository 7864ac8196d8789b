package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/report/service/internal/store"
)

// inRepo gives a command the flag --repo, and an action on that repository.
func inRepo(cmd *cobra.Command, run func(ctx context.Context, db *store.Store, repo *store.Repo, args []string) error) *cobra.Command {
	name := cmd.Flags().String("repo", "", "the repository, as `OWNER/NAME`")
	require(cmd, "repo")
	cmd.RunE = withStore(store.Open, func(cmd *cobra.Command, args []string, db *store.Store) error {
		repo, err := db.Repo(cmd.Context(), *name)
		if err != nil {
			return notFound(err, "there is no repository %q: see diffgate-server repo list", *name)
		}
		return run(cmd.Context(), db, repo, args)
	})
	return cmd
}

func notFound(err error, format string, args ...any) error {
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf(format, args...)
	}
	return err
}

func runCommand() *cobra.Command {
	remove := &cobra.Command{Use: "delete --repo OWNER/NAME ID", Short: "Delete a run; an earlier one of its commit takes its place", Args: cobra.ExactArgs(1)}
	return group("run", "Delete runs", inRepo(remove, func(ctx context.Context, db *store.Store, repo *store.Repo, args []string) error {
		run, err := db.Run(ctx, repo, args[0])
		if err != nil {
			return notFound(err, "%s has no run %q: its id ends the address of its report", repo.Name, args[0])
		}
		return db.RemoveRun(ctx, run)
	}))
}

func branchCommand() *cobra.Command {
	remove := &cobra.Command{Use: "delete --repo OWNER/NAME BRANCH", Short: "Delete a branch and its runs, but not those of pull requests", Args: cobra.ExactArgs(1)}
	return group("branch", "Delete branches", inRepo(remove, func(ctx context.Context, db *store.Store, repo *store.Repo, args []string) error {
		branch, err := db.Branch(ctx, repo, args[0])
		if err != nil {
			return notFound(err, "%s has no run of the branch %q", repo.Name, args[0])
		}
		return db.RemoveBranch(ctx, repo, branch)
	}))
}

func cacheCommand() *cobra.Command {
	empty := &cobra.Command{Use: "clear --repo OWNER/NAME", Short: "Remove every entry of a repository's shared cache", Args: cobra.NoArgs}
	return group("cache", "Clear shared caches", inRepo(empty, func(ctx context.Context, db *store.Store, repo *store.Repo, _ []string) error {
		return db.ClearCache(ctx, repo)
	}))
}

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite database to a new file, also while it is being served",
		Args:  cobra.ExactArgs(1),
		RunE: withStore(store.Open, func(cmd *cobra.Command, args []string, db *store.Store) error {
			return db.Backup(cmd.Context(), args[0])
		}),
	}
}

func restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Check a backup and make it the database of a folder that has none",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if databaseURL(cmd) != "" {
				return errors.New("a backup is restored into a folder: do that without --database, and then use diffgate-server copy")
			}
			return store.Restore(cmd.Context(), args[0], dataDir(cmd))
		},
	}
}

func copyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "copy --data DIR --database URL",
		Short: "Copy a SQLite database into an empty PostgreSQL one",
		Args:  cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if databaseURL(cmd) == "" {
				return errors.New("name the PostgreSQL database to copy into with --database")
			}
			return nil
		},
		RunE: withStore(store.Open, func(cmd *cobra.Command, _ []string, db *store.Store) error {
			runs, err := db.Import(cmd.Context(), dataDir(cmd))
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "Copied %s, with %d runs. Its tokens and addresses stay valid.\n", dataDir(cmd), runs)
			}
			return err
		}),
	}
}
