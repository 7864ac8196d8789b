package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/analyzers/clangtidy"
	"github.com/diffgate/diffgate/analyzers/codechecker"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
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
	var root string
	var proposed *config.Config
	options := diffgate.Options{Base: "HEAD", Configure: func(_, head *diffgate.Tree, _ *diffgate.Options) error {
		root, proposed = head.Root(), propose(head)
		return nil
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
	var text strings.Builder
	text.WriteString("# diffgate's settings; \"diffgate doctor\" shows what they do.\n")
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(proposed), os.WriteFile(filepath.Join(root, name), []byte(text.String()), 0o644)); err != nil {
		return fmt.Errorf("cannot write the configuration: %w", err)
	}
	_, err := fmt.Fprintf(a.Stdout, "Wrote %s:\n\n%s\nNext, run diffgate doctor to see that the tools are there, and diffgate check.\n", name, text.String())
	return err
}

// propose returns a configuration that fits the repository's files.
func propose(head *diffgate.Tree) *config.Config {
	proposed := &config.Config{FailOn: string(diffgate.SeverityWarning)}
	var own []diffgate.File
	var names []string
	for _, file := range head.Files() {
		top, _, isNested := strings.Cut(file.Path, "/")
		isThirdParty := isNested && slices.Contains([]string{"third_party", "third-party", "thirdparty", "3rdparty", "3rd-party", "external", "deps"}, top)
		switch pattern := config.Glob(top + "/**"); {
		case !head.HoldsUnits(file.Path):
		case !isThirdParty:
			own, names = append(own, file), append(names, file.Path)
		case !slices.Contains(proposed.Exclude, pattern):
			proposed.Exclude = append(proposed.Exclude, pattern)
		}
	}
	if !cproject.Present(own) {
		return proposed
	}
	var c config.C
	c.Options, _ = cproject.Propose(head.Root())
	if options, found := codechecker.Detect(head.Root(), names); found {
		c.CodeChecker = &options
	} else if slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == ".clang-tidy" }) && c.Options != (cproject.Options{}) {
		c.ClangTidy = &clangtidy.Options{}
	}
	if c != (config.C{}) {
		proposed.C = &c
	}
	return proposed
}
