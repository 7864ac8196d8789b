package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/builtin"
	"github.com/diffgate/diffgate/internal/text/glob"
)

func (a *app) doctorCommand() *cobra.Command {
	flags := checkFlags{base: "HEAD", all: true}
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Say what would run and what is missing",
		Long: `Doctor says which analyzers would run on how many units, which tool or header is
missing and how to get it, and which patterns match nothing. It runs the
configured build, but no analysis. It exits 2 if something is missing.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options, err := a.options(&flags)
			if err != nil {
				return err
			}
			d := &doctor{app: a, said: map[builtin.Check]bool{}}
			configure := options.Configure
			options.Configure = func(base, head *diffgate.Tree, options *diffgate.Options) error {
				err := configure(base, head, options)
				d.examinePatterns(head, &options.Policy)
				for _, notice := range options.Notices {
					d.warn(notice)
				}
				return err
			}
			if err := diffgate.Plan(command.Context(), options, func(work diffgate.Work) { d.say(flags.selection.Diagnose(command.Context(), work)...) }); err != nil {
				return err
			}
			if d.missing {
				return exitStatus(exitError)
			}
			return nil
		},
	}
	flags.setup.register(command)
	registerCacheDir(command, &flags.cacheDir)
	return command
}

type doctor struct {
	*app
	said    map[builtin.Check]bool
	missing bool
}

// say prints each check once, though several analyzers may make it.
func (d *doctor) say(checks ...builtin.Check) {
	for _, check := range checks {
		if d.said[check] {
			continue
		}
		d.said[check], d.missing = true, d.missing || check.Status == builtin.Missing
		fmt.Fprintf(d.Stdout, "%-8s %s: %s\n", check.Status, check.Subject, strings.ReplaceAll(strings.TrimSpace(check.Text), "\n", "\n         "))
	}
}

func (d *doctor) warn(text string) {
	d.say(builtin.Check{Status: builtin.Warning, Subject: "configuration", Text: text})
}

// examinePatterns finds the patterns of paths that match no file.
func (d *doctor) examinePatterns(head *diffgate.Tree, policy *diffgate.Policy) {
	patterns := slices.Clone(policy.Exclude)
	for _, override := range policy.Overrides {
		patterns = append(patterns, override.Paths...)
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(head.Files(), func(file diffgate.File) bool { return glob.MatchPath(pattern, file.Path) }) {
			d.warn(fmt.Sprintf("the pattern %q matches no file; patterns start at the repository's root", pattern))
		}
	}
}
