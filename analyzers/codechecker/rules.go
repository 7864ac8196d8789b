package codechecker

import (
	"context"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
)

func severityOf(level string) diffgate.Severity {
	switch level {
	case "CRITICAL", "HIGH":
		return diffgate.SeverityError
	case "LOW", "STYLE":
		return diffgate.SeverityNote
	}
	return diffgate.SeverityWarning
}

// describe needs no project: CodeChecker is first in every order.
func describe(id string) diffgate.Rule {
	rule := defect.Standard.Describe(defect.CodeChecker, id)
	group, name, hyphenated := strings.Cut(id, "-")
	warning, isWarning := strings.CutPrefix(id, "clang-diagnostic-")
	switch {
	case isWarning:
		rule.Summary = "Clang's warning -W" + warning
		rule.URL = "https://clang.llvm.org/docs/DiagnosticsReference.html#w" + warning
	case group == cppcheck || group == "gcc" || group == "infer":
	case hyphenated:
		rule.URL = "https://clang.llvm.org/extra/clang-tidy/checks/" + group + "/" + name + ".html"
	case strings.Contains(id, "."):
		rule.URL = "https://clang.llvm.org/docs/analyzer/checkers.html#" + strings.ToLower(strings.ReplaceAll(id, ".", "-"))
	}
	return rule
}

// listRules asks CodeChecker for the checkers of the analyzers that are installed.
func listRules(ctx context.Context) ([]diffgate.Rule, error) {
	program, err := findCodeChecker()
	if err != nil {
		return nil, err
	}
	tools := &toolchain{program: program, analyzers: map[string]string{}}
	for _, name := range []string{clangSA, clangTidy, cppcheck} {
		if found, err := findAnalyzer(name); err == nil {
			tools.analyzers[name] = found
		}
	}
	var checkers []struct {
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Labels      []string `json:"labels"`
	}
	if err := tools.query(ctx, &checkers, "checkers", "--details"); err != nil {
		return nil, err
	}
	rules := make([]diffgate.Rule, len(checkers))
	for i, checker := range checkers {
		rule := describe(checker.Name)
		if rule.Summary == "" {
			rule.Summary = strings.Join(strings.Fields(checker.Description), " ")
		}
		rule.Severity, rule.Optional = severityOf(""), !slices.Contains(checker.Labels, "profile:default")
		for _, label := range checker.Labels {
			if level, ok := strings.CutPrefix(label, "severity:"); ok {
				rule.Severity = severityOf(level)
			}
		}
		rules[i] = rule
	}
	return rules, nil
}
