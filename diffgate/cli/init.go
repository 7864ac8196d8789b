package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/builtin"
	"github.com/diffgate/diffgate/internal/config"
)

func (a *app) initCommand() *cobra.Command {
	var hook, force bool
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a .diffgate.yml for this repository",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if hook {
				return a.installHook(command.Context())
			}
			return a.writeConfig(command.Context(), force)
		},
	}
	command.Flags().BoolVar(&hook, "hook", false, "install a git pre-commit hook instead")
	command.Flags().BoolVar(&force, "force", false, "replace an existing configuration")
	return command
}

func (a *app) writeConfig(ctx context.Context, force bool) error {
	var root, text string
	options := diffgate.Options{Base: "HEAD", Configure: func(_, head *diffgate.Tree, _ *diffgate.Options) error {
		general, sections, err := builtin.Propose(ctx, head, func(format string, args ...any) { fmt.Fprintf(a.Stderr, format+"\n", args...) })
		if err == nil {
			root = head.Root()
			text, err = config.Format(general, sections)
		}
		return err
	}}
	if err := diffgate.Plan(ctx, options, nil); err != nil {
		return err
	}
	name := config.FileNames[0]
	for _, existing := range config.FileNames {
		if _, err := os.Lstat(filepath.Join(root, existing)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if name = existing; !force {
			return fmt.Errorf("%s exists already: edit it, or replace it with --force", existing)
		}
	}
	text = "# diffgate's settings; \"diffgate doctor\" shows what they do.\n" + text
	if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
		return fmt.Errorf("cannot write the configuration: %w", err)
	}
	_, err := fmt.Fprintf(a.Stdout, "Wrote %s:\n\n%s\nNext, run diffgate doctor to see that the tools are there, and diffgate check.\n", name, text)
	return err
}
