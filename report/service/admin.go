package service

import (
	"errors"
	"fmt"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/report/service/internal/store"
)

// group returns a command that only holds others, and refuses an unknown one.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func require(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

func tokenCommand() *cobra.Command {
	var repo, scope, note string
	create := &cobra.Command{
		Use:   "create --repo OWNER/NAME --scope SCOPE",
		Short: "Print a new token, which is shown only this once",
		Args:  cobra.NoArgs,
		RunE: withStore(store.Create, func(cmd *cobra.Command, _ []string, db *store.Store) error {
			secret, err := db.CreateToken(cmd.Context(), repo, store.Scope(scope), note)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
			}
			return err
		}),
	}
	create.Flags().StringVar(&repo, "repo", "", "the repository, as `OWNER/NAME`")
	create.Flags().StringVar(&scope, "scope", "", "read, or to read and also: write (upload), cache (fill the shared cache), triage, delete")
	create.Flags().StringVar(&note, "note", "", "who or what holds the token, for the list and the triage log")
	require(create, "repo", "scope")

	list := &cobra.Command{
		Use:   "list",
		Short: "List the tokens, without their secrets",
		Args:  cobra.NoArgs,
		RunE: withStore(store.Open, func(cmd *cobra.Command, _ []string, db *store.Store) error {
			tokens, err := db.Tokens(cmd.Context(), repo)
			table := newTable(cmd, "ID\tREPOSITORY\tSCOPE\tCREATED\tNOTE")
			for _, t := range tokens {
				fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", t.ID, t.Repo, t.Scope, t.Created.Format(time.DateOnly), t.Note)
			}
			return errors.Join(err, table.Flush())
		}),
	}
	list.Flags().StringVar(&repo, "repo", "", "only those of `OWNER/NAME`")

	revoke := &cobra.Command{
		Use:   "revoke ID",
		Short: "End a token, also for the browsers that signed in with it",
		Args:  cobra.ExactArgs(1),
		RunE: withStore(store.Open, func(cmd *cobra.Command, args []string, db *store.Store) error {
			id, _ := strconv.ParseInt(args[0], 10, 64) // none has the id 0
			err := db.RevokeToken(cmd.Context(), id)
			if errors.Is(err, store.ErrNotFound) {
				return errors.New("no token has that ID: see the first column of diffgate-server token list")
			}
			return err
		}),
	}
	return group("token", "Create, list and revoke tokens", create, list, revoke)
}

func repoCommand() *cobra.Command {
	var repo, visibility, branch string
	set := &cobra.Command{
		Use:   "set --repo OWNER/NAME",
		Short: "Change a repository's settings",
		Args:  cobra.NoArgs,
		RunE: withStore(store.Open, func(cmd *cobra.Command, _ []string, db *store.Store) error {
			return db.SetRepo(cmd.Context(), repo, store.Visibility(visibility), branch)
		}),
	}
	set.Flags().StringVar(&repo, "repo", "", "the repository, as `OWNER/NAME`")
	set.Flags().StringVar(&visibility, "visibility", "", "what can be read without a token: private (nothing), badge or public (everything)")
	set.Flags().StringVar(&branch, "default-branch", "", "the `BRANCH` that pages and the badge show unless asked for another")
	require(set, "repo")
	set.MarkFlagsOneRequired("visibility", "default-branch")

	list := &cobra.Command{
		Use:   "list",
		Short: "List the repositories",
		Args:  cobra.NoArgs,
		RunE: withStore(store.Open, func(cmd *cobra.Command, _ []string, db *store.Store) error {
			repos, err := db.AllRepos(cmd.Context())
			table := newTable(cmd, "REPOSITORY\tVISIBILITY\tDEFAULT BRANCH")
			for _, r := range repos {
				fmt.Fprintf(table, "%s\t%s\t%s\n", r.Name, r.Visibility, r.DefaultBranch)
			}
			return errors.Join(err, table.Flush())
		}),
	}
	return group("repo", "List repositories and change their settings", list, set)
}

func newTable(cmd *cobra.Command, heading string) *tabwriter.Writer {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading)
	return table
}
