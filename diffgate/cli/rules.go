package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/builtin"
	"github.com/diffgate/diffgate/internal/config"
)

func (a *app) rulesCommand() *cobra.Command {
	var names []string
	command := &cobra.Command{
		Use:   "rules",
		Short: "List the rules",
		Long:  "Rules lists each rule with its default severity. An outside tool's rules are listed if it is installed.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			analyzers, err := a.everyAnalyzer(names)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
			for _, analyzer := range analyzers {
				rules, err := listRules(command.Context(), analyzer)
				if err != nil {
					fmt.Fprintf(a.Stderr, "the rules of %s are not listed: %v\n", analyzer.Name, err)
				}
				for _, rule := range rules {
					fmt.Fprintf(table, "%s\t%s\t%s\n", rule.Qualified(), defaultOf(&rule), rule.Summary)
				}
				if err := table.Flush(); err != nil {
					return err
				}
			}
			return nil
		},
	}
	command.Flags().StringSliceVar(&names, "analyzers", nil, "list only the rules of `A,B`")
	return command
}

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "explain RULE",
		Short:   "Explain a rule",
		Example: "  diffgate explain lost-exit-status\n  diffgate explain cppcheck/memleak",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			rule, err := a.findRule(command.Context(), args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(a.Stdout, explanation(&rule))
			return err
		},
	}
}

// everyAnalyzer returns the named analyzers, or all, with their default settings.
func (a *app) everyAnalyzer(names []string) (analyzers []*diffgate.Analyzer, err error) {
	return builtin.Every(builtin.Request{Analyzers: names, Own: a.Analyzers, Passes: a.Passes})
}

func listRules(ctx context.Context, analyzer *diffgate.Analyzer) ([]diffgate.Rule, error) {
	if analyzer.Rules == nil {
		return nil, nil
	}
	rules, err := analyzer.Rules(ctx)
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Analyzer = analyzer.Name
	}
	return rules, err
}

func (a *app) findRule(ctx context.Context, name string) (diffgate.Rule, error) {
	analyzers, _ := a.everyAnalyzer(nil)
	if prefix, _, ok := strings.Cut(name, "/"); ok {
		var err error
		if analyzers, err = a.everyAnalyzer([]string{prefix}); err != nil {
			return diffgate.Rule{}, err
		}
	}
	// Those inside the binary answer at once; the others start a program.
	inside := slices.DeleteFunc(slices.Clone(analyzers), builtin.RunsPrograms)
	analyzers = append(inside, slices.DeleteFunc(analyzers, func(analyzer *diffgate.Analyzer) bool { return !builtin.RunsPrograms(analyzer) })...)
	id := name[strings.Index(name, "/")+1:]
	var known []string
	var unlisted error
	for _, analyzer := range analyzers {
		rules, err := listRules(ctx, analyzer)
		unlisted = cmp.Or(unlisted, err)
		for _, rule := range rules {
			if strings.EqualFold(rule.ID, id) {
				return rule, nil
			}
			known = append(known, rule.ID)
		}
	}
	if len(known) == 0 && unlisted != nil {
		return diffgate.Rule{}, unlisted
	}
	return diffgate.Rule{}, fmt.Errorf("%w (diffgate rules lists those of the installed tools)", config.Unknown("rule", id, known))
}

func defaultOf(rule *diffgate.Rule) string {
	if rule.Optional {
		return "off"
	}
	return string(cmp.Or(rule.Severity, diffgate.SeverityWarning))
}

func explanation(rule *diffgate.Rule) string {
	indent := func(code string) string {
		return "    " + strings.ReplaceAll(strings.TrimRight(code, "\n"), "\n", "\n    ")
	}
	parts := []string{fmt.Sprintf("%s (%s by default)", rule.Qualified(), defaultOf(rule)), rule.Summary}
	if help := strings.TrimSpace(rule.Help); help != rule.Summary {
		parts = append(parts, help)
	}
	if rule.Bad != "" {
		parts = append(parts, "Bad:", indent(rule.Bad), "Good:", indent(rule.Good))
	}
	parts = append(parts, rule.URL, "To suppress one finding, write a comment on its line or above it:", indent("diffgate:ignore "+rule.ID+" the reason"))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}
