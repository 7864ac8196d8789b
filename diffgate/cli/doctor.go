package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/analyzers/codechecker"
	"github.com/diffgate/diffgate/diffgate"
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
			d := &doctor{app: a, setup: &flags.setup, examined: map[string]bool{}}
			configure := options.Configure
			options.Configure = func(base, head *diffgate.Tree, options *diffgate.Options) error {
				err := configure(base, head, options)
				d.examinePatterns(head, &options.Policy)
				return err
			}
			if err := diffgate.Plan(command.Context(), options, func(work diffgate.Work) { d.examine(command.Context(), work) }); err != nil {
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
	setup    *setup
	examined map[string]bool // the variants whose C project was looked at
	missing  bool
}

func (d *doctor) say(status, subject, text string) {
	d.missing = d.missing || status == "missing"
	fmt.Fprintf(d.Stdout, "%-8s %s: %s\n", status, subject, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n         "))
}

func (d *doctor) examine(ctx context.Context, work diffgate.Work) {
	name := work.Analyzer.Name
	if work.Analyzer.Variant != "" {
		name += " (" + work.Analyzer.Variant + ")"
	}
	err := work.Err
	if err == nil && len(work.Units) > 0 && work.Analyzer.Tool != nil {
		_, err = work.Analyzer.Tool(ctx, work.Pass)
	}
	switch {
	case err != nil:
		d.say("missing", name, err.Error())
	case len(work.Units) == 0:
		d.say("idle", name, "there is nothing for it to read")
	case len(work.Units) == 1:
		d.say("ok", name, "would run on 1 unit")
	default:
		d.say("ok", name, fmt.Sprintf("would run on %d units", len(work.Units)))
	}
	if work.Err == nil && slices.Contains([]string{"cppcheck", "codechecker", "clang-tidy", "compiler"}, work.Analyzer.Name) {
		d.examineC(ctx, work, name, err == nil)
	}
}

func (d *doctor) examineC(ctx context.Context, work diffgate.Work, name string, hasTool bool) {
	isOurs := func(w *wiring) bool { return w.variant == work.Analyzer.Variant }
	w := d.setup.wirings[max(slices.IndexFunc(d.setup.wirings, isOurs), 0)]
	if work.Analyzer.Name == "codechecker" {
		var names []string
		for _, file := range work.Pass.Tree.Files() {
			names = append(names, file.Path)
		}
		tools, advice, err := codechecker.Diagnose(ctx, work.Pass.Tree.Root(), names, orZero(w.c().CodeChecker))
		if err == nil {
			d.say("ok", name, tools)
		} else if hasTool {
			d.say("missing", name, err.Error())
		}
		for _, text := range advice {
			d.say("warning", name, text)
		}
	}
	if d.examined[w.variant] {
		return
	}
	d.examined[w.variant] = true
	for _, check := range w.project.Diagnose(ctx, work.Pass) {
		status := map[bool]string{true: "ok", false: "missing"}[check.OK]
		d.say(status, cmp.Or(w.variant, "c"), check.Text+"\n"+check.Remedy)
	}
}

// examinePatterns finds the patterns of paths that match no file.
func (d *doctor) examinePatterns(head *diffgate.Tree, policy *diffgate.Policy) {
	patterns := slices.Clone(policy.Exclude)
	for _, override := range policy.Overrides {
		patterns = append(patterns, override.Paths...)
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(head.Files(), func(file diffgate.File) bool { return glob.MatchPath(pattern, file.Path) }) {
			d.say("warning", "configuration", fmt.Sprintf("the pattern %q matches no file; patterns start at the repository's root", pattern))
		}
	}
}
