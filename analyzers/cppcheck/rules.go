package cppcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

func (a *analyzer) describe(id string) diffgate.Rule {
	rule := a.project.Order().Describe(defect.Cppcheck, id)
	rule.URL = "https://sourceforge.net/p/cppcheck/wiki/ListOfChecks/"
	return rule
}

// rules lists what the installed cppcheck can report.
func (a *analyzer) rules(ctx context.Context) ([]diffgate.Rule, error) {
	program, err := cproject.FindTool(a.options.Program)
	if err != nil {
		return nil, err
	}
	out, err := tool.Command{Args: []string{program, "--errorlist"}, Timeout: time.Minute}.Run(ctx)
	if err != nil {
		return nil, err
	}
	reports, err := parseReports(out.Stdout)
	if err != nil {
		return nil, fmt.Errorf("cannot read `%s --errorlist`: %w", program, err)
	}
	var rules []diffgate.Rule
	for _, report := range reports {
		if report.severity() == "" || report.isFailure() {
			continue
		}
		rule := a.describe(report.ID)
		rule.Severity, rule.Help = report.severity(), strings.ReplaceAll(report.Verbose, `\012`, "\n")
		if rule.Summary == "" {
			rule.Summary = report.Message
		}
		if rule.Tags == nil && report.CWE != "" {
			rule.Tags = []string{"external/cwe/cwe-" + report.CWE}
		}
		if rule.Severity == diffgate.SeverityNote {
			rule.Help += "\n\ncppcheck reports this only with --enable=" + report.Severity + " in c.cppcheck.args."
		}
		rules = append(rules, rule)
	}
	slices.SortStableFunc(rules, func(a, b diffgate.Rule) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(rules, func(a, b diffgate.Rule) bool { return a.ID == b.ID }), nil
}
